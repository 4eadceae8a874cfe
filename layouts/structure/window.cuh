// Building the tables and tiles of one window of rows from its lengths, on the host or the device.
#pragma once

#include "layouts/core/layout.cuh"
#include "layouts/core/plan.cuh"
#include "layouts/structure/team.cuh"

namespace layouts::detail {

/// What the windows before one hold.
struct window_start {
  std::size_t elements;
  std::size_t slots;
};

/// What a team works in: shared memory on the device.
struct window_memory {
  union {
    std::size_t starts[window_rows + 1];
    struct {
      std::uint32_t lengths[window_rows];
      std::uint16_t spare[window_rows];
      std::uint16_t counts[window_rows];
    } sort;
  };
  std::uint16_t order[window_rows];
  slice_summary slices[window_rows / slice_rows];
};

/// `length(i)` is that of the window's i-th row.
template <class Team, class Length>
class window {
 public:
  LAYOUTS_HD window(window_memory& memory, const extent& shape, std::size_t number,
                    const Length& length)
      : memory_(memory),
        shape_(shape),
        first_row_(number * window_rows),
        rows_(shape.rows_in(number)),
        length_(length) {}

  /// Returns the slots that its rows take in View.
  LAYOUTS_NO_SPACE_CHECK
  template <class View>
  LAYOUTS_HD std::size_t count_slots() const {
    // Empty rows fill the last slice up.
    const std::uint32_t places = round_up(rows_, slice_rows);
    if constexpr (sorts_rows<View>) sort();
    Team::for_each(places, [&](std::size_t n) {
      const std::size_t length = n < rows_ ? length_(row_at<View>(n)) : 0;
      memory_.starts[n] = counts_slots<View> || shape_.spacing == 1
                              ? length
                              : round_up<std::size_t>(length, shape_.spacing);
    });
    if constexpr (counts_slots<View>) {
      Team::for_each(places / slice_rows, [&](std::size_t slice) { summarize(slice); });
      Team::for_each(places, [&](std::size_t n) {
        const auto length = static_cast<std::uint32_t>(memory_.starts[n]);
        const slice_summary& slice = memory_.slices[n / slice_rows];
        if constexpr (requires { View::slots(length, length); }) {
          memory_.starts[n] = View::slots(length, slice.longest);
        } else {
          memory_.starts[n] = View::slots(length, slice);
        }
      });
    }
    Team::scan(memory_.starts, places);
    return memory_.starts[places];
  }

  LAYOUTS_NO_SPACE_CHECK
  template <class View>
  LAYOUTS_HD void link(const View& view, const tile_table& tiles, window_start before,
                       const table_writer& tables) const {
    Team::fill(memory_.starts, rows_, length_);
    Team::scan(memory_.starts, rows_);
    if (tiles.starts != nullptr)
      start_tiles(tiling(sizeof(typename View::value_type)), tiles, before.elements, tables);
    if constexpr (!always_flat<View>) {
      if (counts_slots<View> || sorts_rows<View> || shape_.spacing > 1) count_slots<View>();
    }
    Team::for_each(rows_, [&, this](std::size_t n) {
      const std::size_t i = row_at<View>(n);
      const std::size_t row = first_row_ + i;
      view.link(
          row_place{row,
                    length_(i),
                    before.slots + memory_.starts[n],
                    first_row_ + n,
                    counts_slots<View> ? memory_.slices[n / slice_rows] : slice_summary{},
                    {shape_.lines.first(row), shape_.lines.size(row), shape_.columns.size(row)}},
          tables);
    });
  }

 private:
  template <class View>
  LAYOUTS_HD std::size_t row_at(std::size_t n) const {
    return sorts_rows<View> ? memory_.order[n] : n;
  }

  LAYOUTS_HD void summarize(std::size_t number) const {
    slice_summary slice{0, 0, static_cast<std::uint32_t>(number)};
    for (std::size_t lane = 0; lane < slice_rows; ++lane) {
      // Each slice starts at another lane, and so in another bank of shared memory.
      const std::size_t length = memory_.starts[number * slice_rows + (lane + number) % slice_rows];
      slice.elements += length;
      slice.longest = greater(slice.longest, static_cast<std::uint32_t>(length));
    }
    memory_.slices[number] = slice;
  }

  /// A stable radix sort, the longest first, so that both sides find the same order.
  LAYOUTS_NO_SPACE_CHECK
  LAYOUTS_HD void sort() const {
    constexpr std::uint32_t digits = 1U << Team::digit_bits;
    static_assert(digits * divide_up(window_rows, Team::part_rows) < window_rows);
    const std::uint32_t parts = divide_up(rows_, Team::part_rows);
    std::uint16_t* counts = memory_.sort.counts;
    std::uint16_t* from = memory_.order;
    std::uint16_t* to = memory_.sort.spare;
    Team::fill(memory_.sort.lengths, rows_, length_);
    Team::fill(from, rows_, [](std::size_t i) { return static_cast<std::uint16_t>(i); });
    for (std::uint32_t shift = 0; shift < 32 && shape_.longest >> shift > 0;
         shift += Team::digit_bits) {
      const auto count_rows = [&, this](bool moving) {
        Team::for_each(parts, [&, this](std::size_t part) {
          const auto last = lesser<std::size_t>((part + 1) * Team::part_rows, rows_);
          for (std::size_t n = part * Team::part_rows; n < last; ++n) {
            const std::uint16_t row = from[n];
            const std::uint16_t place =
                counts[(~memory_.sort.lengths[row] >> shift) % digits * std::size_t{parts} +
                       part]++;
            if (moving) to[place] = row;
          }
        });
      };
      Team::for_each(std::size_t{digits} * parts, [&](std::size_t i) { counts[i] = 0; });
      count_rows(false);
      Team::scan(counts, digits * parts);
      count_rows(true);
      std::uint16_t* sorted = to;
      to = from;
      from = sorted;
    }
    if (from != memory_.order) Team::for_each(rows_, [&](std::size_t n) { to[n] = from[n]; });
  }

  /// Writes the tiles whose cuts fall in these rows. The team shares the tiles, not the rows, as
  /// one row can have thousands.
  LAYOUTS_NO_SPACE_CHECK
  LAYOUTS_HD void start_tiles(tiling cut, const tile_table& tiles, std::size_t first_element,
                              const table_writer& tables) const {
    const auto work_before = [&, this](std::uint32_t row) {
      return cut.work_before(first_element + memory_.starts[row], first_row_ + row);
    };
    const auto start_of = [&, this](std::size_t tile) {
      if (tile == tiles.count) return end_of(shape_);
      std::uint32_t row = 0;
      for (std::uint32_t step = 1U << log2_up(rows_); step > 0; step /= 2) {
        if (row + step < rows_ && work_before(row + step) <= tile * cut.size) row += step;
      }
      return cut.start(tile, first_element + memory_.starts[row],
                       static_cast<std::uint32_t>(first_row_ + row),
                       static_cast<std::uint32_t>(memory_.starts[row + 1] - memory_.starts[row]));
    };
    const bool is_last = first_row_ + rows_ == shape_.rows;
    const std::size_t first = divide_up(work_before(0), cut.size);
    const std::size_t last = divide_up(work_before(rows_), cut.size) + (is_last ? 1 : 0);
    Team::for_each(last - first, [&](std::size_t i) {
      tables.store(tiles.starts + first + i, start_of(first + i));
    });
  }

  window_memory& memory_;
  const extent& shape_;
  std::size_t first_row_;
  std::uint32_t rows_;
  const Length& length_;
};

/// A hash of where a row's pointers lead. The sum over all rows shows whether a kernel moved any.
template <class View>
LAYOUTS_HD std::uint64_t hash_of_row(const View& view, std::size_t index) {
  const auto row = view[index];
  std::uint64_t hash = mix(mix(index) + row.size());
  std::uint32_t step = row.size();
  if constexpr (folded<row_of<View>>) step = row.width;
  for (std::size_t i = 0; i < row.size(); i += step) hash = mix(hash + address_of(&row[i]));
  return hash;
}

#ifdef __CUDACC__

/// A block for each window from windows.first on.
/// `windows` gives start(window) and length(window, i).
template <class View, class Windows>
__global__ void __launch_bounds__(team_threads)
    link_kernel(View view, extent shape, tile_table tiles, Windows windows) {
  __shared__ window_memory memory;
  // Only a direct call makes nvcc refuse a `link` or a `slots` that lacks LAYOUTS_HD.
  if (false) {  // NOLINT(readability-simplify-boolean-expr)
    view.link(row_place{}, {});
    if constexpr (requires { View::slots(0U, 0U); }) View::slots(0U, 0U);
  }
  const std::size_t number = windows.first + blockIdx.x;
  const auto length = [&](std::size_t i) { return windows.length(number, i); };
  window<one_block, decltype(length)>(memory, shape, number, length)
      .link(view, tiles, windows.start(number), {});
}

#endif

}  // namespace layouts::detail
