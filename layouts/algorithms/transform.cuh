// Replacing each element with a function of it.
#pragma once

#include "layouts/device/packets.cuh"
#include "layouts/device/records.cuh"
#include "layouts/device/tile.cuh"
#include "layouts/schedule/dispatch.cuh"

namespace layouts::detail {

template <class Pointer>
inline constexpr bool is_staged = std::is_pointer_v<Pointer> && staged_record<element_of<Pointer>>;

/// Structs take more registers, and small blocks keep as many bytes in flight with fewer.
template <class Pointer>
inline constexpr unsigned stream_threads = is_staged<Pointer> ? tile_threads / 2 : tile_threads;

/// A block's elements when rows do not matter.
template <class Pointer>
LAYOUTS_HD consteval std::uint32_t stream_share() {
  using cut = packets<decltype(row_from(some<Pointer>(), 0))>;
  using T = typename cut::T;
  if constexpr (is_staged<Pointer>) return staged_records<T>;
  return tile_threads * (cut::wide ? 2 * cut::size : lesser(cut::in_flight, 4));
}

/// How many elements the first block has fewer, so that the others start at whole cache lines or
/// else at whole packets.
template <class Pointer>
std::uint32_t stream_lead(const Pointer& first) {
  if constexpr (std::is_pointer_v<Pointer>) {
    for (const std::size_t bytes : {std::size_t{128}, packet_bytes}) {
      for (std::uint32_t lead = 0; lead < lesser<std::size_t>(bytes, stream_share<Pointer>());
           ++lead) {
        if ((address_of(first) - lead * sizeof(*first)) % bytes == 0) return lead;
      }
    }
  }
  return 0;
}

/// Packed values need no rows at all. The first block starts `lead` elements before them.
template <class Pointer, class Transform>
__global__ void __launch_bounds__(stream_threads<Pointer>)
    transform_packed(Pointer values, std::size_t count, std::uint32_t lead, Transform transform) {
  constexpr std::uint32_t whole = stream_share<Pointer>();
  const std::size_t first = blockIdx.x == 0 ? 0 : std::size_t{blockIdx.x} * whole - lead;
  const std::uint32_t share = whole - (blockIdx.x == 0 ? lead : 0);
  const auto length = static_cast<std::uint32_t>(lesser<std::size_t>(count - first, share));
  if constexpr (is_staged<Pointer>) {
    if (length == whole && address_of(values + first) % packet_bytes == 0)
      return transform_records<stream_threads<Pointer>>(values + first, transform);
  }
  transform_together(row_from(values + first, length), threadIdx.x, stream_threads<Pointer>,
                     transform);
}

template <class View, class Transform>
__global__ void __launch_bounds__(tile_threads)
    transform_by_tile(View view, tile_table tiles, Transform transform) {
  using T = typename View::value_type;
  __shared__ row_end ends[tile<View>::most_rows];
  tile<View> own(view, tiles);
  [[maybe_unused]] T* neighbours = own.sum_lengths(ends);
  if constexpr (contiguous<row_of<View>>) {
    if (neighbours != nullptr) {
      return transform_together(contiguous_row<T>{neighbours, own.elements()}, threadIdx.x,
                                tile_threads, transform);
    }
  }
  own.for_each_loaded([&](std::uint32_t /*k*/, const auto& found, const T& value) {
    replace(found.element, value, transform);
  });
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
  const auto by_groups = [&](mapping map) {
    launch_kernel("transform_by_group", transform_by_group<View, Transform>,
                  map.blocks(data.rows()), group_threads, how.stream, data, map, transform);
  };
  const auto by_tiles = [&] {
    if constexpr (flat_view<View>) {
      if (data.packed()) {
        const auto first = data.values + data.plan.tiles.origin;
        using pointer = std::remove_const_t<decltype(first)>;
        const std::size_t count = data.plan.shape.elements;
        const std::uint32_t lead = count > 0 ? stream_lead(first) : 0;
        return launch_kernel("transform_packed", transform_packed<pointer, Transform>,
                             divide_up(count + lead, stream_share<pointer>()),
                             stream_threads<pointer>, how.stream, first, count, lead, transform);
      }
    }
    if constexpr (!always_flat<View>) {
      launch_kernel("transform_by_tile", transform_by_tile<View, Transform>, data.plan.tiles.count,
                    tile_threads, how.stream, data, data.plan.tiles, transform);
    }
  };
  dispatch(profile_of(data, /*writes=*/true), how, by_groups, by_tiles);
}

}  // namespace layouts::detail
