// Joining the pieces of a row that several tiles share. A tile publishes its piece and leaves; the
// tile in which the row ends collects them. As in a single-pass scan, a block only ever waits for
// blocks with lower numbers, which the GPU has started before it.
#pragma once

#include "layouts/device/warp.cuh"

namespace layouts::detail {

/// Each 32 bits of a piece travel in one 64-bit word with the launch's ticket, so no fence is
/// needed, and nothing that is left from another launch can pass for a piece.
struct carry_table {
  volatile std::uint64_t* words = nullptr;  // null if no row is long enough to split
  std::uint32_t ticket = 0;
};

template <class Acc>
inline constexpr std::size_t words_in = divide_up(sizeof(Acc), sizeof(std::uint32_t));

template <class Acc>
__device__ void publish(const carry_table& carries, std::size_t tile, const Acc& piece) {
  std::uint32_t words[words_in<Acc>] = {};
  memcpy(words, &piece, sizeof(Acc));
#pragma unroll
  for (std::size_t i = 0; i < words_in<Acc>; ++i) {
    carries.words[tile * words_in<Acc> + i] = std::uint64_t{carries.ticket} << 32 | words[i];
  }
}

template <class Acc>
__device__ void take(const carry_table& carries, std::size_t tile, Acc& piece) {
  std::uint32_t words[words_in<Acc>];
#pragma unroll
  for (std::size_t i = 0; i < words_in<Acc>; ++i) {
    std::uint64_t word = 0;
    while (word >> 32 != carries.ticket) word = carries.words[tile * words_in<Acc> + i];
    words[i] = static_cast<std::uint32_t>(word);
  }
  memcpy(static_cast<void*>(&piece), words, sizeof(Acc));
}

/// A warp calls it for a row that began in `first_tile`, with this tile's piece in lane 0. `result`
/// is null if the row goes on. Every 32nd piece takes in the 31 before it, every 1,024th the 31
/// such sums before it, and so on, so a row of any length needs only a few rounds.
template <class Acc, class Op>
__device__ void join_pieces(const carry_table& carries, std::size_t first_tile, Acc total,
                            Acc* result, const Op& op) {
  const auto position = static_cast<std::uint32_t>(blockIdx.x - first_tile);
#pragma unroll 1
  for (unsigned shift = 0; position >> shift > 0; shift += 5) {
    const unsigned before = (position >> shift) % warp_threads;
    if (result == nullptr && before != warp_threads - 1) break;
    const std::size_t group = first_tile + (((position >> shift) - before) << shift);
    uninitialized<Acc> earlier;
    if (threadIdx.x < before) take(carries, group + ((threadIdx.x + 1) << shift) - 1, earlier[0]);
    reduce_lanes(earlier[0], before, threadIdx.x, before, op);
    if (threadIdx.x == 0 && before > 0) total = op(earlier[0], total);
  }
  if (threadIdx.x != 0) return;
  if (result == nullptr) return publish(carries, blockIdx.x, total);
  *result = total;
}

}  // namespace layouts::detail
