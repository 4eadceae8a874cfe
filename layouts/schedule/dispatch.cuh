// The kernel interface on the device: picks the schedule and launches its kernel.
#pragma once

#include "layouts/algorithms/reduce.cuh"
#include "layouts/algorithms/visit.cuh"

namespace layouts::detail {

template <class Visit>
void run_indices(device /*space*/, std::size_t count, std::size_t /*bytes*/, const Visit& visit,
                 const launch& how) {
  launch_kernel("visit_indices", visit_indices<Visit>, divide_up(count, group_threads),
                group_threads, how.stream, count, visit);
}

template <class View, class Transform>
void run_transform(const planned<View, device>& data, const Transform& transform,
                   const launch& how) {
  using T = typename View::value_type;
  const work_profile work = profile_of(data, /*writes=*/true);
  const schedule kind = resolve(how.schedule, work);
  if (kind != schedule::balanced) {
    const mapping map = mapping_for(kind, work);
    return launch_kernel("transform_by_group", transform_by_group<View, Transform>,
                         map.blocks(data.rows()), group_threads, how.stream, data, map, transform);
  }
  if constexpr (packable_view<View>) {
    if (data.packed()) {
      return launch_kernel("transform_packed", transform_packed<T, Transform>,
                           divide_up(work.shape.elements, stream_share<T>), tile_threads,
                           how.stream, data.values, work.shape.elements, transform);
    }
  }
  launch_kernel("transform_by_tile", transform_by_tile<View, Transform>, data.plan.tiles.count,
                tile_threads, how.stream, data, data.plan.tiles.starts, transform);
}

template <class View, class Visit>
void run_visit(const planned<View, device>& data, const Visit& visit, const launch& how) {
  const work_profile work = profile_of(data, /*writes=*/true);
  const schedule kind = resolve(how.schedule, work);
  if (kind == schedule::balanced) {
    return launch_kernel("visit_by_tile", visit_by_tile<View, Visit>, data.plan.tiles.count,
                         tile_threads, how.stream, data, data.plan.tiles.starts, visit);
  }
  const mapping map = mapping_for(kind, work);
  launch_kernel("visit_by_group", visit_by_group<View, Visit>, map.blocks(data.rows()),
                group_threads, how.stream, data, map, visit);
}

template <class View, class Acc, class Op, class Transform>
void run_reduce(const planned<View, device>& data, Acc* out, const Acc& init, const Op& op,
                const Transform& transform, const launch& how) {
  constexpr bool fits_tiles = can_reduce_tiles<typename View::value_type, Acc>;
  work_profile work = profile_of(data, /*writes=*/false);
  work.can_balance = work.can_balance && fits_tiles;
  const schedule kind = resolve(how.schedule, work);
  if constexpr (fits_tiles) {
    if (kind == schedule::balanced) {
      return reduce_in_tiles<View>(data, data.plan, out, init, op, transform, how.stream);
    }
  }
  reduce_in_groups(row_reduction<View, Acc, Transform>{data, out, transform},
                   mapping_for(kind, work), init, op, how.stream);
}

}  // namespace layouts::detail
