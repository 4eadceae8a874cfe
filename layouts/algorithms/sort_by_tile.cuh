// Sorting on the device. A block copies the rows that start in its tile to shared memory, gives
// each row a thread for each run of it, and merges the runs. Longer rows go on a list.
#pragma once

#include "layouts/algorithms/sort_long_rows.cuh"
#include "layouts/device/tile_store.cuh"
#include "layouts/device/whole_rows.cuh"
#include "layouts/schedule/dispatch.cuh"

namespace layouts::detail {

/// A thread's share of a row: elements from number * run_length on.
struct alignas(4) row_run {
  std::uint16_t row;
  std::uint16_t number;
};

template <class T, class Keys>
struct sort_tile_sizes {
  static constexpr unsigned threads = sizeof(T) <= 128 ? 128 : 64;
  /// The longest row that a block sorts, and the longest that it always has room for.
  static constexpr std::uint32_t longest = threads * Keys::run_length;
  static constexpr std::uint32_t overhang = tiling(sizeof(T)).size / 2;
  static constexpr std::uint32_t capacity =
      tiling(sizeof(T)).size + overhang + 2 * tiling(sizeof(T)).row_weight;
  /// Rows up to this length are not worth a whole run.
  static constexpr std::uint32_t tiny = lesser(Keys::run_length, Keys::padded ? 16 : 8);
  static constexpr std::uint32_t runs = capacity / lesser(tiny + 1, (Keys::run_length + 1) / 2) + 1;
  /// Elements fill it from the front and row ends from the back; the capacity bounds their sum.
  static constexpr std::size_t buffer_bytes =
      round_up(capacity * sizeof(T), packet_bytes) + packet_bytes;
};

/// Moves a tile's ends to those of rows. A row belongs to the tile in which it starts, or to
/// `lists` if it does not fit. Returns whether any are left.
template <class Sizes, class View, class Lists>
__device__ bool keep_whole_rows(const View& view, position& from, position& to,
                                const Lists& lists) {
  if (from.skip > 0) {
    if (from.row == to.row) return false;
    from = {from.element - from.skip + view[from.row].size(), from.row + 1, 0};
  }
  if (to.skip > 0) {
    const auto row = view[to.row];
    to = {to.element - to.skip, to.row, 0};
    const std::size_t work = tiling(sizeof(value_of<View>))
                                 .work_before(to.element + row.size() - from.element,
                                              std::size_t{to.row} + 1 - from.row);
    if (work <= Sizes::capacity && row.size() <= Sizes::longest) {
      to = {to.element + row.size(), to.row + 1, 0};
    } else if (threadIdx.x == 0) {
      lists.add(as_plain(row), to.element);
    }
  }
  return from.row < to.row;
}

/// Sorts row[i] for i below `count`, which is at most Length. The loads start at `turn`.
template <std::uint32_t Length, class Row, class Keys>
__device__ void sort_one_run(const Row& row, std::uint32_t count, const Keys& keys,
                             std::uint32_t turn = 0) {
  sorted_run<Keys, Length> own;
  own.fill(count, [&](std::uint32_t i) { return Keys::encode(row[(i + turn) % Length]); });
  own.sort(keys, count);
  own.for_each(count, [&](std::uint32_t i, const auto& item) { row[i] = Keys::decode(item); });
}

/// Each thread of a warp sorts a row of up to Length, in the smallest network that they all fit.
template <std::uint32_t Length, class T, class Keys>
__device__ void sort_alone(T* first, std::uint32_t count, const Keys& keys) {
  if constexpr (Length > 4) {
    constexpr std::uint32_t shorter = 1U << (log2_up(Length) - 1);
    if (__all_sync(whole_warp, count <= shorter) != 0)
      return sort_alone<shorter>(first, count, keys);
  }
  // Full rows would all start in a few banks, so numbers are read from a place of the lane's own.
  const bool turns = Keys::padded && Length > 4 && count == Length;
  sort_one_run<Length>(first, count, keys, turns ? threadIdx.x * Length / warp_threads : 0);
}

/// The rows' runs. Rows of one run come last, so that their warps need not merge.
template <class Sizes>
struct run_list {
  std::uint32_t of_several;
  std::uint32_t single;
  row_run runs[Sizes::runs];  // the single ones fill it from the back

  __device__ void add(std::uint16_t row, std::uint32_t count) {
    if (count == 1) {
      runs[Sizes::runs - 1 - atomicAdd(&single, 1)] = {row, 0};
      return;
    }
    row_run* first = runs + atomicAdd(&of_several, count);
#pragma unroll 1
    for (std::uint32_t n = 0; n < count; ++n) first[n] = {row, static_cast<std::uint16_t>(n)};
  }

  __device__ std::uint32_t size() const { return of_several + single; }
  __device__ row_run operator[](std::uint32_t n) const {
    return runs[n < of_several ? n : Sizes::runs - 1 - (n - of_several)];
  }
};

/// Sorts the tiny rows of a staged tile, lists the runs of the others, and hands too_long(row) any
/// that the block cannot sort.
template <class Sizes, class Tile, class T, class Keys, class TooLong>
__device__ void sort_or_list(const Tile& own, T* values, run_list<Sizes>& listed, const Keys& keys,
                             const TooLong& too_long) {
#pragma unroll 1
  for (std::uint32_t row = threadIdx.x; row < round_up(own.rows(), warp_threads);
       row += Sizes::threads) {
    const std::uint32_t begin = row < own.rows() ? own.begin_of(row) : 0;
    std::uint32_t count = row < own.rows() ? own.end_of(row) - begin : 0;
    if (count > Sizes::tiny) {
      count > Sizes::longest ? too_long(row) : listed.add(row, divide_up(count, Keys::run_length));
      count = 0;
    }
    sort_alone<Sizes::tiny>(values + begin, count > 1 ? count : 0, keys);
  }
}

/// Each round takes as many whole rows as there are threads for, and ends with a barrier.
template <class Sizes, class Tile, class T, class Keys>
__device__ void sort_listed(const Tile& own, T* values, const run_list<Sizes>& listed,
                            const Keys& keys) {
  constexpr std::uint32_t run_length = Keys::run_length;
#pragma unroll 1
  for (std::uint32_t done = 0; done < listed.size();) {
    const bool has_run = done + threadIdx.x < listed.size();
    const row_run place = has_run ? listed[done + threadIdx.x] : row_run{};
    std::uint32_t count = has_run ? own.end_of(place.row) - own.begin_of(place.row) : 0;
    if ((threadIdx.x - place.number) * run_length + count > Sizes::longest) count = 0;
    T* first = values + own.begin_of(place.row) + place.number * run_length;
    const std::uint32_t left = count - place.number * run_length;

    sorted_run<Keys> run;
    if (count > 0) run.fill(left, [&](std::uint32_t i) { return Keys::encode(first[i]); });
    sort_together(run, keys, place.number, count);
    if (count > 0)
      run.for_each(left, [&](std::uint32_t i, const auto& item) { first[i] = Keys::decode(item); });
    done += __syncthreads_count(count > 0);
  }
}

template <class View, class Keys, class Row, class Sizes = sort_tile_sizes<value_of<View>, Keys>>
__global__ void __launch_bounds__(Sizes::threads, 5)
    sort_by_tile(View view, tile_table tiles, bool in_bulk, piece_lists<Row> lists, Keys keys) {
  using T = value_of<View>;
  __shared__ alignas(packet_bytes) alignas(T) std::byte buffer[Sizes::buffer_bytes];
  __shared__ run_list<Sizes> listed;

  position from = tiles.starts[blockIdx.x];
  position to = tiles.starts[blockIdx.x + 1];
  if (!keep_whole_rows<Sizes>(view, from, to, lists)) return;
  if (threadIdx.x == 0) listed.of_several = listed.single = 0;
  if (threadIdx.x == Sizes::threads - 1) prefetch_ahead(view, tiles, {}, 0);
  tile<View, Sizes::threads> own(view, tiles, from, to);
  row_end* ends = reinterpret_cast<row_end*>(buffer + Sizes::buffer_bytes) - own.rows();

  T* values = reinterpret_cast<T*>(buffer);
  T* neighbours = nullptr;
  if constexpr (always_packed<View>) {
    neighbours = own.packed_elements();
  } else if constexpr (always_flat<View>) {
    own.read_offsets(ends);
  } else {
    neighbours = own.sum_lengths(ends);
  }
  if (always_packed<View> || neighbours != nullptr) {
    const neighbour_copy<Sizes::threads> copy(buffer, neighbours, own.elements() * sizeof(T),
                                              always_packed<View> || in_bulk);
    if constexpr (always_packed<View>) own.read_offsets(ends);
    values = reinterpret_cast<T*>(buffer + copy.finish());
  } else {
    for_each_place(own, [&]<class Pointer>(std::uint32_t k, const Pointer& element) {
      if constexpr (std::is_pointer_v<Pointer>) {
        start_element_copy(values + k, element);
      } else {
        values[k] = *element;
      }
    });
  }
  finish_copies();
  __syncthreads();

  sort_or_list(own, values, listed, keys, [&](std::uint32_t row) {
    lists.add(as_plain(view[std::size_t{from.row} + row]), from.element + own.begin_of(row));
  });
  __syncthreads();
  sort_listed(own, values, listed, keys);

  if (always_packed<View> || neighbours != nullptr) {
    store_neighbours<Sizes::threads>(neighbours, values, own.elements(), threadIdx.x);
  } else {
    for_each_place(own, [&](std::uint32_t k, const auto& element) { *element = values[k]; });
  }
}

/// Interleaved rows of one run need no shared memory: neighbouring threads' accesses coalesce.
template <class View, class Keys>
__global__ void __launch_bounds__(group_threads) sort_by_thread(View view, Keys keys) {
  const std::size_t n = std::size_t{blockIdx.x} * group_threads + threadIdx.x;
  if (n >= view.rows()) return;
  const auto row = stored_at(view, n);
  sort_one_run<Keys::run_length>(row, row.size(), keys);
}

template <class View, class Keys>
void run_sort(const planned<View, device>& data, const Keys& keys, const launch& how) {
  using T = value_of<View>;
  using Sizes = sort_tile_sizes<T, Keys>;
  using Row = plain_row<row_of<View>>;
  const plan& known = data.plan;
  if (known.shape.longest < 2) return;
  const bool merges = known.shape.longest > Keys::run_length;
  const auto by_groups = [&]([[maybe_unused]] mapping map) {
    if constexpr (interleaved<row_of<View>>) {
      launch_kernel("sort_by_thread", sort_by_thread<View, Keys>, map.blocks(data.rows()),
                    group_threads, how.stream, data, keys);
    }
  };
  const auto by_tiles = [&] {
    const long_row_sort<T, Keys, Row> long_rows(
        known.shape, lesser(Sizes::longest, Sizes::overhang), how.stream);
    launch_sharing("sort_by_tile", sort_by_tile<View, Keys, Row>, known.tiles.count, Sizes::threads,
                   merges ? merge_bytes<Keys>(Sizes::threads) : 0, how.stream, data, known.tiles,
                   known.copies_in_bulk(), long_rows.lists(), keys);
    long_rows.finish(keys);
  };
  // Where rows fill little of a run, its whole network would cost more than staging them does.
  const bool fills_runs = known.shape.elements >= known.shape.rows * (Keys::run_length / 3);
  const bool alone = interleaved<row_of<View>> && !merges && fills_runs;
  dispatch(profile_of(data, /*writes=*/true), {alone ? schedule::thread : schedule::balanced},
           by_groups, by_tiles);
}

}  // namespace layouts::detail
