#include "benchmarks/kernel_files/opaque_type.hpp"

namespace layoutbench {

void require_opaque_fits(const value_format& /*element*/) {
  throw usage_error("its element must be one of the types that `layoutbench list` shows");
}

void add_opaque_type(registry& /*to*/, const std::string& /*name*/, const kernel_file& file) {
  require_opaque_fits(file.element);
}

}  // namespace layoutbench
