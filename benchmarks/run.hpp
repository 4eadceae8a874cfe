// The program, as a function.
#pragma once

#include "benchmarks/cases/registry.hpp"

namespace layoutbench {

/// Does what the command line asks with these cases, and returns the exit status.
int run(int argc, const char* const* argv, const registry& cases);

}  // namespace layoutbench
