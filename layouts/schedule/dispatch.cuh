// The one dispatcher: every algorithm on the device is a kernel over groups of threads, a kernel
// over tiles, and a call to this.
#pragma once

#include "layouts/memory/cuda.cuh"
#include "layouts/schedule/cost_model.hpp"

namespace layouts::detail {

/// Calls by_groups(mapping) or by_tiles(), with the data's device as the current one.
template <class ByGroups, class ByTiles>
void dispatch(const work_profile& work, const launch& how, const ByGroups& by_groups,
              const ByTiles& by_tiles) {
  const schedule kind = resolve(how.schedule, work);
  const device_guard own(work.device);
  kind == schedule::balanced ? by_tiles() : by_groups(mapping_for(kind, work));
}

}  // namespace layouts::detail
