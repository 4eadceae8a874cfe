// Reaching the elements of a tile that has only whole rows, with few waits for the rows' tables.
#pragma once

#include "layouts/device/tile.cuh"

namespace layouts::detail {

/// A row of plain elements as a bare strided_row, and any other as it is.
template <class Row>
using plain_row =
    std::conditional_t<contiguous<Row> || strided<Row>, strided_row<element_of<Row>>, Row>;

template <class Row>
__device__ plain_row<Row> as_plain(const Row& row) {
  if constexpr (contiguous<Row>) {
    return {row.elements, row.length, 1};
  } else {
    return row;
  }
}

/// Neighbouring threads take neighbouring rows.
template <class View, unsigned Threads, class Visit>
__device__ void across_rows(const tile<View, Threads>& own, const Visit& visit) {
  const std::uint32_t side_by_side = lesser(own.rows(), Threads);
  const std::uint32_t parts = Threads / side_by_side;
  const std::uint32_t part = threadIdx.x / side_by_side;
  if (part >= parts) return;
  for (std::uint32_t r = threadIdx.x % side_by_side; r < own.rows(); r += side_by_side) {
    const auto row = as_plain(own.view()[std::size_t{own.from().row} + r]);
    const std::uint32_t begin = own.begin_of(r);
#pragma unroll 2
    for (std::uint32_t i = part; i < row.size(); i += parts) visit(begin + i, &row[i]);
  }
}

/// Each lane looks up a row, and the warp then goes along those rows, with some lanes for each.
template <class View, unsigned Threads, class Visit>
__device__ void along_rows(const tile<View, Threads>& own, const Visit& visit) {
  constexpr std::uint32_t warps = Threads / warp_threads;
  const std::uint32_t lane = threadIdx.x % warp_threads;
  for (std::uint32_t first = threadIdx.x / warp_threads; first < own.rows(); first += Threads) {
    const std::uint32_t count = lesser(divide_up(own.rows() - first, warps), warp_threads);
    const std::uint32_t mine = first + lesser(lane, count - 1) * warps;
    const auto looked_up = own.view()[std::size_t{own.from().row} + mine];
    constexpr std::uint32_t steps_of_longest = 4;
    const std::uint32_t wanted = divide_up(warp_max(looked_up.size()), steps_of_longest);
    const unsigned lane_bits = log2_up(lesser(wanted, warp_threads));
#pragma unroll 1
    for (std::uint32_t done = 0; done < count; done += warp_threads >> lane_bits) {
      const std::uint32_t n = done + (lane >> lane_bits);
      const auto row = shuffle(looked_up, n);
      if (n >= count) continue;
      const std::uint32_t begin = own.begin_of(first + n * warps);
#pragma unroll 2
      for (std::uint32_t i = lane & bits_below(lane_bits); i < row.size(); i += 1U << lane_bits)
        visit(begin + i, &row[i]);
    }
  }
}

/// All threads call it, once the rows' ends are known. It calls visit(k, element) with a pointer of
/// either kind to the tile's k-th element.
template <class View, unsigned Threads, class Visit>
__device__ void for_each_place(const tile<View, Threads>& own, const Visit& visit) {
  if constexpr (flat_view<View>) {
    if (own.view().packed()) {
      const auto elements = own.packed_elements();
#pragma unroll 4
      for (std::uint32_t k = threadIdx.x; k < own.elements(); k += Threads) visit(k, elements + k);
      return;
    }
  }
  if constexpr (interleaved<row_of<View>>) {
    across_rows(own, visit);
  } else if constexpr (!always_flat<View>) {
    along_rows(own, visit);
  }
}

}  // namespace layouts::detail
