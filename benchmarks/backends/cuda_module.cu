#include "benchmarks/backends/device_module.hpp"
#include "layouts/memory/spaces.hpp"

namespace layoutbench {
namespace {

using layouts::check;
using layouts::device;

class cuda_module final : public device_module {
 public:
  explicit cuda_module(std::string cubin) : cubin_(std::move(cubin)) {
    check(cudaLibraryLoadData(&library_, cubin_.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
          "cudaLibraryLoadData");
  }
  cuda_module(const cuda_module&) = delete;
  cuda_module& operator=(const cuda_module&) = delete;
  ~cuda_module() override { cudaLibraryUnload(library_); }

  const void* kernel(const std::string& symbol) override {
    cudaKernel_t found = nullptr;
    check(cudaLibraryGetKernel(&found, library_, symbol.c_str()), "cudaLibraryGetKernel");
    return found;
  }

  kernel_limits limits(const void* kernel) override {
    cudaFuncAttributes found{};
    check(cudaFuncGetAttributes(&found, kernel), "cudaFuncGetAttributes");
    const auto attribute = [](cudaDeviceAttr which) {
      return static_cast<std::size_t>(device::attribute(which));
    };
    return {static_cast<unsigned>(found.numRegs), static_cast<unsigned>(found.maxThreadsPerBlock),
            found.sharedSizeBytes,
            attribute(cudaDevAttrMaxSharedMemoryPerBlock) - found.sharedSizeBytes,
            attribute(cudaDevAttrMultiProcessorCount) *
                attribute(cudaDevAttrMaxThreadsPerMultiProcessor)};
  }

  void launch(const void* kernel, const grid& size,
              std::initializer_list<const void*> arguments) override {
    check(cudaLaunchKernel(kernel, static_cast<unsigned>(size.blocks), size.threads,
                           const_cast<void**>(arguments.begin()), size.shared_bytes, nullptr),
          "cudaLaunchKernel", {size.blocks, size.threads});
  }

  std::span<std::byte> variable(const std::string& symbol) override {
    void* address = nullptr;
    std::size_t bytes = 0;
    const cudaError_t status = cudaLibraryGetGlobal(&address, &bytes, library_, symbol.c_str());
    if (status == cudaErrorSymbolNotFound) {
      cudaGetLastError();
      return {};
    }
    check(status, "cudaLibraryGetGlobal");
    return {static_cast<std::byte*>(address), bytes};
  }

 private:
  std::string cubin_;
  cudaLibrary_t library_ = nullptr;
};

}  // namespace

std::unique_ptr<device_module> load_cuda_module(const std::string& cubin) {
  return std::make_unique<cuda_module>(cubin);
}

}  // namespace layoutbench
