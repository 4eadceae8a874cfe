// Sorting on the device. A block copies the rows that start in its tile to shared memory, gives
// each row a thread for each run of it, and merges the runs. Longer rows go on a list.
#pragma once

#include "layouts/algorithms/sort_long_rows.cuh"
#include "layouts/device/tile_copy.cuh"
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
      lists.add(as_strided(row), to.element);
    }
  }
  return from.row < to.row;
}

/// Calls visit(k, element) with a pointer of either kind to each element of a tile of whole rows.
template <class View, unsigned Threads, class Visit>
__device__ void for_each_place(tile<View, Threads> own, const Visit& visit) {
  if constexpr (flat_view<View>) {
    if (own.view().packed()) {
      const auto elements = own.packed_elements();
#pragma unroll 4
      for (std::uint32_t k = threadIdx.x; k < own.elements(); k += Threads) visit(k, elements + k);
      return;
    }
  }
  if constexpr (always_flat<View>) {
  } else if constexpr (interleaved<row_of<View>>) {
    // Neighbouring threads take neighbouring rows.
    const std::uint32_t side_by_side = lesser(own.rows(), Threads);
    const std::uint32_t parts = Threads / side_by_side;
    const std::uint32_t part = threadIdx.x / side_by_side;
    if (part >= parts) return;
    for (std::uint32_t r = threadIdx.x % side_by_side; r < own.rows(); r += side_by_side) {
      const auto row = as_strided(own.view()[std::size_t{own.from().row} + r]);
      const std::uint32_t begin = own.begin_of(r);
#pragma unroll 2
      for (std::uint32_t i = part; i < row.size(); i += parts) visit(begin + i, &row[i]);
    }
  } else {
    own.for_each_own([&](std::uint32_t k, const auto& place) { visit(k, place.element); });
  }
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
  const std::uint32_t turn = turns ? threadIdx.x * Length / warp_threads : 0;
  sorted_run<Keys, Length> own;
  own.fill(count, [&](std::uint32_t i) { return Keys::encode(first[(i + turn) % Length]); });
  own.sort(keys, count);
  own.for_each(count, [&](std::uint32_t i, const auto& item) { first[i] = Keys::decode(item); });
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
    for (std::uint16_t number = 0; number < count; ++number) first[number] = {row, number};
  }

  __device__ std::uint32_t size() const { return of_several + single; }
  __device__ row_run operator[](std::uint32_t n) const {
    return runs[n < of_several ? n : Sizes::runs - 1 - (n - of_several)];
  }
};

/// Sorts the rows that end at `ends` in `values`, but for those that it hands to too_long(row).
/// It ends with a barrier.
template <class Sizes, class T, class Keys, class TooLong>
__device__ void sort_staged(T* values, const row_end* ends, std::uint32_t rows,
                            run_list<Sizes>& listed, const Keys& keys, const TooLong& too_long) {
  constexpr std::uint32_t run_length = Keys::run_length;
  const auto begin_of = [&](std::uint32_t row) { return row == 0 ? 0U : ends[row - 1]; };
#pragma unroll 1
  for (std::uint32_t row = threadIdx.x; row < round_up(rows, warp_threads); row += Sizes::threads) {
    const std::uint32_t begin = row < rows ? begin_of(row) : 0;
    std::uint32_t count = row < rows ? ends[row] - begin : 0;
    if (count > Sizes::tiny) {
      count > Sizes::longest ? too_long(row) : listed.add(row, divide_up(count, run_length));
      count = 0;
    }
    sort_alone<Sizes::tiny>(values + begin, count > 1 ? count : 0, keys);
  }
  __syncthreads();

  // Each round takes as many whole rows as there are threads for.
#pragma unroll 1
  for (std::uint32_t done = 0; done < listed.size();) {
    const bool has_run = done + threadIdx.x < listed.size();
    const row_run run = has_run ? listed[done + threadIdx.x] : row_run{};
    std::uint32_t count = has_run ? ends[run.row] - begin_of(run.row) : 0;
    if ((threadIdx.x - run.number) * run_length + count > Sizes::longest) count = 0;
    T* first = values + begin_of(run.row) + run.number * run_length;
    const std::uint32_t own_count = count == 0 ? 0 : count - run.number * run_length;

    sorted_run<Keys> own;
    if (count > 0) own.fill(own_count, [&](std::uint32_t i) { return Keys::encode(first[i]); });
    sort_together(own, keys, run.number, count);
    if (count > 0) {
      own.for_each(own_count,
                   [&](std::uint32_t i, const auto& item) { first[i] = Keys::decode(item); });
    }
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

  sort_staged<Sizes>(values, ends, own.rows(), listed, keys, [&](std::uint32_t row) {
    lists.add(as_strided(view[std::size_t{from.row} + row]), from.element + own.begin_of(row));
  });

  if (always_packed<View> || neighbours != nullptr) {
    // Each warp's stores then start at a whole cache line.
    const auto lead = static_cast<std::uint32_t>(address_of(neighbours) % 128 / sizeof(T));
#pragma unroll 4
    for (std::uint32_t k = threadIdx.x; k < lead + own.elements(); k += Sizes::threads) {
      if (k >= lead) neighbours[k - lead] = values[k - lead];
    }
  } else {
    for_each_place(own, [&](std::uint32_t k, const auto& element) { *element = values[k]; });
  }
}

template <class View, class Keys>
void run_sort(const planned<View, device>& data, const Keys& keys, const launch& how) {
  using T = value_of<View>;
  using Sizes = sort_tile_sizes<T, Keys>;
  using Row = typename long_row_type<row_of<View>>::type;
  const plan& known = data.plan;
  const auto by_tiles = [&] {
    if (known.shape.longest < 2) return;
    const long_row_sort<T, Keys, Row> long_rows(
        known.shape, lesser(Sizes::longest, Sizes::overhang), how.stream);
    const bool merges = known.shape.longest > Keys::run_length;
    launch_sharing("sort_by_tile", sort_by_tile<View, Keys, Row>, known.tiles.count, Sizes::threads,
                   merges ? merge_bytes<Keys>(Sizes::threads) : 0, how.stream, data, known.tiles,
                   known.packed && known.one_allocation, long_rows.lists(), keys);
    long_rows.finish(keys);
  };
  dispatch(profile_of(data, /*writes=*/true), {schedule::balanced}, [](mapping) {}, by_tiles);
}

}  // namespace layouts::detail
