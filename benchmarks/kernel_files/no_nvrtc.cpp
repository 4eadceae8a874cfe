// Takes the place of NVRTC in a build without the toolkit.
#include "benchmarks/kernel_files/nvrtc.hpp"
#include "benchmarks/kernel_files/opaque_type.hpp"

namespace layoutbench {

compiled_code compile(const std::string& /*source*/, const names& /*kernels*/,
                      const compiler_settings& /*settings*/) {
  throw usage_error(
      "--kernel needs CUDA, which this build lacks; install a toolkit, and build again");
}

// No file compiles, so these are never reached.
void require_opaque_fits(const value_format& /*element*/) {}
void add_opaque_type(registry& /*to*/, const std::string& /*name*/,
                     const std::vector<kernel_file>& /*files*/, bool /*will_allocate*/) {}

}  // namespace layoutbench
