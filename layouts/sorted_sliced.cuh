// Rows sorted by length within windows of 4,096, then sliced (SELL-C-σ). The rows of a slice are
// nearly equal, so there is little padding, and a warp's threads finish together.
//
//   values   a e d      order    [0][2][1]   the row that is stored n-th
//            b f .      lengths  [3][2][1]   in that order
//            c . .      ranks    [0][2][1]   where each row is stored
//
// A window's few longest rows may differ widely. Those lie back to back, with no padding.
#pragma once

#include "layouts/array/if_host.cuh"

namespace layouts {

template <class T>
struct sorted_sliced_view {
  using value_type = T;
  static constexpr const char* name = "sorted_sliced";

  /// Past a window's first slices, which alone may lie back to back, padding cannot pass a quarter
  /// of the window's elements.
  static constexpr std::uint32_t loose_slices = 4;
  static constexpr std::uint32_t loose_rows = loose_slices * slice_rows;
  static constexpr std::size_t loose = ~std::size_t{0};

  /// The compiler cannot know the stride, so it keeps a loop's loads behind its stores, and each
  /// would wait for memory. Instead, at every eighth element a warp asks for the next eight.
  struct row_type : strided_row<T> {
    LAYOUTS_HD T& operator[](std::size_t i) const {
      T* element = this->first + i * this->stride;
#ifdef __CUDA_ARCH__
      constexpr std::uint32_t ahead = 8;
      if (i % ahead == 0)
        detail::prefetch_on_device(element + slice_rows + threadIdx.x % slice_rows * (ahead - 1));
#endif
      return *element;
    }
  };

  T* values;
  std::uint32_t* lengths;
  std::uint16_t* order;  // both count within a window
  std::uint16_t* ranks;
  std::size_t* slice_starts;  // or `loose`
  std::size_t* loose_starts;  // loose_rows for each window
  std::size_t count;

  LAYOUTS_HD std::size_t rows() const { return count; }
  LAYOUTS_HD std::size_t row_for(std::size_t n) const { return window_of(n) + order[n]; }
  LAYOUTS_HD row_type operator[](std::size_t row) const {
    return {stored_at(window_of(row) + ranks[row])};
  }

  /// The same as (*this)[row_for(n)], with fewer loads.
  LAYOUTS_HD strided_row<T> stored_at(std::size_t n) const {
    const std::uint32_t length = lengths[n];
    const std::size_t start = slice_starts[n / slice_rows];
    if (start == loose) return {values + loose_starts[loose_index(n)], length, 1};
    return {values + start + n % slice_rows, length, slice_rows};
  }

  LAYOUTS_HD std::size_t padding_rows() const { return round_up(count, slice_rows); }
  LAYOUTS_HD strided_row<T> padding(std::size_t n) const {
    const strided_row<T> longest = stored_at(n - n % slice_rows);
    if (longest.stride == 1) return {values, 0, 1};
    const std::uint32_t used = n < count ? lengths[n] : 0;
    return {longest.first + used * longest.stride + n % slice_rows, longest.length - used,
            slice_rows};
  }

  LAYOUTS_HD static std::size_t slots(std::uint32_t length, const slice_summary& slice) {
    return is_loose(slice) ? length : slice.longest;
  }

  LAYOUTS_HD static sorted_sliced_view allocate(const extent& shape, arena& memory) {
    return {memory.values<T>(shape.slots),
            memory.table<std::uint32_t>(shape.rows),
            memory.table<std::uint16_t>(shape.rows),
            memory.table<std::uint16_t>(shape.rows),
            memory.table<std::size_t>(divide_up(shape.rows, slice_rows)),
            memory.table<std::size_t>(shape.windows() * loose_rows),
            shape.rows};
  }

  LAYOUTS_HD void link(const row_place& row, const table_writer& tables) const {
    tables.store(lengths + row.stored, row.length);
    tables.store(order + row.stored, static_cast<std::uint16_t>(row.index % window_rows));
    tables.store(ranks + row.index, static_cast<std::uint16_t>(row.stored % window_rows));
    if (is_loose(row.slice)) tables.store(loose_starts + loose_index(row.stored), row.start);
    if (row.stored % slice_rows == 0)
      tables.store(slice_starts + row.stored / slice_rows,
                   is_loose(row.slice) ? +loose : row.start);
  }

 private:
  LAYOUTS_HD static std::size_t window_of(std::size_t n) { return n - n % window_rows; }
  LAYOUTS_HD static std::size_t loose_index(std::size_t n) {
    return n / window_rows * loose_rows + n % window_rows;
  }
  LAYOUTS_HD static bool is_loose(const slice_summary& slice) {
    constexpr std::size_t harmless_padding = 256;
    const std::size_t padding = std::size_t{slice.longest} * slice_rows - slice.elements;
    return slice.number < loose_slices && padding > slice.elements / 2 + harmless_padding;
  }
};

template <class T, std::size_t Tile>
struct sorted_sliced_view<split<T, Tile>> : split_view<sorted_sliced_view, T, Tile> {};

template <class T, class Space = device>
using sorted_sliced = array<sorted_sliced_view<T>, Space>;

}  // namespace layouts
