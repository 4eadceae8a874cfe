// What the text after --shape means.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

#include "benchmarks/input/lengths_file.hpp"

namespace layoutbench {

/// Every length from `shortest` to `longest` is as likely. fixed:N is the range N-N.
struct uniform_spec {
  std::uint32_t shortest = 0;
  std::uint32_t longest = 0;
};

/// Pareto lengths: the chance of one above x falls as x to the power of -alpha.
struct powerlaw_spec {
  static constexpr std::uint32_t shortest = 4;
  static constexpr std::uint32_t longest = 1'000'000;
  double alpha = 1;
};

/// One row in the middle holds half of the elements.
struct giant_spec {
  static constexpr uniform_spec others{.shortest = 1, .longest = 63};
};

/// Every height in its range is as likely, and so is every width.
struct matrices_spec {
  uniform_spec heights;
  uniform_spec widths;
  bool square = false;  // the height is the width too
};

struct file_spec {
  std::string path;  // "-" is standard input
  number_kind kind = number_kind::unstated;
};

using shape_spec = std::variant<uniform_spec, powerlaw_spec, giant_spec, matrices_spec, file_spec>;

/// Text that names no generated shape is a file's path. Opens nothing. Throws usage_error.
shape_spec parse_shape_spec(std::string_view text);

bool is_matrices(const shape_spec& spec);

/// "; did you mean 'uniform'?" if `text` looks like a misspelt shape, or else nothing.
std::string shape_suggestion(std::string_view text);

}  // namespace layoutbench
