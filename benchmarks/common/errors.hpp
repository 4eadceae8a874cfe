// What the program throws.
#pragma once

#include <stdexcept>

namespace layoutbench {

/// Bad usage or input: the program prints the message and exits with status 2.
struct usage_error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A case that is not measured, and why.
struct skipped : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A result that differs from its reference.
struct wrong_result : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace layoutbench
