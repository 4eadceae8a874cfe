// What the choice of a schedule knows about a GPU.
#pragma once

#include <cstddef>

namespace layouts::detail {

/// The defaults are an H100's, and stand in for host memory, which has no schedules.
struct gpu_properties {
  int architecture = 90;  // as in sm_90
  int multiprocessors = 132;
  double cycles_per_us = 1980;
  double bytes_per_us = 3.352e6;  // the memory's peak, from its clock and the width of its bus
  std::size_t cache_bytes = std::size_t{50} << 20;  // L2
};

}  // namespace layouts::detail
