// Row reduction under the `balanced` schedule. A block copies its tile to shared memory, sums it in
// aligned runs of a few sizes, and lets one thread finish each row from those. The order of every
// operation is fixed by the shape, so results repeat bit for bit.
#pragma once

#include "layouts/device/carries.cuh"
#include "layouts/device/run_sums.cuh"
#include "layouts/device/tile_copy.cuh"
#include "layouts/memory/scratch.cuh"
#include "layouts/structure/retile.cuh"

namespace layouts::detail {

inline constexpr std::size_t largest_tiled_accumulator = 32;

template <class T, class Acc>
inline constexpr bool can_reduce_tiles =
    sizeof(T) <= tiling::largest_element && alignof(T) <= packet_bytes &&
    sizeof(Acc) <= largest_tiled_accumulator;

/// A tile holds the terms of structs, which are smaller than they, and numbers as they are.
template <class View, class Acc>
inline constexpr bool stages_terms =
    indirect<row_of<View>> ||
    (!vectorisable<value_of<View>> && sizeof(Acc) <= sizeof(value_of<View>));

/// The size of element that the tiles are cut for. A quarter of each proxy is taken to be used.
template <class View, class Acc>
inline constexpr std::size_t reduced_bytes =
    indirect<row_of<View>> ? greater(greater(sizeof(Acc), sizeof(value_of<View>) / 4), 4)
                           : sizeof(value_of<View>);

/// What makes terms of a row's entries, where entry n has the index n + shift.
template <bool HasTerms, bool Placed, class Transform>
__device__ decltype(auto) terms_in(const Transform& transform, [[maybe_unused]] std::size_t row,
                                   [[maybe_unused]] std::uint32_t shift) {
  if constexpr (HasTerms) {
    return identity{};
  } else if constexpr (Placed) {
    return in_row<Transform>{transform, row, shift};
  } else {
    return transform;
  }
}

/// Shared memory bounds the blocks in flight, and small blocks leave each thread more registers.
inline constexpr unsigned reduce_threads = 128;

template <class View, class Acc, class Op, class Transform>
__global__ void __launch_bounds__(reduce_threads, 8)
    reduce_by_tile(View view, tile_table tiles, carry_table carries, std::uint32_t longest,
                   bool in_bulk, Acc* out, Acc init, Op op, Transform transform) {
  constexpr bool has_terms = stages_terms<View, Acc>;
  constexpr bool placed = !has_terms && takes_place<Transform, value_of<View>>;
  using Entry = std::conditional_t<has_terms, Acc, value_of<View>>;
  constexpr tiling cut(reduced_bytes<View, Acc>);
  constexpr std::uint32_t capacity = cut.capacity() + 2 * first_run<Entry, Acc> + packet_bytes;
  // Entries fill it from the front and row ends from the back; a tile's work bounds their sum.
  constexpr std::size_t buffer_bytes = round_up(
      capacity * greater(sizeof(Entry), divide_up(sizeof(row_end), cut.row_weight)), packet_bytes);
  __shared__ alignas(greater(packet_bytes, alignof(Entry))) std::byte buffer[buffer_bytes];
  __shared__ uninitialized<run_sums<Acc, capacity, first_run<Entry, Acc>>> runs;

  tile<View, reduce_threads> own(view, tiles);
  if (threadIdx.x == reduce_threads - 1) prefetch_ahead(view, tiles, carries, words_in<Acc>);
  row_end* ends = reinterpret_cast<row_end*>(buffer + buffer_bytes) - own.rows();
  staged_tile<Entry> staged{reinterpret_cast<Entry*>(buffer), 0, own.elements()};
  if constexpr (has_terms) {
    stage_terms<cut.size>(own, staged.values, ends, transform);
    __syncthreads();
  } else {
    staged = stage(own, in_bulk, buffer, ends);
  }
  if constexpr (placed) {
    runs[0].build_in_rows(staged.values, staged.begin, own, longest, op, transform);
  } else {
    runs[0].build(staged.values, staged.begin, staged.end, longest, op,
                  terms_in<has_terms, false>(transform, 0, 0));
  }

  const bool continues = own.from().skip > 0;
  const std::uint32_t whole_rows = own.to().row - own.from().row;
  Acc* results = out + own.from().row;
  Acc total = init;
  // Backwards, so that thread 0 is left with the first row, which may have begun in another tile.
#pragma unroll 1
  for (int row =
           static_cast<int>(round_up(own.rows(), reduce_threads) - reduce_threads + threadIdx.x);
       row >= 0; row -= reduce_threads) {
    if (row >= static_cast<int>(own.rows())) continue;
    std::uint32_t begin = staged.begin + own.begin_of(row);
    const std::uint32_t end = staged.begin + own.end_of(row);
    const bool began_earlier = continues && row == 0;
    const auto& terms = terms_in<has_terms, placed>(transform, std::size_t{own.from().row} + row,
                                                    (row == 0 ? own.from().skip : 0) - begin);
    total = init;
    if (began_earlier) {
      total = static_cast<Acc>(term_at(terms, staged.values[begin], begin));
      ++begin;
    }
    if (begin < end) runs[0].add(total, staged.values, begin, end, op, terms);
    if (began_earlier) break;
    if (row < static_cast<int>(whole_rows)) {
      results[row] = total;
    } else {
      publish(carries, blockIdx.x, total);
    }
  }
  if (continues && threadIdx.x < warp_threads) {
    const std::size_t first_tile = cut.first_tile_of(own.from());
    join_pieces(carries, first_tile, total, whole_rows > 0 ? results : nullptr, op);
  }
}

template <class View, class Acc, class Op, class Transform>
void reduce_in_tiles(const planned<View, device>& data, Acc* out, const Acc& init, const Op& op,
                     const Transform& transform, stream_t stream) {
  const plan& known = data.plan;
  tile_table tiles = known.tiles;
  if constexpr (inherits_plan<View> || indirect<row_of<View>>)
    tiles = tiles_sized(data, reduced_bytes<View, Acc>, stream);
  const auto start = [&](const carry_table& carries) {
    launch_kernel("reduce_by_tile", reduce_by_tile<View, Acc, Op, Transform>, tiles.count,
                  reduce_threads, stream, data, tiles, carries, known.shape.longest,
                  known.packed && known.one_allocation, out, init, op, transform);
  };
  if (known.shape.longest <= tiling(reduced_bytes<View, Acc>).slack) return start({});
  const scratch memory(tiles.count * words_in<Acc>, stream);
  start(memory.carries());
}

}  // namespace layouts::detail
