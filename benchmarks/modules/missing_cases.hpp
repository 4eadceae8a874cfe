// The build holds the common cases. The others are compiled when a run first asks for them.
#pragma once

#include <optional>

#include "benchmarks/cases/registry.hpp"
#include "benchmarks/input/options.hpp"

namespace layoutbench {

/// Adds the element type and its `workloads`, as far as `cases` only offers them: for a GPU of this
/// architecture or, with none, for the CPU.
void add_missing_cases(registry& cases, const std::string& type, const names& workloads,
                       std::optional<int> architecture);

}  // namespace layoutbench
