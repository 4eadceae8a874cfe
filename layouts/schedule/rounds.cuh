// How many matrices a block takes into shared memory, and in how many rounds.
#pragma once

#include <bit>

#include "layouts/device/matrix_rounds.cuh"
#include "layouts/memory/spaces.hpp"

namespace layouts::detail {

/// Smaller rounds let more blocks overlap their loads and their work. More of them in a block leave
/// less of the last one empty, but make the kernel's end more uneven.
struct round_tuning {
  std::size_t bytes;   // of a round
  std::size_t halves;  // of a round in each block, where sizes are mixed
};

/// For `count` matrices, or sets of them, with `total` elements in all and `largest` at most. The
/// capacity is 0 if shared memory is too small for the usual one.
template <unsigned Threads, class T>
round_plan plan_rounds(std::size_t count, std::size_t total, std::size_t largest,
                       std::size_t batches, bool equal, round_tuning wanted) {
  constexpr std::size_t tables_bytes = 8 << 10;
  constexpr std::size_t two_blocks_fit = 100 << 10;
  const auto offered =
      static_cast<std::size_t>(device::attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin));
  const std::size_t most = lesser(offered - tables_bytes, two_blocks_fit) / sizeof(T);
  const auto mean = greater<std::size_t>(divide_up(total, count), 1);
  if (mean > most) return {};

  // A few outsize matrices must not take the room of other blocks.
  std::size_t capacity = lesser(greater(wanted.bytes / sizeof(T), lesser(largest, 4 * mean)), most);
  std::size_t per_block = capacity / mean;
  if (equal) {
    capacity = per_block * mean;
  } else {
    per_block =
        lesser<std::size_t>(greater<std::size_t>(per_block * wanted.halves / 2, 1), Threads);
    capacity = lesser(capacity, greater<std::size_t>(per_block * largest, 1));
  }
  const std::size_t each = mean / batches;
  const std::size_t lanes = greater(each / 4, lesser<std::size_t>(each, 8));
  return {static_cast<std::uint32_t>(per_block), static_cast<std::uint32_t>(capacity),
          log2_up(std::bit_floor(lesser<std::size_t>(greater<std::size_t>(lanes, 1), Threads)))};
}

}  // namespace layouts::detail
