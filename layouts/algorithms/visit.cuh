// Calling a function for each element, each row or each index.
#pragma once

#include "layouts/device/tile_index.cuh"
#include "layouts/schedule/dispatch.cuh"

namespace layouts::detail {

template <class View, class Visit>
__global__ void __launch_bounds__(tile_threads)
    visit_by_tile(View view, tile_table tiles, Visit visit) {
  __shared__ tile_index<View> index;
  const tile<View> own(view, tiles);
  // The function makes its own loads, one after another, so they had better find the cache warm.
  const auto prefetch = [&](const auto* elements) {
    constexpr std::uint32_t access_bytes = 64;
    for (std::uint32_t at = threadIdx.x * access_bytes; at < own.elements() * sizeof(*elements);
         at += tile_threads * access_bytes)
      prefetch_on_device(reinterpret_cast<const std::byte*>(elements) + at);
  };
  bool prefetched = false;
  if constexpr (packable_view<View>) {
    prefetched = view.packed();
    if (prefetched) prefetch(own.packed_elements());
  }
  auto* neighbours = index.build(own);
  if (neighbours != nullptr && !prefetched) prefetch(neighbours);

  const auto share = own.own_share();
#pragma unroll 2
  for (std::uint32_t k = share.first; k < share.last; k += warp_threads) {
    const auto [row, i] = index.of(own, k);
    if constexpr (indirect<row_of<View>>) {
      const auto visit_here = [&, row = row, i = i](auto& element) { visit(element, row, i); };
      if constexpr (flat_view<View>) {
        if (view.packed()) {
          with_element(&own.packed_elements()[k], visit_here);
          continue;
        }
      }
      with_element(&view[row][i], visit_here);
    } else {
      visit(always_packed<View> || neighbours != nullptr ? neighbours[k] : view[row][i], row, i);
    }
  }
}

template <class View, class Visit>
__global__ void __launch_bounds__(group_threads)
    visit_by_group(View view, mapping map, Visit visit) {
  const group_member me(map);
  if (me.item >= view.rows()) return;
  const auto row = stored_at(view, me.item);
  const std::size_t number = row_for(view, me.item);
  const std::uint32_t own = me.part * map.lanes + me.lane;
  constexpr std::uint32_t steps_ahead = 8;
  const auto prefetch = [&](std::uint32_t i) {
    if (i < row.size()) prefetch_on_device(&row[i]);
  };
#pragma unroll
  for (std::uint32_t step = 1; step < steps_ahead; ++step) prefetch(own + step * map.threads());
  for (std::uint32_t i = own; i < row.size(); i += map.threads()) {
    prefetch(i + steps_ahead * map.threads());
    with_element(&row[i], [&](auto& element) { visit(element, number, i); });
  }
}

template <class View, class Visit>
void run_visit(const planned<View, device>& data, const Visit& visit, const launch& how) {
  const auto by_groups = [&](mapping map) {
    launch_kernel("visit_by_group", visit_by_group<View, Visit>, map.blocks(data.rows()),
                  group_threads, how.stream, data, map, visit);
  };
  const auto by_tiles = [&] {
    launch_kernel("visit_by_tile", visit_by_tile<View, Visit>, data.plan.tiles.count, tile_threads,
                  how.stream, data, data.plan.tiles, visit);
  };
  work_profile work = profile_of(data, /*writes=*/true);
  work.by_element = true;
  dispatch(work, how, by_groups, by_tiles);
}

template <class Visit>
__global__ void __launch_bounds__(group_threads) visit_indices(std::size_t count, Visit visit) {
  const std::size_t index = std::size_t{blockIdx.x} * group_threads + threadIdx.x;
  if (index < count) visit(index);
}

template <class Visit>
void run_indices(device /*space*/, std::size_t count, std::size_t /*bytes*/, const Visit& visit,
                 const launch& how) {
  launch_kernel("visit_indices", visit_indices<Visit>, divide_up(count, group_threads),
                group_threads, how.stream, count, visit);
}

template <class View, class Visit>
struct row_visitor {
  View data;
  Visit visit;

  __device__ void operator()(std::size_t n) const {
    visit(row_of<View>{stored_at(data, n)}, row_for(data, n));
  }
};

template <class View, class Visit>
void run_rows(const planned<View, device>& data, const Visit& visit, const launch& how) {
  const device_guard own(data.plan.device);
  run_indices(device{}, data.rows(), 0, row_visitor<View, Visit>{data, visit}, how);
}

}  // namespace layouts::detail
