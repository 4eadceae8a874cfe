// Takes the place of the CUDA backend in a build without the toolkit.
#include "benchmarks/backends/backend.hpp"
#include "benchmarks/backends/device_module.hpp"

namespace layoutbench {

names cuda_devices() {
  throw layouts::error("this build has no CUDA support; install a toolkit, and build again");
}

int cuda_architecture(int /*number*/) {
  cuda_devices();
  return 0;
}

std::unique_ptr<device_module> load_cuda_module(const std::string& /*cubin*/) {
  cuda_devices();
  return nullptr;
}

std::unique_ptr<backend> make_cuda_backend(int /*number*/, bool /*profile*/,
                                           const std::vector<architectures>& /*others*/) {
  cuda_devices();
  return nullptr;
}

}  // namespace layoutbench
