// Row reduction under the `balanced` schedule. A block copies its tile to shared memory, sums it in
// aligned runs of a few sizes, and lets one thread finish each row from those. The order of every
// operation is fixed by the shape, so results repeat bit for bit.
#pragma once

#include "layouts/device/carries.cuh"
#include "layouts/device/run_sums.cuh"
#include "layouts/device/tile_copy.cuh"
#include "layouts/memory/scratch.cuh"

namespace layouts::detail {

inline constexpr std::size_t largest_tiled_accumulator = 32;

template <class T, class Acc>
inline constexpr bool can_reduce_tiles =
    sizeof(T) <= tiling::largest_element && alignof(T) <= packet_bytes &&
    sizeof(Acc) <= largest_tiled_accumulator;

/// Shared memory bounds the blocks in flight, and small blocks leave each thread more registers.
inline constexpr unsigned reduce_threads = 128;

template <class View, class Acc, class Op, class Transform>
__global__ void __launch_bounds__(reduce_threads, 8)
    reduce_by_tile(View view, tile_table tiles, carry_table carries, std::uint32_t longest,
                   bool in_bulk, Acc* out, Acc init, Op op, Transform transform) {
  using T = value_of<View>;
  constexpr std::uint32_t capacity =
      tiling(sizeof(T)).capacity() + 2 * first_run<T, Acc> + packet_bytes;
  // Elements fill it from the front and row ends from the back; a tile's work bounds their sum.
  constexpr std::size_t buffer_bytes = round_up(capacity * sizeof(T), packet_bytes);
  __shared__ alignas(packet_bytes) std::byte buffer[buffer_bytes];
  __shared__ uninitialized<run_sums<Acc, capacity, first_run<T, Acc>>> runs;

  tile<View, reduce_threads> own(view, tiles);
  if (threadIdx.x == reduce_threads - 1) prefetch_ahead(view, tiles, carries, words_in<Acc>);
  const auto staged =
      stage(own, in_bulk, buffer, reinterpret_cast<row_end*>(buffer + buffer_bytes) - own.rows());
  runs[0].build(staged.values, staged.begin, staged.end, longest, op, transform);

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
    total = init;
    if (began_earlier) total = static_cast<Acc>(transform(staged.values[begin++]));
    if (begin < end) runs[0].add(total, staged.values, begin, end, op, transform);
    if (began_earlier) break;
    if (row < static_cast<int>(whole_rows)) {
      results[row] = total;
    } else {
      publish(carries, blockIdx.x, total);
    }
  }
  if (continues && threadIdx.x < warp_threads) {
    const std::size_t first_tile = tiling(sizeof(T)).first_tile_of(own.from());
    join_pieces(carries, first_tile, total, whole_rows > 0 ? results : nullptr, op);
  }
}

template <class View, class Acc, class Op, class Transform>
void reduce_in_tiles(const View& view, const plan& known, Acc* out, const Acc& init, const Op& op,
                     const Transform& transform, stream_t stream) {
  const auto start = [&](const carry_table& carries) {
    launch_kernel("reduce_by_tile", reduce_by_tile<View, Acc, Op, Transform>, known.tiles.count,
                  reduce_threads, stream, view, known.tiles, carries, known.shape.longest,
                  known.packed && known.one_allocation, out, init, op, transform);
  };
  if (known.shape.longest <= tiling(sizeof(value_of<View>)).slack) return start({});
  const scratch memory(known.tiles.count * words_in<Acc>, stream);
  start(memory.carries());
}

}  // namespace layouts::detail
