// Calling a function for each row on a group of threads.
#pragma once

#include "layouts/device/chunks.cuh"
#include "layouts/schedule/dispatch.cuh"

namespace layouts::detail {

/// For __launch_bounds__: the blocks of `threads` that make up `resident` threads on a
/// multiprocessor, or as many as it can hold.
LAYOUTS_HD constexpr unsigned blocks_for(unsigned resident, unsigned threads) {
#if __CUDA_ARCH__ == 750
  constexpr unsigned most = 1024;
#elif __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000 || __CUDA_ARCH__ == 1030
  constexpr unsigned most = 2048;
#else
  constexpr unsigned most = 1536;
#endif
  return greater(lesser(resident, most) / threads, 1);
}

template <class View, class Visit>
__global__ void __launch_bounds__(group_threads)
    visit_rows_by_group(View view, mapping map, Visit visit) {
  const group_member me(map);
  if (me.item >= view.rows()) return;
  visit(row_of<View>{stored_at(view, me.item)}, row_for(view, me.item), group(map.threads()));
}

template <class View, class Visit>
void visit_in_groups(const View& view, mapping map, const Visit& visit, stream_t stream) {
  launch_kernel("visit_rows_by_group", visit_rows_by_group<View, Visit>, map.blocks(view.rows()),
                group_threads, stream, view, map, visit);
}

/// `threads` is 0 where the schedule decides.
template <class View, class Visit>
void run_groups(const planned<View, device>& data, unsigned threads, const Visit& visit,
                const launch& how) {
  const auto by_groups = [&](mapping map) {
    if (threads > 0) map = {lesser(threads, warp_threads), divide_up(threads, warp_threads)};
    visit_in_groups<View>(data, map, visit, how.stream);
  };
  work_profile work = profile_of_writer(data, /*can_balance=*/false);
  work.by_element = true;
  dispatch(work, how, by_groups, /*by_tiles=*/[] {});
}

}  // namespace layouts::detail
