// Reads what NVRTC prints: its messages, and the variables in its PTX.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "benchmarks/common/words.hpp"

namespace layoutbench {

struct diagnostic {
  std::string text;  // with its source line, and the templates that led to it

  [[nodiscard]] std::string_view first_line() const;
  /// What follows "error: " there.
  [[nodiscard]] std::string_view message() const;
};

std::vector<diagnostic> errors_in(const std::string& log);

/// The first bytes of a global struct; the rest are 0.
std::vector<std::byte> initial_bytes(const std::string& ptx, const std::string& variable);

/// The variables in global memory that some function mentions.
names variables_in_use(const std::string& ptx);

bool has_dynamic_shared_memory(const std::string& ptx);

}  // namespace layoutbench
