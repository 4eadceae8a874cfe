// cudaMallocPitch: every row has the room of the longest, rounded up to the pitch.
//
//   |<- pitch ->|
//   a b c . . . .      lengths  [3]
//   d . . . . . .               [1]
//   e f . . . . .               [2]
#pragma once

#include "layouts/array/if_host.cuh"

namespace layouts {

/// A batch of matrices: one pitched allocation of count × height lines.
template <class T>
struct pitched_matrices_view {
  using value_type = T;
  static constexpr const char* name = "pitched";

  pitched_lines<T> lines;
  std::size_t count;
  std::uint32_t height;
  std::uint32_t width;

  LAYOUTS_HD std::size_t rows() const { return count; }
  LAYOUTS_HD folded_row<pitched_lines<T>> operator[](std::size_t row) const {
    return {{lines.first + row * height * lines.pitch, lines.pitch}, height * width, width};
  }

  LAYOUTS_HD std::size_t padding_rows() const { return count * height; }
  LAYOUTS_HD contiguous_row<T> padding(std::size_t line) const { return lines.rest(line, width); }

  LAYOUTS_HD static pitched_matrices_view allocate(const extent& shape, arena& memory) {
    return {memory.pitched_values<T>(shape.rows * shape.height, shape.width), shape.rows,
            shape.height, shape.width};
  }

  LAYOUTS_HD void link(const row_place& /*row*/, const table_writer& /*tables*/) const {}
};

template <class T>
struct pitched_view {
  using value_type = T;
  using for_matrices = pitched_matrices_view<T>;
  static constexpr const char* name = "pitched";

  pitched_lines<T> lines;
  length_table lengths;
  std::size_t count;

  LAYOUTS_HD std::size_t rows() const { return count; }
  LAYOUTS_HD contiguous_row<T> operator[](std::size_t row) const {
    return {lines[row], lengths[row]};
  }

  LAYOUTS_HD std::size_t padding_rows() const { return count; }
  LAYOUTS_HD contiguous_row<T> padding(std::size_t row) const {
    return lines.rest(row, lengths[row]);
  }

  LAYOUTS_HD static pitched_view allocate(const extent& shape, arena& memory) {
    return {memory.pitched_values<T>(shape.rows, shape.longest),
            length_table::allocate(shape, memory), shape.rows};
  }

  LAYOUTS_HD void link(const row_place& row, const table_writer& tables) const {
    lengths.link(row, tables);
  }
};

template <class T, class Space = device>
using pitched = array<pitched_view<T>, Space>;

}  // namespace layouts
