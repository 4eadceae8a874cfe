// Takes the place of NVRTC in a build without the toolkit.
#include "benchmarks/kernel_files/nvrtc.hpp"

namespace layoutbench {

compiled_code compile(const std::string& /*source*/, const names& /*kernels*/,
                      const compiler_settings& /*settings*/) {
  throw usage_error(
      "--kernel needs CUDA, which this build lacks; install a toolkit, and build again");
}

}  // namespace layoutbench
