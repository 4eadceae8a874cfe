// Padded and column-major (ELL): threads that each walk a row read neighbouring addresses.
//
//   element 0   a d e      lengths  [3][1][2]
//   element 1   b . f
//   element 2   c . .
#pragma once

#include "layouts/array/if_host.cuh"

namespace layouts {

template <class T>
struct transposed_view {
  using value_type = T;
  static constexpr const char* name = "transposed";

  T* columns;
  length_table lengths;
  std::size_t count;
  std::size_t stride;  // whole slices, so that a warp's accesses are aligned in every column

  LAYOUTS_HD std::size_t rows() const { return count; }
  LAYOUTS_HD strided_row<T> operator[](std::size_t row) const {
    return {columns + row, lengths[row], stride};
  }

  LAYOUTS_HD std::size_t padding_rows() const { return stride; }
  LAYOUTS_HD strided_row<T> padding(std::size_t row) const {
    const std::uint32_t used = row < count ? lengths[row] : 0;
    return {columns + row + used * stride, lengths.longest - used, stride};
  }

  LAYOUTS_HD static transposed_view allocate(const extent& shape, arena& memory) {
    const std::size_t stride = round_up(shape.rows, slice_rows);
    return {memory.values<T>(stride * shape.longest), length_table::allocate(shape, memory),
            shape.rows, stride};
  }

  LAYOUTS_HD void link(const row_place& row, const table_writer& tables) const {
    lengths.link(row, tables);
  }
};

template <class T, std::size_t Tile>
struct transposed_view<split<T, Tile>> : split_view<transposed_view, T, Tile> {};

template <class T, class Space = device>
using transposed = array<transposed_view<T>, Space>;

}  // namespace layouts
