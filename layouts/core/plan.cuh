// What the schedules know about a view's rows.
#pragma once

#include "layouts/core/extent.cuh"

namespace layouts {

/// The memories that a view can be of.
struct host;
struct device;

class matrix_sizes;

namespace detail {

/// The `balanced` schedule cuts the data into tiles of equal work, where an element counts 1 and a
/// row `row_weight`. A cut that falls early in a row moves back to the row's start, so only rows
/// longer than `slack` are ever split.
struct tiling {
  static constexpr std::size_t bytes = 16 << 10;
  static constexpr std::size_t largest_element = 256;  // that a tile copies to shared memory

  std::uint32_t size;
  std::uint32_t slack;
  std::uint32_t row_weight;

  LAYOUTS_HD constexpr explicit tiling(std::size_t element_bytes)
      : size(static_cast<std::uint32_t>(bytes / lesser(element_bytes, largest_element))),
        slack(size / 8),
        row_weight(static_cast<std::uint32_t>(divide_up(sizeof(std::uint32_t), element_bytes))) {}

  /// The most work in one tile, with a row that only starts in it.
  LAYOUTS_HD constexpr std::uint32_t capacity() const { return size + slack + 2 * row_weight; }

  LAYOUTS_HD std::size_t work_before(std::size_t element, std::size_t row) const {
    return element + row * row_weight;
  }

  /// Where `tile` starts, given the row in which its cut falls.
  LAYOUTS_HD position start(std::size_t tile, std::size_t first_element, std::uint32_t row,
                            std::uint32_t length) const {
    const std::size_t into = tile * size - work_before(first_element, row);
    if (into <= slack) return {first_element, row, 0};
    if (into >= length) return {first_element + length, row + 1, 0};
    return {first_element + into, row, static_cast<std::uint32_t>(into)};
  }

  /// The tile that has the start of the row which `cut` splits.
  LAYOUTS_HD std::size_t first_tile_of(const position& cut) const {
    return (work_before(cut.element - cut.skip, cut.row) + slack) / size;
  }
};

/// Whether a tile of them can be copied to shared memory.
template <class T>
inline constexpr bool can_stage = sizeof(T) <= tiling::largest_element && alignof(T) <= 16;

/// Whether shared memory has room for a block's accumulators too.
template <class T, class Acc>
inline constexpr bool can_reduce_tiles = can_stage<T> && sizeof(Acc) <= 32;

struct tile_table {
  position* starts = nullptr;  // count + 1 of them; null if there are no tiles
  std::size_t count = 0;
  std::size_t origin = 0;           // offset(0) of a packed view
  std::uint32_t equal_length = 0;   // of all rows, or 0 if they differ
  std::uint32_t element_bytes = 0;  // that they are cut for
};

struct tile_cache;

LAYOUTS_HD inline tile_table tiles_for(const extent& shape, std::size_t element_bytes) {
  const tiling cut(element_bytes);
  return {nullptr, divide_up(cut.work_before(shape.elements, shape.rows), cut.size), 0,
          shape.equal_rows() ? shape.longest : 0, static_cast<std::uint32_t>(element_bytes)};
}

/// Rows that start this many bytes apart share no access to memory.
inline constexpr std::size_t far_apart = 192;

}  // namespace detail

struct plan {
  extent shape;
  bool packed = false;  // the rows lie back to back, even if kernels find them through pointers
  bool sparse = false;  // most start far apart
  detail::tile_table tiles{};
  bool one_allocation = false;
  int device = 0;
  // These two are the array's or the borrower's, on the host.
  detail::tile_cache* other_tiles = nullptr;
  const matrix_sizes* sizes = nullptr;

  /// Whether one TMA copy may run across rows. It must stay within an allocation.
  LAYOUTS_HD bool copies_in_bulk() const { return packed && one_allocation; }
};

/// A view as an array hands it out. It converts to the plain View, which is all that a kernel of
/// your own needs.
template <class View, class Space>
struct planned : View {
  using bare_type = View;

  layouts::plan plan;

  LAYOUTS_HD const View& bare() const { return *this; }
  /// For a view that is derived from this one.
  template <class Other>
  LAYOUTS_HD planned<Other, Space> with_view(const Other& view) const {
    return {view, plan};
  }
};

}  // namespace layouts
