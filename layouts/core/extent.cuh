// Row lengths in a few numbers, and the groups in which rows are counted.
#pragma once

#include "layouts/core/nesting.cuh"

namespace layouts {

/// A slice has a row for each thread of a warp.
inline constexpr std::uint32_t slice_rows = 32;

/// Tables are built, and rows are sorted, a window at a time.
inline constexpr std::uint32_t window_rows = 4096;

struct extent {
  std::size_t rows = 0;
  std::size_t elements = 0;
  std::uint32_t shortest = 0;
  std::uint32_t longest = 0;
  std::uint32_t spacing = 1;      // records start at multiples of this many elements
  std::size_t slots = 0;          // the room that all rows take, in elements
  std::uint64_t fingerprint = 0;  // a hash of all the lengths, in their order
  // Of each row, if that is a matrix.
  nesting lines{};
  nesting columns{};

  LAYOUTS_HD bool holds_matrices() const { return lines.most > 0 || !lines.equal(); }
  LAYOUTS_HD bool equal_matrices() const { return lines.equal() && columns.equal(); }
  LAYOUTS_HD bool equal_rows() const { return shortest == longest; }
  LAYOUTS_HD std::size_t windows() const { return divide_up(rows, window_rows); }
  LAYOUTS_HD std::uint32_t rows_in(std::size_t window) const {
    return static_cast<std::uint32_t>(
        lesser<std::size_t>(rows - window * window_rows, window_rows));
  }
  LAYOUTS_HD bool same_lengths(const extent& other) const {
    return rows == other.rows && elements == other.elements && fingerprint == other.fingerprint;
  }
};

namespace detail {

/// The host keeps lengths in blocks of this many rows.
inline constexpr std::size_t block_rows = 256;

// The fingerprint is the sum of each length times these two weights of its row.

LAYOUTS_HD constexpr std::uint32_t weight_in_block(std::size_t row) {
  return static_cast<std::uint32_t>(mix(row % block_rows + 1));
}
LAYOUTS_HD constexpr std::uint64_t weight_of_block(std::size_t row) {
  return mix(~(row / block_rows)) | 1;
}

/// A place in the data: `skip` elements into `row`, with `element` elements before it in all.
struct alignas(16) position {
  std::size_t element;
  std::uint32_t row;
  std::uint32_t skip;
};

LAYOUTS_HD inline position end_of(const extent& shape) {
  return {shape.elements, static_cast<std::uint32_t>(shape.rows), 0};
}

}  // namespace detail
}  // namespace layouts
