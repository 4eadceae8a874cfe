// Column-major within slices of 32 rows, each slice padded to its own longest row (SELL).
//
//   slice 0   a d e      slice 1   g h i      starts   [0][9]
//             b . f                . j .      lengths  [3][1][2][1][2][1]
//             c . .
#pragma once

#include "layouts/array/if_host.cuh"

namespace layouts {

template <class T>
struct sliced_view {
  using value_type = T;
  static constexpr const char* name = "sliced";

  T* slices;
  std::size_t* starts;  // of each slice; equal rows need none
  length_table lengths;
  std::size_t count;

  LAYOUTS_HD std::size_t rows() const { return count; }
  LAYOUTS_HD strided_row<T> operator[](std::size_t row) const {
    const std::size_t slice = row / slice_rows;
    const std::size_t start = lengths.equal ? slice * slice_rows * lengths.longest : starts[slice];
    return {slices + start + row % slice_rows, lengths[row], slice_rows};
  }

  LAYOUTS_HD std::size_t padding_rows() const { return round_up(count, slice_rows); }
  LAYOUTS_HD strided_row<T> padding(std::size_t row) const {
    const std::size_t lane = row % slice_rows;
    std::uint32_t longest = 0;
    for (std::size_t other = row - lane; other < lesser(row - lane + slice_rows, count); ++other)
      longest = greater(longest, lengths[other]);
    const std::uint32_t used = row < count ? lengths[row] : 0;
    return {(*this)[row - lane].first + std::size_t{used} * slice_rows + lane, longest - used,
            slice_rows};
  }

  LAYOUTS_HD static std::size_t slots(std::uint32_t /*length*/, std::uint32_t slice_longest) {
    return slice_longest;
  }

  LAYOUTS_HD static sliced_view allocate(const extent& shape, arena& memory) {
    return {memory.values<T>(shape.slots),
            memory.table<std::size_t>(shape.equal_rows() ? 0 : divide_up(shape.rows, slice_rows)),
            length_table::allocate(shape, memory), shape.rows};
  }

  LAYOUTS_HD void link(const row_place& row, const table_writer& tables) const {
    lengths.link(row, tables);
    if (!lengths.equal && row.index % slice_rows == 0) {
      tables.store(starts + row.index / slice_rows, row.start);
    }
  }
};

template <class T, std::size_t Tile>
struct sliced_view<split<T, Tile>> : split_view<sliced_view, T, Tile> {};

template <class T, class Space = device>
using sliced = array<sliced_view<T>, Space>;

}  // namespace layouts
