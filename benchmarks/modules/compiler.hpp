// Compiles more cases while the program runs, as shared libraries that it keeps for the next run.
#pragma once

#include <optional>

#include "benchmarks/cases/registry.hpp"

namespace layoutbench {

/// C++ that may include the library and the headers of benchmarks/cases.
struct module_source {
  std::string declarations;
  std::string statements;  // add cases to `registry& to`
};

/// Runs each module's statements on `to`, in order. With an architecture, such as 90, nvcc compiles
/// them, and otherwise the host's compiler. `purpose` is for messages. Throws usage_error if a
/// compiler is needed and missing.
void add_modules(registry& to, const std::vector<module_source>& modules,
                 std::optional<int> architecture, const std::string& purpose);

}  // namespace layoutbench
