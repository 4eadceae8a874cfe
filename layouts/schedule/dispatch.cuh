// The one dispatcher: every algorithm on the device is a kernel over groups of threads, a kernel
// over tiles, and a call to this.
#pragma once

#include "layouts/memory/cuda.cuh"
#include "layouts/schedule/choose.hpp"

namespace layouts::detail {

#ifdef LAYOUTS_TUNING
/// With this, the program that measures an architecture runs each candidate in turn.
inline const candidate* on_trial = nullptr;
#endif

/// Calls by_groups(mapping) or by_tiles(), with the data's device as the current one.
template <class ByGroups, class ByTiles>
void dispatch(const work_profile& work, const launch& how, const ByGroups& by_groups,
              const ByTiles& by_tiles) {
#ifdef LAYOUTS_TUNING
  const candidate chosen = on_trial != nullptr ? *on_trial : choose(how.schedule, work);
#else
  const candidate chosen = choose(how.schedule, work);
#endif
  const device_guard own(work.device);
  chosen.kind == schedule::balanced ? by_tiles() : by_groups(chosen.map);
}

}  // namespace layouts::detail
