// Row reduction under the `balanced` schedule. A block copies its tile to shared memory and reduces
// it there. The order of every operation is fixed by the shape, so results repeat bit for bit.
#pragma once

#include "layouts/device/carries.cuh"
#include "layouts/device/run_sums.cuh"
#include "layouts/device/stretch_sums.cuh"
#include "layouts/device/tile_copy.cuh"
#include "layouts/memory/scratch.cuh"
#include "layouts/schedule/choose.hpp"
#include "layouts/structure/retile.cuh"

namespace layouts::detail {

/// A tile holds the terms of structs, which are smaller than they, and numbers as they are.
template <class View, class Acc>
inline constexpr bool stages_terms =
    indirect<row_of<View>> ||
    (!vectorisable<value_of<View>> && sizeof(Acc) <= sizeof(value_of<View>));

/// Shared memory bounds the blocks in flight, and small blocks leave each thread more registers.
inline constexpr unsigned reduce_threads = 128;

struct tile_reads {
  bool in_bulk;
  bool prefetch;
  bool evict;  // for values that would be gone from the cache by the next pass anyway
};

template <class View, class Acc, class Op, class Transform>
__global__ void __launch_bounds__(reduce_threads, 8)
    reduce_by_tile(View view, tile_table tiles, carry_table carries, std::uint32_t longest,
                   tile_reads reads, Acc* out, Acc init, Op op, Transform transform) {
  constexpr bool has_terms = stages_terms<View, Acc>;
  using Entry = std::conditional_t<has_terms, Acc, value_of<View>>;
  constexpr tiling cut(reduced_bytes<View, Acc>);
  constexpr std::uint32_t capacity = cut.capacity() + 2 * first_run<Entry, Acc> + packet_bytes;
  // Entries fill it from the front and tables of rows from the back; a tile's work bounds their
  // sum.
  constexpr std::size_t buffer_bytes = round_up(
      capacity * greater(sizeof(Entry), divide_up(sizeof(row_end), cut.row_weight)), packet_bytes);
  __shared__ alignas(greater(packet_bytes, alignof(Entry))) std::byte buffer[buffer_bytes];

  tile<View, reduce_threads> own(view, tiles);
  const auto prefetch = [&] {
    if (threadIdx.x == reduce_threads - 1)
      prefetch_ahead(view, tiles, carries, words_in<Acc>, reads.prefetch);
  };
  row_end* ends = reinterpret_cast<row_end*>(buffer + buffer_bytes) - own.rows();
  staged_tile<Entry> staged{reinterpret_cast<Entry*>(buffer), 0, own.elements()};
  if constexpr (has_terms) {
    stage_terms<cut.size>(own, staged.values, ends, transform);
    __syncthreads();
    prefetch();  // any earlier, it would hold up its warp's loads
  } else {
    prefetch();
    staged = stage(own, reads.in_bulk, buffer, ends, reads.evict);
  }

  const std::uint32_t whole_rows = own.to().row - own.from().row;
  Acc* results = out + own.from().row;
  const auto finish = [&](std::uint32_t row, const Acc& total) {
    if (row < whole_rows) {
      results[row] = total;
    } else {
      publish(carries, blockIdx.x, total);
    }
  };
  Acc continued = init;
  if constexpr (has_terms) {
    continued = sum_by_runs<capacity>(own, staged, longest, init, op, identity{}, finish);
  } else if constexpr (takes_place<Transform, Entry>) {
    continued = sum_by_stretches(own, staged.values + staged.begin, ends - own.rows(), results,
                                 init, op, transform, finish);
  } else {
    continued = sum_by_runs<capacity>(own, staged, longest, init, op, transform, finish);
  }
  if (own.from().skip > 0 && threadIdx.x < warp_threads) {
    join_pieces(carries, cut.first_tile_of(own.from()), continued,
                whole_rows > 0 ? results : nullptr, op);
  }
}

template <class View, class Acc, class Op, class Transform>
void reduce_in_tiles(const planned<View, device>& data, Acc* out, const Acc& init, const Op& op,
                     const Transform& transform, stream_t stream) {
  const plan& known = data.plan;
  tile_table tiles = known.tiles;
  if constexpr (inherits_plan<View> || indirect<row_of<View>>)
    tiles = tiles_sized(data, reduced_bytes<View, Acc>, stream);
  const gpu_properties& gpu = device::properties(known.device);
  const bool prefetch = can_prefetch_all(gpu);
  const tile_reads reads{known.copies_in_bulk(), prefetch,
                         !prefetch && tiles.count * tiling::bytes > 2 * gpu.cache_bytes};
  const auto start = [&](const carry_table& carries) {
    launch_kernel("reduce_by_tile", reduce_by_tile<View, Acc, Op, Transform>, tiles.count,
                  reduce_threads, stream, data, tiles, carries, known.shape.longest, reads, out,
                  init, op, transform);
  };
  with_carries(known, reduced_bytes<View, Acc>, tiles.count * words_in<Acc>, stream, start);
}

}  // namespace layouts::detail
