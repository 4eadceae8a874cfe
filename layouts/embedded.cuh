// An array of structs, each with a fixed-size array inside.
//
//   [3|a b c . .][1|d . . . .][2|e f . . .]
#pragma once

#include "layouts/array/if_host.cuh"

namespace layouts {

template <class T, std::size_t Capacity>
struct embedded_view {
  using value_type = T;
  static constexpr const char* name = "embedded";
  static constexpr std::size_t capacity = Capacity;

  struct record {
    std::uint32_t size;
    T data[Capacity];
  };

  record* structs;
  std::size_t count;

  LAYOUTS_HD std::size_t rows() const { return count; }
  LAYOUTS_HD contiguous_row<T> operator[](std::size_t row) const {
    return {structs[row].data, structs[row].size};
  }

  LAYOUTS_HD std::size_t padding_rows() const { return count; }
  LAYOUTS_HD contiguous_row<T> padding(std::size_t row) const {
    return {(*this)[row].end(), static_cast<std::uint32_t>(Capacity - structs[row].size)};
  }

  LAYOUTS_HD static embedded_view allocate(const extent& shape, arena& memory) {
    memory.limit_rows_to(Capacity);
    return {memory.values<record>(shape.rows), shape.rows};
  }

  LAYOUTS_HD void link(const row_place& row, const table_writer& tables) const {
    tables.store(&structs[row.index].size, row.length);
  }
};

template <class T, std::size_t Capacity, class Space = device>
using embedded = array<embedded_view<T, Capacity>, Space>;

}  // namespace layouts
