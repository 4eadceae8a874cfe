// Measuring rows whose lengths are on the device, and building tables and plans from them there.
#pragma once

#include "layouts/structure/lengths.cuh"
#include "layouts/structure/window.cuh"

namespace layouts::detail {

/// Of one window, or of all.
struct row_summary {
  window_start size{};
  std::uint64_t shortest = ~std::uint64_t{0};
  std::uint64_t longest = 0;
  std::uint64_t fingerprint = 0;
  std::uint32_t gaps = 0;       // rows that do not start where the one before ends
  std::uint32_t wide_gaps = 0;  // of those, the ones that start far from it
  std::size_t origin = 0;

  __device__ static row_summary join(const row_summary& a, const row_summary& b) {
    return {{a.size.elements + b.size.elements, a.size.slots + b.size.slots},
            lesser(a.shortest, b.shortest),
            greater(a.longest, b.longest),
            a.fingerprint + b.fingerprint,
            a.gaps + b.gaps,
            a.wide_gaps + b.wide_gaps,
            a.origin + b.origin};
  }
};

/// Stands for a layout where only tiles are wanted.
template <class T>
struct no_tables {
  using value_type = T;
  __device__ void link(const row_place& /*row*/, const table_writer& /*tables*/) const {}
};

/// Notes how a row of someone else's memory lies beside the one before.
template <class View>
__device__ void note_placement(const View& view, std::size_t index, row_summary& found) {
  if constexpr (flat_view<View>) {
    if (view.packed()) {
      if (index == 0) found.origin = view.offset(0);
      return;
    }
  }
  if constexpr (contiguous<row_of<View>>) {
    if (index == 0) return;
    const auto before = view[index - 1];
    const auto row = view[index];
    if (before.length == 0 || row.length == 0 || row.elements == before.end()) return;
    ++found.gaps;
    found.wide_gaps += address_of(row.elements) - address_of(before.elements) >= far_apart ? 1 : 0;
  } else {
    ++found.gaps;
  }
}

/// A block for each window.
template <class View, class Length>
__global__ void __launch_bounds__(team_threads)
    measure_windows(Length length, extent shape, row_summary* windows) {
  const std::size_t first = std::size_t{blockIdx.x} * window_rows;
  row_summary found;
  static_assert(team_threads == block_rows);
#pragma unroll 8
  for (std::size_t i = threadIdx.x; i < shape.rows_in(blockIdx.x); i += team_threads) {
    const std::uint64_t own = length(first + i);
    found.size.elements += own;
    found.shortest = lesser(found.shortest, own);
    found.longest = greater(found.longest, own);
    found.fingerprint += own * weight_of_block(first + i);
    if constexpr (!is_named<View>) note_placement(length.view, first + i, found);
  }
  found.fingerprint *= weight_in_block(threadIdx.x);
  found = reduce_block<team_threads>(found, row_summary::join);
  found.size.slots = found.size.elements;
  if constexpr (is_named<View>) {
    if (counts_slots<View> || shape.spacing > 1) {
      __shared__ window_memory memory;
      const auto narrow = [&](std::size_t i) {
        return static_cast<std::uint32_t>(length(first + i));
      };
      shape.longest = static_cast<std::uint32_t>(found.longest);
      found.size.slots = window<one_block, decltype(narrow)>(memory, shape, blockIdx.x, narrow)
                             .template count_slots<View>();
    }
  }
  if (threadIdx.x == 0) windows[blockIdx.x] = found;
}

/// One block. It turns each window's size into its start, and puts the whole after the last.
template <unsigned Threads>
__global__ void __launch_bounds__(Threads) sum_windows(row_summary* windows, std::size_t count) {
  __shared__ std::size_t element_totals[Threads / warp_threads];
  __shared__ std::size_t slot_totals[Threads / warp_threads];
  const std::size_t each = divide_up(count, Threads);
  const std::size_t first = lesser(threadIdx.x * each, count);
  const std::size_t last = lesser(first + each, count);
  row_summary own;
#pragma unroll 4
  for (std::size_t i = first; i < last; ++i) own = row_summary::join(own, windows[i]);
  window_start next{scan_block<Threads>(own.size.elements, element_totals).before,
                    scan_block<Threads>(own.size.slots, slot_totals).before};
  for (std::size_t i = first; i < last; ++i) {
    const window_start size = windows[i].size;
    windows[i].size = next;
    next = {next.elements + size.elements, next.slots + size.slots};
  }
  own = reduce_block<Threads>(own, row_summary::join);
  if (threadIdx.x == 0) windows[count] = own;
}

template <class Length>
struct surveyed_windows {
  static constexpr std::size_t first = 0;
  Length length_of;
  const row_summary* windows;

  __device__ window_start start(std::size_t window) const { return windows[window].size; }
  __device__ std::uint32_t length(std::size_t window, std::size_t i) const {
    return static_cast<std::uint32_t>(length_of(window * window_rows + i));
  }
};

/// The rows as View would hold them. It waits for the stream, unless their extent is known already.
template <class View, class Length>
class survey {
 public:
  survey(const structure<Length, device>& rows, std::uint32_t spacing, const allocator& from,
         stream_t stream)
      : length_(rows.length), shape_(rows.shape), stream_(stream) {
    require_row_count(shape_.rows);
    shape_.spacing = spacing;
    shape_.slots = shape_.elements;
    if (shape_.rows == 0) return;
    constexpr unsigned sum_threads = 512;
    const std::size_t count = shape_.windows();
    memory_ =
        device::allocate((count + 1) * sizeof(row_summary), alignof(row_summary), from, stream);
    launch_kernel("measure_windows", measure_windows<View, Length>, count, team_threads, stream,
                  length_, shape_, windows());
    launch_kernel("sum_windows", sum_windows<sum_threads>, 1, sum_threads, stream, windows(),
                  count);
    if (rows.is_measured && !counts_slots<View> && spacing == 1) return;

    whole_ = device::read(windows() + count, stream);
    require_row_length(whole_.longest);
    shape_.elements = whole_.size.elements;
    shape_.slots = whole_.size.slots;
    shape_.shortest = static_cast<std::uint32_t>(whole_.shortest);
    shape_.longest = static_cast<std::uint32_t>(whole_.longest);
    shape_.fingerprint = whole_.fingerprint;
  }

  const extent& shape() const { return shape_; }
  const row_summary& whole() const { return whole_; }

  void link(const View& view, const extent& placed, const tile_table& tiles) const {
    launch_kernel("link_kernel", link_kernel<View, surveyed_windows<Length>>, shape_.windows(),
                  team_threads, stream_, view, placed, tiles, {length_, windows()});
  }

 private:
  row_summary* windows() const { return reinterpret_cast<row_summary*>(memory_.get()); }

  Length length_;
  extent shape_;
  stream_t stream_;
  row_summary whole_;
  unique_memory<device> memory_;
};

}  // namespace layouts::detail
