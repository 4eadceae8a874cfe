// A kernel file's own element type, of which the host knows only the size and the members.
#pragma once

#include "benchmarks/kernel_files/kernel_file.hpp"

namespace layoutbench {

/// Throws usage_error, saying which sizes will do, unless the layouts are built for this one.
void require_opaque_fits(const value_format& element);

/// Adds the files' element type, in the layouts that any of them was compiled for.
void add_opaque_type(registry& to, const std::string& name, const std::vector<kernel_file>& files,
                     bool will_allocate);

}  // namespace layoutbench
