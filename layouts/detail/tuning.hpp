#pragma once
#include <cstddef>
namespace layouts::detail {
struct tuning_t {
  std::size_t slots = 8, ring_share = 16, largest_ring = 32 << 20, piece = 64 << 10, ahead = 16, gather = 8192,
              stream_from = 2048, direct_cold = 8 << 20, direct_warm = 256 << 10;
  int pack_mode = 1, unpack_mode = 1, prefetch_lines = 2, driver_works = 1, wide = 0;
};
inline tuning_t tuning;
}
