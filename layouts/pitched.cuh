// cudaMallocPitch: every row has the room of the longest, rounded up to the pitch.
//
//   |<- pitch ->|
//   a b c . . . .      lengths  [3]
//   d . . . . . .               [1]
//   e f . . . . .               [2]
#pragma once

#include "layouts/array/if_host.cuh"

namespace layouts {

/// A batch of matrices: one pitched allocation of all their lines.
template <class T>
struct pitched_matrices_view {
  using value_type = T;
  static constexpr const char* name = "pitched";

  pitched_lines<T> lines;
  std::size_t count;
  nesting heights;
  length_table widths;

  LAYOUTS_HD std::size_t rows() const { return count; }
  LAYOUTS_HD folded_row<pitched_lines<T>> operator[](std::size_t row) const {
    return {{lines.first + heights.first(row) * lines.pitch, lines.pitch},
            heights.size(row) * widths[row],
            widths[row]};
  }

  LAYOUTS_HD std::size_t padding_rows() const { return heights.total; }
  LAYOUTS_HD contiguous_row<T> padding(std::size_t line) const {
    return lines.rest(line, widths[heights.parent_of<std::size_t>(line, 0, count)]);
  }

  LAYOUTS_HD static pitched_matrices_view allocate(const extent& shape, arena& memory) {
    const auto lines = memory.pitched_values<T>(shape.lines.total, shape.columns.most);
    nesting heights = shape.lines;
    if (!heights.equal()) heights.starts = memory.table<std::uint32_t>(shape.rows + 1);
    const bool equal = shape.columns.equal();
    return {lines,
            shape.rows,
            heights,
            {memory.table<std::uint32_t>(equal ? 0 : shape.rows), shape.columns.most, equal}};
  }

  LAYOUTS_HD void link(const row_place& row, const table_writer& tables) const {
    if (!widths.equal) tables.store(widths.entries + row.index, row.matrix.width);
    if (heights.equal()) return;
    if (row.index == 0) tables.store(heights.starts, 0);
    tables.store(heights.starts + row.index + 1,
                 static_cast<std::uint32_t>(row.matrix.first_line + row.matrix.height));
  }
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
