// What the kernels know about a shape. It is made once, with the tables.
#pragma once

#include <memory>
#include <mutex>

#include "layouts/structure/shape.hpp"

namespace layouts {

namespace detail {

/// The `balanced` schedule cuts the data into tiles of equal work, where an element counts 1 and a
/// row `row_weight`. A cut that falls early in a row moves back to the row's start, so only rows
/// longer than `slack` are ever split.
struct tiling {
  static constexpr std::size_t bytes = 16 << 10;
  static constexpr std::size_t largest_element = 256;  // that a reduction copies to shared memory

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

/// The most bytes with which `balanced` can reduce, and the words in which a tile passes them on.
inline constexpr std::size_t largest_accumulator = 32;
inline constexpr std::size_t partial_words = largest_accumulator / sizeof(std::uint32_t);

struct tile_table {
  position* starts = nullptr;  // count + 1 of them
  std::uint64_t* partials =
      nullptr;  // all 0 between kernels; null if no row is long enough to split
  std::size_t count = 0;

  LAYOUTS_HD void set(std::size_t tile, position start, const table_writer& tables) const {
    tables.store(starts + tile, start);
    if (partials == nullptr || tile == count) return;
    for (std::size_t i = 0; i < partial_words; ++i)
      tables.store(partials + tile * partial_words + i, 0);
  }
};

/// Makes reductions on different streams take turns with the partials.
struct partials_turn {
  std::mutex mutex;
  // CUDA events. One that a graph captured can order only work in the same capture.
  std::shared_ptr<void> last_use;
  std::shared_ptr<void> last_captured_use;
  unsigned long long capture = 0;
};

}  // namespace detail

struct plan {
  extent shape;
  bool packed = false;  // the rows lie back to back, even if kernels find them through pointers
  bool sparse = false;  // they start so far apart that neighbours share no access to memory
  detail::tile_table tiles;
  detail::partials_turn* turn = nullptr;  // null for a view that no array made
};

/// A view as an array hands it out. It converts to the plain View, which is all that a kernel of
/// your own needs.
template <class View, class Space>
struct planned : View {
  layouts::plan plan;
};

}  // namespace layouts
