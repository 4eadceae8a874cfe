// Visiting elements under the `balanced` schedule.
#pragma once

#include "layouts/device/packets.cuh"
#include "layouts/device/tile.cuh"

namespace layouts::detail {

/// A block's elements when rows do not matter: two packets for each thread.
template <class T>
inline constexpr std::uint32_t stream_share = 2 * tile_threads * packets<contiguous_row<T>>::size;

/// Packed values need no rows at all.
template <class T, class Transform>
__global__ void __launch_bounds__(tile_threads)
    transform_packed(T* values, std::size_t count, Transform transform) {
  const std::size_t first = std::size_t{blockIdx.x} * stream_share<T>;
  const auto length =
      static_cast<std::uint32_t>(lesser<std::size_t>(count - first, stream_share<T>));
  transform_together(contiguous_row<T>{values + first, length}, threadIdx.x, tile_threads,
                     transform);
}

template <class View, class Transform>
__global__ void __launch_bounds__(tile_threads)
    transform_by_tile(View view, const position* starts, Transform transform) {
  using T = typename View::value_type;
  __shared__ row_end ends[tile<View>::most_rows];
  tile<View> own(view, starts + blockIdx.x);
  T* neighbours = own.sum_lengths(ends);
  if constexpr (contiguous<row_of<View>>) {
    if (neighbours != nullptr) {
      return transform_together(contiguous_row<T>{neighbours, own.elements()}, threadIdx.x,
                                tile_threads, transform);
    }
  }
  // Each load is under way while the next element is looked for.
  constexpr unsigned in_flight = 4;
  const auto share = own.own_share();
#pragma unroll 1
  for (std::uint32_t k = share.first; k < share.last; k += in_flight * warp_threads) {
    T* places[in_flight];
    uninitialized<T, in_flight> values;
#pragma unroll
    for (unsigned u = 0; u < in_flight; ++u) {
      if (k + u * warp_threads >= share.last) break;
      places[u] = own.find(k + u * warp_threads).element;
      values[u] = *places[u];
    }
#pragma unroll
    for (unsigned u = 0; u < in_flight; ++u) {
      if (k + u * warp_threads < share.last) *places[u] = transform(values[u]);
    }
  }
}

template <class View, class Visit>
__global__ void __launch_bounds__(tile_threads)
    visit_by_tile(View view, const position* starts, Visit visit) {
  __shared__ row_end ends[tile<View>::most_rows];
  tile<View> own(view, starts + blockIdx.x);
  own.sum_lengths(ends);
  own.for_each_own([&](std::uint32_t /*k*/, const auto& found) {
    visit(*found.element, found.row, found.index);
  });
}

}  // namespace layouts::detail
