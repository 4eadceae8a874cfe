// Fixed groups of threads for each row: the schedules thread, subwarp, warp and block.
#pragma once

#include "layouts/core/portable.cuh"

namespace layouts::detail {

inline constexpr unsigned group_threads = 256;  // in a block

/// A row's threads: it is cut into `parts`, each in another warp and read by `lanes` neighbours.
struct mapping {
  unsigned lanes;
  unsigned parts;
  bool singly = false;  // a reduction reads one element at a time
  // Shifts are far cheaper than division.
  unsigned lane_bits = log2_up(lanes);
  unsigned part_bits = log2_up(parts);

  LAYOUTS_HD unsigned threads() const { return lanes * parts; }
  LAYOUTS_HD std::size_t blocks(std::size_t rows) const {
    return divide_up(rows, group_threads / threads());
  }
};

}  // namespace layouts::detail

#ifdef __CUDACC__

#include "layouts/device/warp.cuh"

namespace layouts::detail {

/// Where a thread stands in a mapping.
struct group_member {
  unsigned lane;
  unsigned part;
  std::size_t item;  // the n-th stored row is its own; n may be past the last

  __device__ explicit group_member(mapping map) {
    const unsigned warp = threadIdx.x / warp_threads;
    lane = threadIdx.x & (map.lanes - 1);
    part = warp & (map.parts - 1);
    const unsigned group =
        ((warp >> map.part_bits) * warp_threads + threadIdx.x % warp_threads) >> map.lane_bits;
    item = std::size_t{blockIdx.x} * (group_threads >> (map.lane_bits + map.part_bits)) + group;
  }
};

}  // namespace layouts::detail

#endif
