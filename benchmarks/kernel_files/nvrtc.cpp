#include "benchmarks/kernel_files/nvrtc.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <nvrtc.h>

#include <filesystem>
#include <memory>

#include "benchmarks/folders.hpp"
#include "benchmarks/kernel_files/headers.hpp"

namespace layoutbench {
namespace {

namespace fs = std::filesystem;

void check(nvrtcResult status, const char* call) {
  if (status != NVRTC_SUCCESS)
    throw std::runtime_error(fmt::format("{}: {}", call, nvrtcGetErrorString(status)));
}

/// The headers of the toolkit whose NVRTC was loaded, or else of the one that built the program.
fs::path toolkit_headers() {
  Dl_info library{};
  dladdr(reinterpret_cast<const void*>(&nvrtcCompileProgram), &library);
  const fs::path beside = fs::weakly_canonical(library.dli_fname).parent_path().parent_path();
  for (const fs::path& folder : {beside / "include", fs::path(LAYOUTBENCH_TOOLKIT_HEADERS)}) {
    if (fs::exists(folder / "cuda_fp16.h")) return folder;
  }
  throw usage_error("kernel files need the CUDA toolkit's headers, which are not in " +
                    (beside / "include").string());
}

names flags_for(const compiler_settings& settings) {
  const fs::path toolkit = toolkit_headers();
  // Without -default-device, any plain function in one of the user's headers would be an error.
  names flags{"-std=c++20", fmt::format("-arch=sm_{}", settings.architecture), "-default-device",
              "-device-int128"};
  for (const std::string& folder : settings.include_folders) flags.push_back("-I" + folder);
  for (const fs::path& folder : {toolkit, toolkit / "cccl"})
    flags.push_back("-I" + folder.string());
  return flags;
}

std::vector<const char*> pointers_to(const names& words) {
  std::vector<const char*> pointers;
  for (const std::string& word : words) pointers.push_back(word.c_str());
  return pointers;
}

struct destroy_program {
  void operator()(nvrtcProgram program) const { nvrtcDestroyProgram(&program); }
};

auto make_program(const std::string& source) {
  std::vector<const char*> texts;
  std::vector<const char*> paths;
  for (const auto& [path, text] : headers_for_nvrtc()) {
    paths.push_back(path.c_str());
    texts.push_back(text.c_str());
  }
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, source.c_str(), "layoutbench", static_cast<int>(texts.size()),
                           texts.data(), paths.data()),
        "nvrtcCreateProgram");
  return std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, destroy_program>(program);
}

std::string fetch(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, std::size_t*),
                  nvrtcResult (*get)(nvrtcProgram, char*)) {
  std::size_t size = 0;
  check(get_size(program, &size), "asking NVRTC for a size");
  std::string bytes(size, '\0');
  check(get(program, bytes.data()), "fetching NVRTC's output");
  return bytes;
}

std::string without_terminator(std::string text) {
  text.resize(std::min(text.find('\0'), text.size()));
  return text;
}

}  // namespace

compiled_code compile(const std::string& source, const names& kernels,
                      const compiler_settings& settings) {
  const auto owner = make_program(source);
  nvrtcProgram program = owner.get();
  for (const std::string& name : kernels)
    check(nvrtcAddNameExpression(program, name.c_str()), "nvrtcAddNameExpression");
  const names flags = flags_for(settings);
  const nvrtcResult status =
      nvrtcCompileProgram(program, static_cast<int>(flags.size()), pointers_to(flags).data());

  compiled_code made{.ok = status == NVRTC_SUCCESS};
  made.log = without_terminator(fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog));
  if (status == NVRTC_ERROR_COMPILATION) return made;
  if (!made.ok) {
    throw std::runtime_error(fmt::format("NVRTC cannot compile for sm_{}: {}\n{}",
                                         settings.architecture, nvrtcGetErrorString(status),
                                         made.log));
  }
  made.ptx = without_terminator(fetch(program, nvrtcGetPTXSize, nvrtcGetPTX));
  made.cubin = fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN);
  for (const std::string& name : kernels) {
    const char* symbol = nullptr;
    check(nvrtcGetLoweredName(program, name.c_str(), &symbol), "nvrtcGetLoweredName");
    made.symbols[name] = symbol;
  }
  return made;
}

}  // namespace layoutbench
