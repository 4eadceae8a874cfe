// Enters the kernel files of a command line among the cases.
#pragma once

#include "benchmarks/input/options.hpp"
#include "benchmarks/kernel_files/kernel_file.hpp"

namespace layoutbench {

/// For the GPU that was asked for or, if there is none, for a recent one. Throws usage_error, also
/// for files that cannot share one run.
std::vector<kernel_file> compile_kernel_files(const options& asked, const registry& cases);

/// Adds a workload for each file, in place of any that has its name, and their element type if it
/// is a new one. Returns that type. `cases` then points into `asked`.
const type_entry& add_kernel_files(const std::vector<kernel_file>& files, const options& asked,
                                   registry& cases);

}  // namespace layoutbench
