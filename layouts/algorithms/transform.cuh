// Replacing each element with a function of it.
#pragma once

#include "layouts/device/packets.cuh"
#include "layouts/device/tile.cuh"
#include "layouts/schedule/dispatch.cuh"

namespace layouts::detail {

/// A block's elements when rows do not matter: two packets for each thread.
template <class T>
inline constexpr std::uint32_t stream_share = 2 * tile_threads * packets<contiguous_row<T>>::size;

/// Packed values need no rows at all. The first block starts `lead` elements before them, so that
/// the others start at whole cache lines.
template <class T, class Transform>
__global__ void __launch_bounds__(tile_threads)
    transform_packed(T* values, std::size_t count, std::uint32_t lead, Transform transform) {
  const std::size_t first = blockIdx.x == 0 ? 0 : std::size_t{blockIdx.x} * stream_share<T> - lead;
  const std::uint32_t share = stream_share<T> - (blockIdx.x == 0 ? lead : 0);
  const auto length = static_cast<std::uint32_t>(lesser<std::size_t>(count - first, share));
  transform_together(contiguous_row<T>{values + first, length}, threadIdx.x, tile_threads,
                     transform);
}

template <class View, class Transform>
__global__ void __launch_bounds__(tile_threads)
    transform_by_tile(View view, tile_table tiles, Transform transform) {
  using T = typename View::value_type;
  __shared__ row_end ends[tile<View>::most_rows];
  tile<View> own(view, tiles);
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

template <class View, class Transform>
__global__ void __launch_bounds__(group_threads)
    transform_by_group(View view, mapping map, Transform transform) {
  const group_member me(map);
  if (me.item >= view.rows()) return;
  transform_together(stored_at(view, me.item), me.part * map.lanes + me.lane, map.threads(),
                     transform);
}

template <class View, class Transform>
void run_transform(const planned<View, device>& data, const Transform& transform,
                   const launch& how) {
  using T = typename View::value_type;
  const auto by_groups = [&](mapping map) {
    launch_kernel("transform_by_group", transform_by_group<View, Transform>,
                  map.blocks(data.rows()), group_threads, how.stream, data, map, transform);
  };
  const auto by_tiles = [&] {
    if constexpr (packable_view<View>) {
      if (data.packed()) {
        T* first = data.values + data.plan.tiles.origin;
        const std::size_t count = data.plan.shape.elements;
        const auto lead = static_cast<std::uint32_t>(
            vectorisable<T> && count > 0 ? address_of(first) % 128 / sizeof(T) : 0);
        return launch_kernel("transform_packed", transform_packed<T, Transform>,
                             divide_up(count + lead, stream_share<T>), tile_threads, how.stream,
                             first, count, lead, transform);
      }
    }
    if constexpr (!always_packed<View>) {
      launch_kernel("transform_by_tile", transform_by_tile<View, Transform>, data.plan.tiles.count,
                    tile_threads, how.stream, data, data.plan.tiles, transform);
    }
  };
  dispatch(profile_of(data, /*writes=*/true), how, by_groups, by_tiles);
}

}  // namespace layouts::detail
