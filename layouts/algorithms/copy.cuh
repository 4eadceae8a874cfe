// Copying elements between any two views whose rows have the same lengths.
#pragma once

#include <bit>

#include "layouts/device/slice_transpose.cuh"
#include "layouts/device/tile_index.cuh"
#include "layouts/schedule/dispatch.cuh"

namespace layouts::detail {

/// The k-th element of a tile, which is at `place`.
template <class View, class Place>
__device__ auto element_in(const tile<View>& own, std::uint32_t k, const Place& place) {
  if constexpr (always_flat<View>) {
    return &own.packed_elements()[k];
  } else {
    return &own.view()[place.row][place.index];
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
  using Indexed = std::conditional_t<always_flat<To>, To, From>;
  const tile<Indexed>& indexed = either<always_flat<To>>(target, source);
  __shared__ tile_index<Indexed> index;
  if constexpr (!always_flat<From> || !always_flat<To>) index.build(indexed);

  const auto share = indexed.own_share();
#pragma unroll 1
  for (std::uint32_t first = share.first; first < share.last;
       first += copies_in_flight<T> * warp_threads) {
    uninitialized<decltype(element_in(target, 0, index.of(indexed, 0))), copies_in_flight<T>>
        places;
    uninitialized<T, copies_in_flight<T>> values;
#pragma unroll
    for (unsigned u = 0; u < copies_in_flight<T>; ++u) {
      // Steps past the end repeat the first, since a branch would make the loads wait in turn.
      const std::uint32_t k =
          first + u * warp_threads < share.last ? first + u * warp_threads : first;
      const auto place = index.of(indexed, k);
      values[u] = *element_in(source, k, place);
      places[u] = element_in(target, k, place);
    }
#pragma unroll
    for (unsigned u = 0; u < copies_in_flight<T>; ++u) {
      if (first + u * warp_threads < share.last) *places[u] = values[u];
    }
  }
}

template <class From, class To>
__device__ void copy_row_part(const From& source, const To& target, unsigned part, unsigned parts) {
  using T = element_of<To>;
  constexpr unsigned in_flight = copies_in_flight<T>;
  for (std::uint32_t first = part * in_flight; first < source.size(); first += parts * in_flight) {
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

/// A lane for each row of whichever view is interleaved, and map.parts warps for each slice.
template <class From, class To>
__global__ void __launch_bounds__(group_threads) copy_by_slice(From from, To to, mapping map) {
  using T = value_of<To>;
  const group_member me(map);
  const std::size_t n = lesser(me.item, from.rows() - 1);
  constexpr bool target_leads = sorts_rows<To> || !interleaved<row_of<From>>;
  const std::size_t row = target_leads ? row_for(to, n) : row_for(from, n);
  auto source = target_leads ? from[row] : stored_at(from, n);
  auto target = target_leads ? stored_at(to, n) : to[row];

  if constexpr (slice_transpose<T>::pays && ((contiguous<row_of<From>> && strided<row_of<To>>) ||
                                             (strided<row_of<From>> && contiguous<row_of<To>>))) {
    __shared__ uninitialized<slice_transpose<T>, group_threads / warp_threads> transposes;
    if (me.item != n) source.length = target.length = 0;
    transposes[threadIdx.x / warp_threads].move(source, target, me.part, map.parts);
  } else if (me.item == n) {
    copy_row_part(source, target, me.part, map.parts);
  }
}

template <class From, class To>
void run_copy(const planned<From, device>& from, const planned<To, device>& to, const launch& how) {
  constexpr bool by_slice = interleaved<row_of<From>> || interleaved<row_of<To>>;
  work_profile work = profile_of(to, /*writes=*/true);
  work.interleaved = by_slice;
  work.packed = false;
  const auto by_groups = [&]([[maybe_unused]] mapping map) {
    if constexpr (by_slice) {
      // A warp takes 32 columns at a time, so more warps than that would have none.
      const auto for_mean = static_cast<unsigned>(
          std::bit_floor(work.shape.elements / greater<std::size_t>(work.shape.rows, 1) / 32));
      const mapping slices{
          1, lesser(lesser(greater(map.threads(), for_mean), group_threads / warp_threads),
                    1U << log2_up(work.shape.longest / 32))};
      launch_kernel("copy_by_slice", copy_by_slice<From, To>, slices.blocks(to.rows()),
                    group_threads, how.stream, from, to, slices);
    }
  };
  const auto by_tiles = [&] {
    launch_kernel("copy_by_tile", copy_by_tile<From, To>, to.plan.tiles.count, tile_threads,
                  how.stream, from, to, from.plan.tiles, to.plan.tiles);
  };
  dispatch(work, {by_slice ? schedule::automatic : schedule::balanced}, by_groups, by_tiles);
}

}  // namespace layouts::detail
