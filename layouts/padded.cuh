// Every row has the room of the longest. With equal rows this is a plain array with a stride.
//
//   a b c      lengths  [3]
//   d . .               [1]
//   e f .               [2]
#pragma once

#include "layouts/array/if_host.cuh"

namespace layouts {

template <class T>
struct padded_view {
  using value_type = T;
  static constexpr const char* name = "padded";

  T* values;
  length_table lengths;
  std::size_t count;

  LAYOUTS_HD std::size_t rows() const { return count; }
  LAYOUTS_HD contiguous_row<T> operator[](std::size_t row) const {
    return {values + offset(row), lengths[row]};
  }

  LAYOUTS_HD bool packed() const { return lengths.equal; }
  LAYOUTS_HD std::size_t offset(std::size_t row) const { return row * lengths.longest; }

  LAYOUTS_HD std::size_t padding_rows() const { return count; }
  LAYOUTS_HD contiguous_row<T> padding(std::size_t row) const {
    return {(*this)[row].end(), lengths.longest - lengths[row]};
  }

  LAYOUTS_HD static padded_view allocate(const extent& shape, arena& memory) {
    return {memory.values<T>(shape.rows * shape.longest, /*packed=*/shape.equal_rows()),
            length_table::allocate(shape, memory), shape.rows};
  }

  LAYOUTS_HD void link(const row_place& row, const table_writer& tables) const {
    lengths.link(row, tables);
  }
};

template <class T, std::size_t Tile>
struct padded_view<split<T, Tile>> : split_view<padded_view, T, Tile> {};

template <class T, class Space = device>
using padded = array<padded_view<T>, Space>;

}  // namespace layouts
