// Copying elements between any two views whose rows have the same lengths.
#pragma once

#include "layouts/device/tile_index.cuh"
#include "layouts/schedule/dispatch.cuh"

namespace layouts::detail {

/// The k-th element of a tile, which is at `place`.
template <class View, class Place>
__device__ auto& element_in(const tile<View>& own, std::uint32_t k, const Place& place) {
  if constexpr (always_packed<View>) {
    return own.packed_elements()[k];
  } else {
    return own.view()[place.row][place.index];
  }
}

/// About 32 bytes for each thread, in a power of two of elements.
template <class T>
inline constexpr unsigned copies_in_flight = lesser(1U << log2_up(32 / sizeof(T)), 8);

template <bool First, class A, class B>
__device__ const auto& either(const A& a, const B& b) {
  if constexpr (First) {
    return a;
  } else {
    return b;
  }
}

/// Equal lengths have equal tiles.
template <class From, class To>
__global__ void __launch_bounds__(tile_threads)
    copy_by_tile(From from, To to, tile_table from_tiles, tile_table to_tiles) {
  using T = value_of<To>;
  const tile<From> source(from, from_tiles);
  const tile<To> target(to, to_tiles);
  // Offsets give the rows' ends without a sum.
  using Indexed = std::conditional_t<always_packed<To>, To, From>;
  const tile<Indexed>& indexed = either<always_packed<To>>(target, source);
  __shared__ tile_index<Indexed> index;
  if constexpr (!always_packed<From> || !always_packed<To>) index.build(indexed);

  const auto share = indexed.own_share();
#pragma unroll 1
  for (std::uint32_t first = share.first; first < share.last;
       first += copies_in_flight<T> * warp_threads) {
    T* places[copies_in_flight<T>];
    uninitialized<T, copies_in_flight<T>> values;
#pragma unroll
    for (unsigned u = 0; u < copies_in_flight<T>; ++u) {
      // Steps past the end repeat the first, since a branch would make the loads wait in turn.
      const std::uint32_t k =
          first + u * warp_threads < share.last ? first + u * warp_threads : first;
      const auto place = index.of(indexed, k);
      values[u] = element_in(source, k, place);
      places[u] = &element_in(target, k, place);
    }
#pragma unroll
    for (unsigned u = 0; u < copies_in_flight<T>; ++u) {
      if (first + u * warp_threads < share.last) *places[u] = values[u];
    }
  }
}

/// A warp's way between a slice of interleaved rows, of which each lane has one, and the same rows
/// with contiguous elements. Both sides are coalesced, by a transpose in shared memory.
template <class T>
class slice_transpose {
 public:
  static constexpr bool pays = sizeof(T) <= 16;
  static constexpr std::uint32_t most_columns =
      1U << log2_up(lesser<std::size_t>(128 / sizeof(T), 32) / 2 + 1);

  /// Moves the columns from `first` on. `columns` is a power of two.
  template <class From, class To>
  __device__ void move(const From& from, const To& to, std::uint32_t first, std::uint32_t columns) {
    pass</*Reading=*/true>(from, first, columns);
    __syncwarp();
    pass</*Reading=*/false>(to, first, columns);
    __syncwarp();
  }

 private:
  static constexpr unsigned in_flight = copies_in_flight<T>;

  template <bool Reading, class Row>
  __device__ void pass(const Row& own, std::uint32_t first, std::uint32_t columns) {
    const unsigned lane = threadIdx.x % warp_threads;
    const unsigned column_bits = __ffs(columns) - 1;
    const std::uint32_t left = own.size() - lesser(first, own.size());
#pragma unroll 1
    for (std::uint32_t step = 0; step < columns; step += in_flight) {
      uninitialized<T, in_flight> values;
      T* cells[in_flight];
#pragma unroll
      for (unsigned u = 0; u < in_flight; ++u) {
        unsigned row = lane;
        unsigned column = step + u;
        auto* element = &own[std::size_t{first} + (strided<Row> ? column : 0)];
        std::uint32_t length = left;
        if constexpr (!strided<Row>) {
          row = (column * warp_threads + lane) >> column_bits;
          column = lane & (columns - 1);
          element = shuffle(element, row) + column;
          length = shuffle(left, row);
        }
        cells[u] = column < length ? &cells_[row * (most_columns + 1) + column] : nullptr;
        if constexpr (Reading) {
          if (cells[u] != nullptr) values[u] = *element;
        } else {
          if (cells[u] != nullptr) *element = *cells[u];
        }
      }
#pragma unroll
      for (unsigned u = 0; u < in_flight; ++u) {
        if (Reading && cells[u] != nullptr) *cells[u] = values[u];
      }
    }
  }

  // The odd width spreads a column over the banks.
  uninitialized<T, warp_threads*(most_columns + 1)> cells_;
};

/// A lane for each row of whichever view is interleaved, and map.parts warps for each slice.
template <class From, class To>
__global__ void __launch_bounds__(group_threads) copy_by_slice(From from, To to, mapping map) {
  using T = value_of<To>;
  const group_member me(map);
  const std::size_t n = lesser(me.item, from.rows() - 1);
  constexpr bool target_leads = sorts_rows<To> || !strided<row_of<From>>;
  const std::size_t row = target_leads ? row_for(to, n) : row_for(from, n);
  auto source = target_leads ? from[row] : stored_at(from, n);
  auto target = target_leads ? stored_at(to, n) : to[row];

  if constexpr (slice_transpose<T>::pays && (contiguous<row_of<From>> || contiguous<row_of<To>>)) {
    __shared__ uninitialized<slice_transpose<T>, group_threads / warp_threads> transposes;
    if (me.item != n) source.length = target.length = 0;
    const std::uint32_t longest = warp_max(source.length);
    std::uint32_t columns = slice_transpose<T>::most_columns;
    while (columns / 2 >= greater(longest, copies_in_flight<T>)) columns /= 2;
    for (std::uint32_t first = me.part * columns; first < longest; first += map.parts * columns)
      transposes[threadIdx.x / warp_threads].move(source, target, first, columns);
  } else if (me.item == n) {
    constexpr unsigned in_flight = copies_in_flight<T>;
    for (std::uint32_t first = me.part * in_flight; first < source.size();
         first += map.parts * in_flight) {
      uninitialized<T, in_flight> values;
#pragma unroll
      for (unsigned u = 0; u < in_flight; ++u) {
        if (first + u < source.size()) values[u] = source[first + u];
      }
#pragma unroll
      for (unsigned u = 0; u < in_flight; ++u) {
        if (first + u < source.size()) target[first + u] = values[u];
      }
    }
  }
}

template <class From, class To>
void run_copy(const planned<From, device>& from, const planned<To, device>& to, const launch& how) {
  constexpr bool interleaved = strided<row_of<From>> || strided<row_of<To>>;
  work_profile work = profile_of(to, /*writes=*/true);
  work.interleaved = interleaved;
  work.packed = false;
  const auto by_groups = [&]([[maybe_unused]] mapping map) {
    if constexpr (interleaved) {
      // A warp takes 32 columns at a time, so more warps than that would have none.
      const mapping slices{1, lesser(lesser(map.threads(), group_threads / warp_threads),
                                     1U << log2_up(work.shape.longest / 32))};
      launch_kernel("copy_by_slice", copy_by_slice<From, To>, slices.blocks(to.rows()),
                    group_threads, how.stream, from, to, slices);
    }
  };
  const auto by_tiles = [&] {
    launch_kernel("copy_by_tile", copy_by_tile<From, To>, to.plan.tiles.count, tile_threads,
                  how.stream, from, to, from.plan.tiles, to.plan.tiles);
  };
  dispatch(work, {interleaved ? schedule::automatic : schedule::balanced}, by_groups, by_tiles);
}

}  // namespace layouts::detail
