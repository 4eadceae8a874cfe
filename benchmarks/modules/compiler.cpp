#include "benchmarks/modules/compiler.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <future>
#include <iostream>

#include "benchmarks/folders.hpp"
#include "benchmarks/kernel_files/headers.hpp"

namespace layoutbench {
namespace {

namespace fs = std::filesystem;

/// A new folder within `parent`, which is removed again.
class work_folder {
 public:
  explicit work_folder(const fs::path& parent) {
    std::string name = parent / "layoutbench-XXXXXX";
    if (mkdtemp(name.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), "cannot write in " + parent.string());
    path_ = name;
  }
  work_folder(const work_folder&) = delete;
  work_folder& operator=(const work_folder&) = delete;
  ~work_folder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] const fs::path& path() const { return path_; }

  void write(const std::string& name, const std::string& text) const {
    fs::create_directories((path_ / name).parent_path());
    if (!(std::ofstream(path_ / name) << text << std::flush))
      throw std::runtime_error("cannot write " + (path_ / name).string());
  }

 private:
  fs::path path_;
};

/// Empty if the user has no folder for caches.
fs::path cache_folder() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return fs::path(value != nullptr ? value : "");
  };
  if (variable("XDG_CACHE_HOME").is_absolute()) return variable("XDG_CACHE_HOME") / "layoutbench";
  return variable("HOME").is_absolute() ? variable("HOME") / ".cache/layoutbench" : "";
}

bool make_writable(const fs::path& folder) {
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  return access(folder.c_str(), W_OK) == 0;
}

/// The compiler that built the program or, on another machine, the one on the PATH.
std::string compiler(const char* as_built, const char* on_path) {
  return access(as_built, X_OK) == 0 ? shell_quote(as_built) : on_path;
}

/// At the levels of optimisation that the build gives the same code.
std::string command_for(std::optional<int> architecture) {
  const char* common = "-std=c++20 -DNDEBUG -w -I. -shared";
  if (!architecture) {
    return fmt::format("{} {} -O3 -fPIC -fno-semantic-interposition -x c++",
                       compiler(LAYOUTBENCH_CXX_COMPILER, "c++"), common);
  }
  const std::string host = compiler(LAYOUTBENCH_CUDA_HOST_COMPILER, "");
  // A module calls the program's own CUDA runtime, to which the two hand each other's kernels.
  return fmt::format(
      "{}{} {} -O2 -Xcompiler=-fPIC,-fno-semantic-interposition --extended-lambda -arch=sm_{} "
      "-cudart=none -x cu",
      compiler(LAYOUTBENCH_CUDA_COMPILER, "nvcc"), host.empty() ? "" : " -ccbin " + host, common,
      *architecture);
}

std::string text_of(const module_source& source) {
  return fmt::format(R"(#if defined(__CUDACC__) && __CUDACC_VER_MAJOR__ != {0} + 0
#error the program was built with CUDA {0}, and this nvcc is from another major version
#endif
{1}
extern "C" void layoutbench_module(layoutbench::registry& to) {{
  using namespace layoutbench;
  {2}
}}
)",
                     LAYOUTBENCH_TOOLKIT_MAJOR, source.declarations, source.statements);
}

/// Changes with everything that a module is made from.
std::string name_for(const std::string& command, const std::string& text) {
  std::string all = command + text + __VERSION__;
  for (const auto& [path, header] : embedded_files()) all += header;
  return fmt::format("{:016x}.so", std::hash<std::string>{}(all));
}

void run_compiler(const std::string& command, const std::string& purpose) {
  std::FILE* pipe = popen(command.c_str(), "re");  // NOLINT(bugprone-command-processor)
  if (pipe == nullptr) throw std::system_error(errno, std::generic_category(), "popen");
  std::string log;
  for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) log += static_cast<char>(letter);
  const int status = pclose(pipe);
  if (status == 0) return;
  constexpr int not_found = 127;
  if (WIFEXITED(status) && WEXITSTATUS(status) == not_found) {
    throw usage_error(fmt::format("{} is compiled on first use, which needs a compiler: {}",
                                  purpose, trim(log, "\n")));
  }
  throw std::runtime_error(fmt::format("{} did not compile:\n{:.4000}", purpose, log));
}

/// Makes each of `sources`, by its name, in `folder`.
void compile_all(const work_folder& folder, const file_texts& sources, const std::string& command,
                 const std::string& purpose) {
  for (const auto& [path, header] : embedded_files()) folder.write(path, header);
  names commands;
  for (const auto& [name, text] : sources) {
    folder.write(name + ".source", text);
    commands.push_back(fmt::format("cd {0} && {1} {2}.source -o {2} 2>&1 </dev/null",
                                   shell_quote(folder.path()), command, name));
  }
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers(layouts::available_threads());
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (std::size_t i = 0; (i = next++) < commands.size();) run_compiler(commands[i], purpose);
    });
  }
  for (std::future<void>& worker : workers) worker.get();
}

/// It stays loaded, since the cases point into it.
void load(const fs::path& file, registry& to) {
  void* library = dlopen(file.c_str(), RTLD_NOW);
  void* add = library != nullptr ? dlsym(library, "layoutbench_module") : nullptr;
  if (add == nullptr)
    throw std::runtime_error(fmt::format("{}; delete that file to compile it again", dlerror()));
  reinterpret_cast<void (*)(registry&)>(add)(to);
}

}  // namespace

void add_modules(registry& to, const std::vector<module_source>& modules,
                 std::optional<int> architecture, const std::string& purpose) {
  const std::string command = command_for(architecture);
  const fs::path cache = cache_folder();
  names all;
  file_texts missing;
  for (const module_source& each : modules) {
    const std::string& name = all.emplace_back(name_for(command, text_of(each)));
    if (cache.empty() || access((cache / name).c_str(), R_OK) != 0) missing[name] = text_of(each);
  }

  std::optional<work_folder> work;
  if (!missing.empty()) {
    const bool keeps = make_writable(cache);
    std::cerr << fmt::format("Compiling {}, which can take a minute. {}\n", purpose,
                             keeps ? "Later runs find it in " + cache.string() + "."
                                   : "To keep it, set XDG_CACHE_HOME to a writable folder.");
    compile_all(work.emplace(keeps ? cache : fs::temp_directory_path()), missing, command, purpose);
    if (keeps) {
      // In one step each, since another run may be looking for them.
      for (const auto& [name, text] : std::exchange(missing, {}))
        fs::rename(work->path() / name, cache / name);
    }
  }
  for (const std::string& name : all)
    load((work && missing.contains(name) ? work->path() : cache) / name, to);
}

}  // namespace layoutbench
