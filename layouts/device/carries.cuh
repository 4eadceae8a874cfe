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
  for (bool arrived = false; !arrived;) {
    arrived = true;
#pragma unroll
    for (std::size_t i = 0; i < words_in<Acc>; ++i) {
      const std::uint64_t word = carries.words[tile * words_in<Acc> + i];
      arrived &= word >> 32 == carries.ticket;
      words[i] = static_cast<std::uint32_t>(word);
    }
  }
  memcpy(static_cast<void*>(&piece), words, sizeof(Acc));
}

/// A warp leaves in lane 0 the reduction of the sums of 2^shift pieces that come before this tile's
/// among their 32. There must be some.
template <class Acc, class Op>
__device__ Acc take_level(const carry_table& carries, std::size_t first_tile, unsigned shift,
                          const Op& op) {
  const auto position = static_cast<std::uint32_t>(blockIdx.x - first_tile) >> shift;
  const unsigned before = position % warp_threads;
  const std::size_t group = first_tile + ((position - before) << shift);
  uninitialized<Acc> earlier;
  if (threadIdx.x < before) take(carries, group + ((threadIdx.x + 1) << shift) - 1, earlier[0]);
  reduce_lanes(earlier[0], before, threadIdx.x, before, op);
  return earlier[0];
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
    if (before == 0) continue;
    const Acc earlier = take_level<Acc>(carries, first_tile, shift, op);
    if (threadIdx.x == 0) total = op(earlier, total);
  }
  if (threadIdx.x != 0) return;
  if (result == nullptr) return publish(carries, blockIdx.x, total);
  *result = total;
}

/// The same for a scan, in which every tile needs what came before it: `earlier` gets that in lane
/// 0. Which pieces are taken depends only on the tile's number and never on timing, unlike in a
/// decoupled look-back, so floats repeat bit for bit.
template <class Acc, class Op>
__device__ void look_back(const carry_table& carries, std::size_t first_tile, const Acc& piece,
                          bool goes_on, Acc& earlier, const Op& op) {
  const auto position = static_cast<std::uint32_t>(blockIdx.x - first_tile);
  bool any = false;
  bool owes = goes_on && threadIdx.x == 0;
#pragma unroll 1
  for (unsigned shift = 0;; shift += 5) {
    const unsigned before = (position >> shift) % warp_threads;
    if (owes && before != warp_threads - 1) {
      publish<Acc>(carries, blockIdx.x, any ? static_cast<Acc>(op(earlier, piece)) : piece);
      owes = false;
    }
    if (position >> shift == 0) return;
    if (before == 0) continue;
    const Acc level = take_level<Acc>(carries, first_tile, shift, op);
    if (threadIdx.x == 0) earlier = any ? static_cast<Acc>(op(level, earlier)) : level;
    any = true;
  }
}

}  // namespace layouts::detail
