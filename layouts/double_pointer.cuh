// A T** and the rows' lengths.
//
//   pointers  [*][*][*]      lengths  [3][1][2]
//              |  |  |
//            abc  d  ef
#pragma once

#include "layouts/array/if_host.cuh"

namespace layouts {

/// A batch of matrices, each a struct that holds its own T**: three hops to an element.
template <class T>
struct double_pointer_matrices_view {
  using value_type = T;
  static constexpr const char* name = "double_pointer";

  struct alignas(16) matrix {
    std::uint32_t height;
    std::uint32_t width;
    T** lines;
  };

  matrix* structs;
  std::size_t count;
  // For the tuned recipe; kernels go through the pointers.
  T* storage;
  T** line_tables;
  std::size_t line_room;   // of every line, or 0 if the widths differ
  std::size_t table_room;  // of every table, or 0 if the heights differ
  std::uint32_t spacing;

  LAYOUTS_HD std::size_t rows() const { return count; }
  LAYOUTS_HD folded_row<T**> operator[](std::size_t row) const {
    const matrix found = structs[row];
    return {found.lines, found.height * found.width, found.width};
  }

  LAYOUTS_HD static double_pointer_matrices_view allocate(const extent& shape, arena& memory) {
    const std::size_t lines = shape.lines.total;
    const std::size_t line_room =
        shape.columns.equal() ? round_up<std::size_t>(shape.columns.most, shape.spacing) : 0;
    const std::size_t table_step = divide_up(shape.spacing * sizeof(T), sizeof(T*));
    const std::size_t table_room =
        shape.lines.equal() ? round_up<std::size_t>(shape.lines.most, table_step) : 0;
    T* storage = memory.records<T>(
        line_room > 0 ? lines * line_room : shape.slots + gaps(lines, shape.spacing), shape);
    T** line_tables = memory.record_tables<T*>(table_room > 0 ? shape.rows * table_room : lines);
    return {memory.table<matrix>(shape.rows),
            shape.rows,
            storage,
            line_tables,
            line_room,
            table_room,
            shape.spacing};
  }

  LAYOUTS_HD void link(const row_place& row, const table_writer& tables) const {
    const auto [first_line, height, width] = row.matrix;
    T** lines = tables.record_table(line_tables,
                                    table_room > 0 ? row.index * table_room : first_line, height);
    std::size_t start =
        line_room > 0 ? first_line * line_room : row.start + gaps(first_line, spacing);
    for (std::uint32_t line = 0; line < height;
         ++line, start += round_up<std::size_t>(width, spacing))
      tables.store(lines + line, tables.record(storage, start, width));
    tables.store(structs + row.index, {height, width, lines});
  }

 private:
  /// Enough room to start each of these lines at a multiple of `spacing`.
  LAYOUTS_HD static std::size_t gaps(std::size_t lines, std::uint32_t spacing) {
    return spacing > 1 ? lines * spacing : 0;
  }
};

template <class T>
struct double_pointer_view {
  using value_type = T;
  using for_matrices = double_pointer_matrices_view<T>;
  static constexpr const char* name = "double_pointer";

  T** pointers;
  std::uint32_t* lengths;
  std::size_t count;
  T* storage;  // where the tuned recipe puts the rows; kernels go through the pointers

  LAYOUTS_HD std::size_t rows() const { return count; }
  LAYOUTS_HD contiguous_row<T> operator[](std::size_t row) const {
    return {pointers[row], lengths[row]};
  }

  LAYOUTS_HD static double_pointer_view allocate(const extent& shape, arena& memory) {
    T* storage = memory.records<T>(shape.slots, shape);
    return {memory.table<T*>(shape.rows), memory.table<std::uint32_t>(shape.rows), shape.rows,
            storage};
  }

  LAYOUTS_HD void link(const row_place& row, const table_writer& tables) const {
    tables.store(pointers + row.index, tables.record(storage, row.start, row.length));
    tables.store(lengths + row.index, row.length);
  }
};

template <class T, class Space = device>
using double_pointer = array<double_pointer_view<T>, Space>;

}  // namespace layouts
