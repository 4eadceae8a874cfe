// All values back to back, and where each row starts.
//
//   values   a b c d e f
//   offsets  [0][3][4][6]
#pragma once

#include "layouts/array/if_host.cuh"

namespace layouts {

template <class T>
struct flattened_view {
  using value_type = T;
  static constexpr const char* name = "flattened";

  T* values;
  // rows() + 1 entries in one of the two: 32-bit unless there are 2^32 elements or more.
  std::uint32_t* offsets;
  std::uint64_t* wide_offsets;
  std::size_t count;

  LAYOUTS_HD std::size_t rows() const { return count; }
  LAYOUTS_HD contiguous_row<T> operator[](std::size_t row) const {
    if (offsets != nullptr) return row_from(offsets + row);
    return row_from(wide_offsets + row);
  }

  LAYOUTS_HD static constexpr bool packed() { return true; }
  LAYOUTS_HD std::size_t offset(std::size_t row) const {
    return offsets != nullptr ? offsets[row] : wide_offsets[row];
  }

  LAYOUTS_HD static flattened_view allocate(const extent& shape, arena& memory) {
    T* values = memory.values<T>(shape.elements, /*packed=*/true);
    if (shape.elements > UINT32_MAX) {
      return {values, nullptr, memory.table<std::uint64_t>(shape.rows + 1), shape.rows};
    }
    return {values, memory.table<std::uint32_t>(shape.rows + 1), nullptr, shape.rows};
  }

  LAYOUTS_HD void link(const row_place& row, const table_writer& tables) const {
    if (offsets != nullptr) return link_in(offsets, row, tables);
    link_in(wide_offsets, row, tables);
  }

 private:
  template <class Offset>
  LAYOUTS_HD contiguous_row<T> row_from(const Offset* bounds) const {
    return {values + bounds[0], static_cast<std::uint32_t>(bounds[1] - bounds[0])};
  }

  template <class Offset>
  LAYOUTS_HD static void link_in(Offset* table, const row_place& row, const table_writer& tables) {
    if (row.index == 0) tables.store(table, 0);
    tables.store(table + row.index + 1, static_cast<Offset>(row.start + row.length));
  }
};

template <class T, std::size_t Tile>
struct flattened_view<split<T, Tile>> : split_view<flattened_view, T, Tile> {};

template <class T, class Space = device>
using flattened = array<flattened_view<T>, Space>;

}  // namespace layouts
