// Takes the place of the CUDA backend in a build without the toolkit.
#include "benchmarks/backends/backend.hpp"

namespace layoutbench {

names cuda_devices() {
  throw layouts::error("this build has no CUDA support; install a toolkit, and build again");
}

std::unique_ptr<backend> make_cuda_backend(int /*number*/, bool /*profile*/,
                                           const std::vector<architectures>& /*others*/) {
  cuda_devices();
  return nullptr;
}

}  // namespace layoutbench
