// How a workload's results are set against its reference.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "benchmarks/common/errors.hpp"

namespace layoutbench {

/// Every byte of memory that a result is about to be written to.
inline constexpr int poison = 0xa5;

using byte_span = std::span<const std::byte>;

template <class T>
std::span<const T> elements_of(byte_span bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

/// A number passes if it is within `absolute + relative * |expected|` of the reference.
struct tolerance {
  double relative = 0;
  double absolute = 0;
};

void require_same_bytes(byte_span found, byte_span expected);

struct result_check {
  /// Throws wrong_result. It gets the whole output or, in place, one row at a time on many threads.
  std::function<void(byte_span found, byte_span expected)> compare = require_same_bytes;
  std::optional<layoutbench::tolerance> tolerance;  // for the report
};

namespace detail {
/// Whether the bytes are all still poison.
bool is_unwritten(byte_span bytes);
[[noreturn]] void refuse_number(std::size_t index, double found, double expected);
}  // namespace detail

/// For results of type T whose rounding depends on the order of the work.
template <std::floating_point T>
result_check within(tolerance allowed) {
  const auto compare = [allowed](byte_span found_bytes, byte_span expected_bytes) {
    const auto found = elements_of<T>(found_bytes);
    const auto expected = elements_of<T>(expected_bytes);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      if (found[i] == expected[i] || (std::isnan(found[i]) && std::isnan(expected[i]))) continue;
      const bool near = std::abs(found[i] - expected[i]) <=
                        allowed.absolute + allowed.relative * std::abs(expected[i]);
      // Poison reads as a tiny number, which would pass for 0.
      if (!near || std::isinf(expected[i]) ||
          detail::is_unwritten(std::as_bytes(found.subspan(i, 1)))) {
        detail::refuse_number(i, found[i], expected[i]);
      }
    }
  };
  return {compare, allowed};
}

/// Applies `check` to one row, and names the row if it fails.
void check_row(const result_check& check, std::size_t row, byte_span found, byte_span expected);

}  // namespace layoutbench
