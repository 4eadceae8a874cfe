// Filling shared memory with a function of each of a tile's elements. They pass through registers,
// so only the members that the function uses are loaded.
#pragma once

#include "layouts/device/packets.cuh"
#include "layouts/device/tile.cuh"

namespace layouts::detail {

/// For elements that are neighbours. Warps start at whole multiples of 32 slots, and steps outside
/// the row repeat an element of it, since a branch would make the loads wait in turn.
template <unsigned Threads, unsigned InFlight, class Row, class Entry, class Transform>
__device__ void write_terms(const Row& row, std::uint32_t lead, Entry* terms,
                            const Transform& transform) {
  const packets<Row> body(row);
  const auto count = static_cast<int>(row.size());
  const auto write_all = [&] {
#pragma unroll 1
    for (int first = static_cast<int>(threadIdx.x - lead); first < count;
         first += InFlight * Threads) {
      uninitialized<Entry, InFlight> own;
#pragma unroll
      for (int u = 0; u < static_cast<int>(InFlight); ++u) {
        const auto k = static_cast<std::uint32_t>(max(min(first + u * int{Threads}, count - 1), 0));
        own[u] = static_cast<Entry>(transform(body.load(k)[0]));
      }
#pragma unroll
      for (std::uint32_t u = 0; u < InFlight; ++u) {
        const std::uint32_t k = first + u * Threads;
        if (k < row.size()) terms[k] = own[u];
      }
    }
  };
  if (count == 0) return;
  // Compiled once for each answer, for the same reason.
  if (body.is_aligned()) return write_all();
  write_all();
}

/// Writes each element's term, and where each row ends, for a tile of about Size elements. All
/// threads call it, and a barrier must follow.
template <std::uint32_t Size, class View, unsigned Threads, class Entry, class Transform>
__device__ void stage_terms(tile<View, Threads>& own, Entry* terms, row_end* ends,
                            const Transform& transform) {
  using T = value_of<View>;
  constexpr bool placed = takes_place<Transform, T>;
  // One round of loads for the whole tile, where its terms fit the registers.
  constexpr auto together = lesser<unsigned>(divide_up(Size + Size / 8, Threads),
                                             greater<unsigned>(72 / greater(sizeof(Entry), 4), 2));
  bool has_ends = false;
  if constexpr (flat_view<View>) {
    has_ends = own.view().packed();
    if (has_ends) {
      if constexpr (!placed) {
        return own.read_offsets_during(ends, [&] {
          write_terms<Threads, together>(row_from(own.packed_elements(), own.elements()),
                                         own.first_slot() % warp_threads, terms, transform);
        });
      }
      own.read_offsets(ends);
      __syncthreads();
    }
  }
  if (!has_ends) {
    [[maybe_unused]] const T* neighbours = own.sum_lengths(ends);
    if constexpr (contiguous<row_of<View>> && !placed) {
      if (neighbours != nullptr)
        return write_terms<Threads, together>(row_from(neighbours, own.elements()), 0, terms,
                                              transform);
    }
  }
  own.for_each_loaded([&](std::uint32_t k, const auto& found, const T& value) {
    terms[k] = static_cast<Entry>(term_of(transform, value, found.row, found.index));
  });
}

}  // namespace layouts::detail
