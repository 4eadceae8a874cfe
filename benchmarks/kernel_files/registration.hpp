// Enters the kernel files of a command line among the cases.
#pragma once

#include "benchmarks/input/options.hpp"
#include "benchmarks/kernel_files/kernel_file.hpp"

namespace layoutbench {

/// That of the GPU that was asked for or, if there is none, of a recent one.
int architecture_for(const options& asked);

/// Throws usage_error, also for files that cannot share one run.
std::vector<kernel_file> compile_kernel_files(const options& asked, const registry& cases);

/// The --type whose compiled cases the run needs. Empty if the files' own code is enough.
std::string type_to_build(const std::vector<kernel_file>& files, const options& asked);

/// Adds a workload for each file, in place of any that has its name, and their element type if it
/// is a new one. Returns that type. `cases` then points into `asked`.
const type_entry& add_kernel_files(const std::vector<kernel_file>& files, const options& asked,
                                   registry& cases);

}  // namespace layoutbench
