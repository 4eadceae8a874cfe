// Reducing each row on the device.
#pragma once

#include "layouts/algorithms/reduce_by_group.cuh"
#include "layouts/algorithms/reduce_by_tile.cuh"
#include "layouts/schedule/dispatch.cuh"

namespace layouts::detail {

template <class View, class Acc, class Op, class Transform>
void run_reduce(const planned<View, device>& data, Acc* out, const Acc& init, const Op& op,
                const Transform& transform, const launch& how) {
  constexpr bool fits_tiles = can_reduce_tiles<typename View::value_type, Acc>;
  work_profile work = profile_of_reduction<Acc>(data);
  work.can_balance = work.can_balance && fits_tiles;
  const auto by_groups = [&](mapping map) {
    reduce_in_groups(row_reduction<View, Acc, Transform>{data, out, transform}, map, init, op,
                     how.stream);
  };
  const auto by_tiles = [&] {
    if constexpr (fits_tiles) reduce_in_tiles(data, out, init, op, transform, how.stream);
  };
  dispatch(work, how, by_groups, by_tiles);
}

}  // namespace layouts::detail
