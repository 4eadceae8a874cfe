// The whole program with which the advice on a kernel file ends.
#pragma once

#include "benchmarks/advice/usage.hpp"
#include "benchmarks/kernel_files/kernel_file.hpp"

namespace layoutbench {

/// It makes rows like `data`, launches the kernel as it was launched here, and prints its time.
std::string kernel_program(const kernel_file& file, usage winner, const launch_facts& launch,
                           bool in_place, const shape& data);

}  // namespace layoutbench
