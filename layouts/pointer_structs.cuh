// An array of structs, each pointing to its own row.
//
//   structs  [3,*][1,*][2,*]
//               |    |    |
//               abc  d    ef
#pragma once

#include "layouts/array/if_host.cuh"

namespace layouts {

template <class T>
struct pointer_structs_view {
  using value_type = T;
  static constexpr const char* name = "pointer_structs";

  // Aligned so that one load fetches both members.
  struct alignas(16) record {
    std::uint32_t size;
    T* elements;
  };

  record* structs;
  std::size_t count;
  T* storage;  // where the tuned recipe puts the rows; kernels go through the pointers

  LAYOUTS_HD std::size_t rows() const { return count; }
  LAYOUTS_HD contiguous_row<T> operator[](std::size_t row) const {
    const record found = structs[row];
    return {found.elements, found.size};
  }

  LAYOUTS_HD static pointer_structs_view allocate(const extent& shape, arena& memory) {
    T* storage = memory.records<T>(shape.slots, shape);
    return {memory.table<record>(shape.rows), shape.rows, storage};
  }

  LAYOUTS_HD void link(const row_place& row, const table_writer& tables) const {
    tables.store(structs + row.index, {row.length, tables.record(storage, row.start, row.length)});
  }
};

template <class T, class Space = device>
using pointer_structs = array<pointer_structs_view<T>, Space>;

}  // namespace layouts
