// The few lines of code that use a layout, with which the advice ends.
#pragma once

#include <optional>
#include <string>

#include "benchmarks/measure/results.hpp"

namespace layoutbench {

struct usage : candidate {
  std::string workload;
  std::string type;
  std::optional<std::size_t> capacity;
  std::string sizes;  // of the matrices, as an argument; empty for other rows
  bool on_device = true;
  std::string schedule;  // may be empty
  bool from_device = false;
};

/// What usage::sizes is for a shape: "{4, 4}", or "sizes" where they differ.
std::string sizes_argument(const shape_summary& data);

/// The statements that make `data` from `rows`, or from `values`, `offsets`, `count` and `pool`.
std::string array_declaration(const usage& of);

/// The statement, if it takes one, that puts changed rows back where they came from.
std::string hand_back(const usage& of);

/// Includes, then statements that expect those names, and `out`, `x` and `sums` beside the
/// data.
std::string usage_code(const usage& of);

}  // namespace layoutbench
