// Takes the place of the CUDA backend and the peers in a build without the toolkit.
#include "benchmarks/backends/backend.hpp"
#include "benchmarks/peers/peers.hpp"

namespace layoutbench {

names cuda_devices() {
  throw layouts::error("this build has no CUDA support; with a toolkit installed, delete build/");
}

std::unique_ptr<backend> make_cuda_backend(int /*number*/, bool /*profile*/) {
  cuda_devices();
  return nullptr;
}

std::vector<kernel_peer> kernel_peers() { return {}; }
std::vector<transfer_peer> transfer_peers() { return {}; }

}  // namespace layoutbench
