// Row lengths in any amount, from a distribution or by repeating a list.
#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>
#include <vector>

#include "benchmarks/input/shape_spec.hpp"

namespace layouts {
class matrix_sizes;
}

namespace layoutbench {

using row_lengths = std::vector<std::uint32_t>;

/// A list of lengths, which is never empty, is repeated in order, or sampled evenly.
using row_pattern =
    std::variant<uniform_spec, powerlaw_spec, giant_spec, matrices_spec, row_lengths>;

/// How much to make: this many rows or, if that is 0, rows until they hold this many elements.
struct amount {
  std::size_t rows = 0;
  std::size_t elements = 0;
};

/// In floating point, so that no request can overflow it.
struct extent {
  double rows = 0;
  double elements = 0;
};

/// About what make_lengths() would make, found without making it. Throws usage_error if the pattern
/// cannot give that amount.
extent expected_extent(const row_pattern& pattern, amount wanted);

/// Of a list: as many whole copies as fit, and then an even sample of its rows, in their order.
struct list_copies {
  std::size_t whole = 0;
  std::vector<bool> in_last;
};

list_copies copies_for(const row_lengths& list, amount wanted, std::uint64_t seed);

/// The same lengths for the same seed, whatever the standard library.
row_lengths make_lengths(const row_pattern& pattern, amount wanted, std::uint64_t seed);

/// The same for matrices.
layouts::matrix_sizes make_sizes(const matrices_spec& spec, amount wanted, std::uint64_t seed);
layouts::matrix_sizes copy_sizes(const layouts::matrix_sizes& list, const list_copies& copies);
row_lengths lengths_of(const layouts::matrix_sizes& sizes);

}  // namespace layoutbench
