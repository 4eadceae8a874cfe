// Row reduction under the `balanced` schedule. A block copies its tile to shared memory, sums it in
// aligned runs of three sizes, and lets one thread finish each row from those. The order of every
// operation is fixed by the shape, so results repeat bit for bit.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "layouts/detail/groups.cuh"
#include "layouts/detail/tile.cuh"

namespace layouts::detail {

template <class T, class Acc>
inline constexpr bool can_reduce_tiles = sizeof(T) <= 256 && alignof(T) <= packet_bytes && sizeof(Acc) <= partial_bytes;

/// Starts copying `bytes` to shared memory. Both addresses are equally far into a packet.
__device__ inline void copy_async(std::byte* to, const std::byte* from, std::uint32_t bytes) {
  const packets<contiguous_row<const std::byte>> cut({from, bytes});
  for (std::uint32_t p = threadIdx.x; p < cut.count; p += tile_threads) {
    __pipeline_memcpy_async(to + cut.index_of(p), from + cut.index_of(p), packet_bytes);
  }
}

/// A tile's elements in shared memory, at indices [begin, end) of `values`. Vectorisable types
/// start at the index that makes aligned runs aligned in memory.
template <class T>
struct staged_tile {
  T* values;
  std::uint32_t begin;
  std::uint32_t end;
};

template <class View>
__device__ auto stage(tile<View>& own, std::byte* buffer, std::uint32_t* ends) {
  using T = typename View::value_type;
  const std::uint32_t bytes = own.elements() * sizeof(T);
  std::uint32_t shift = 0;
  const auto start_copy = [&](const T* elements) {
    shift = reinterpret_cast<std::uintptr_t>(elements) % packet_bytes;
    copy_async(buffer + shift, reinterpret_cast<const std::byte*>(elements), bytes);
  };
  // The bytes outside whole packets are fetched early and stored late, to overlap with the rest.
  std::uint32_t single = bytes;
  std::byte single_value{};
  const auto fetch_singles = [&](const T* elements) {
    const packets<contiguous_row<const std::byte>> cut({reinterpret_cast<const std::byte*>(elements), bytes});
    single = threadIdx.x < cut.head ? threadIdx.x : cut.tail() + (threadIdx.x - cut.head);
    if (single < bytes) single_value = cut.row[single];
  };

  const T* known = own.packed();
  if (known != nullptr) {
    start_copy(known);
    fetch_singles(known);
  }
  const T* found = own.find_rows(ends);
  if (found == nullptr) {
    own.for_each_own([&](std::uint32_t k, const auto& place) {
      T* to = reinterpret_cast<T*>(buffer) + k;
      if constexpr (sizeof(T) == alignof(T) && sizeof(T) >= sizeof(unsigned)) {
        __pipeline_memcpy_async(to, place.element, sizeof(T));
      } else {
        *to = *place.element;
      }
    });
  } else if (known == nullptr) {
    start_copy(found);
    fetch_singles(found);
  }
  if (single < bytes) buffer[shift + single] = single_value;
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();

  if constexpr (vectorisable<T>) {
    const std::uint32_t begin = shift / sizeof(T);
    return staged_tile<T>{reinterpret_cast<T*>(buffer), begin, begin + own.elements()};
  } else {
    return staged_tile<T>{reinterpret_cast<T*>(buffer + shift), 0, own.elements()};
  }
}

/// Sums over aligned runs of entries, in shared memory. The next level's entries are these sums.
template <class Acc, std::uint32_t Entries, std::uint32_t Run, unsigned Levels>
struct run_sums {
  static constexpr std::uint32_t runs = Entries / Run + 1;

  uninitialized<Acc, runs, packet_bytes> sums;
  run_sums<Acc, runs, 8, Levels - 1> next;

  /// All threads call it. No row covers more than `longest` entries.
  template <class Entry, class Op, class Transform>
  __device__ void build(const Entry* entries, std::uint32_t begin, std::uint32_t end,
                        std::uint32_t longest, const Op& op, const Transform& transform) {
    if (longest < 2 * Run) return;
    const std::uint32_t first = divide_up(begin, Run);
    const std::uint32_t last = end / Run;
    for (std::uint32_t run = first + threadIdx.x; run < last; run += tile_threads) {
      const auto values = load_aligned<Run>(entries + run * Run);
      auto sum = static_cast<Acc>(transform(values[0]));
#pragma unroll
      for (unsigned i = 1; i < Run; ++i) sum = op(sum, static_cast<Acc>(transform(values[i])));
      sums[run] = sum;
    }
    __syncthreads();
    next.build(sums.at, first, last, longest / Run, op, identity{});
  }

  /// Adds entries [begin, end) to `total`, in order.
  template <class Entry, class Op, class Transform>
  __device__ void add(Acc& total, const Entry* entries, std::uint32_t begin, std::uint32_t end,
                      const Op& op, const Transform& transform) const {
    const auto add_entries = [&](std::uint32_t from, std::uint32_t to) {
#pragma unroll 1
      for (; from < to; ++from) total = op(total, static_cast<Acc>(transform(entries[from])));
    };
    const bool is_short = end - begin < 2 * Run;
    add_entries(begin, is_short ? end : round_up(begin, Run));
    if (is_short) return;
    next.add(total, sums.at, divide_up(begin, Run), end / Run, op, identity{});
    add_entries(end / Run * Run, end);
  }
};

template <class Acc, std::uint32_t Entries, std::uint32_t Run>
struct run_sums<Acc, Entries, Run, 0> {
  template <class... Unused>
  __device__ void build(const Unused&... /*unused*/) {}

  template <class Op>
  __device__ void add(Acc& total, const Acc* entries, std::uint32_t begin, std::uint32_t end,
                      const Op& op, identity /*transform*/) const {
#pragma unroll 4
    for (; begin < end; ++begin) total = op(total, entries[begin]);
  }
};

/// All threads call it; thread 0 adds the ordered reduction of `pieces` to `total`.
template <class Acc, class Op>
__device__ void add_pieces(Acc& total, const Acc* pieces, std::uint32_t count, const Op& op) {
  __shared__ uninitialized<Acc, tile_threads / warp_threads> warp_sums;
  const std::uint32_t each = divide_up(count, tile_threads);
  const std::uint32_t busy_threads = divide_up(count, each);
  const unsigned lane = threadIdx.x % warp_threads;
  partial<Acc> own;
  if (threadIdx.x < busy_threads) {
    const std::uint32_t first = threadIdx.x * each;
    read_in_order(contiguous_row<const Acc>{pieces + first, lesser(each, count - first)},
                  [&](const Acc& piece, std::uint32_t /*index*/) { own.add(piece, op); });
  }
  const unsigned valid[] = {lesser(busy_threads - lesser(busy_threads, threadIdx.x - lane), warp_threads)};
  reduce_lanes(own.value, valid, lane, warp_threads, op);
  if (lane == 0) warp_sums[threadIdx.x / warp_threads] = own.value[0];
  __syncthreads();
  if (threadIdx.x == 0) {
#pragma unroll 1
    for (unsigned warp = 0; warp * warp_threads < busy_threads; ++warp) {
      total = op(total, warp_sums[warp]);
    }
  }
  __syncthreads();
}

/// A split row's first piece is in `out`, the others in the partials. Each piece is counted, and
/// whichever block brings the last joins them all, so no block ever waits for another.
template <class View, class Acc, class Op>
__device__ void join_split_rows(const View& view, const tile<View>& own, const tile_table& tiles,
                                Acc* out, const Op& op) {
  constexpr tiling tiled(sizeof(typename View::value_type));
  struct finished_row {
    tiling::tile_range pieces;
    std::uint32_t row;
  };
  __shared__ finished_row finished[2];

  __syncthreads();  // this block's pieces are written
  if (threadIdx.x < 2) {
    const position cut = threadIdx.x == 0 ? own.from() : own.to();
    const bool seen = threadIdx.x == 1 && own.from().skip > 0 && own.from().row == cut.row;
    tiling::tile_range pieces{};
    if (cut.skip > 0 && !seen) {
      pieces = tiled.continuing(cut.element - cut.skip, cut.row, view[cut.row].size());
      __threadfence();
      if (atomicInc(tiles.arrivals + pieces.first, pieces.count) == pieces.count) {
        __threadfence();
      } else {
        pieces.count = 0;
      }
    }
    finished[threadIdx.x] = {pieces, cut.row};
  }
  __syncthreads();
#pragma unroll 1
  for (const finished_row& done : finished) {
    if (done.pieces.count == 0) continue;
    add_pieces(out[done.row], reinterpret_cast<const Acc*>(tiles.partials) + done.pieces.first,
               done.pieces.count, op);
  }
}

/// The shortest run whose sums take no more shared memory than the tile.
template <class T, class Acc>
inline constexpr std::uint32_t first_run =
    std::max<std::size_t>(4, std::bit_ceil(divide_up(sizeof(Acc), sizeof(T))));

#ifndef LAYOUTS_TILE_BLOCKS
#define LAYOUTS_TILE_BLOCKS 8
#endif

template <class View, class Acc, class Op, class Transform>
__global__ void __launch_bounds__(tile_threads, LAYOUTS_TILE_BLOCKS)
    reduce_by_tile(View view, tile_table tiles, std::uint32_t longest, Acc* out, Acc init, Op op,
                   Transform transform) {
  using T = typename View::value_type;
  constexpr std::uint32_t capacity = tiling(sizeof(T)).capacity() + packet_bytes;
  // Elements fill it from the front and row ends from the back; a tile's work bounds their sum.
  constexpr std::size_t buffer_bytes = round_up(capacity * sizeof(T), packet_bytes);
  __shared__ alignas(packet_bytes) std::byte buffer[buffer_bytes];
  __shared__ uninitialized<run_sums<Acc, capacity, first_run<T, Acc>, 3>> runs;

  tile<View> own(view, tiles.starts + blockIdx.x);
  const auto staged = stage(own, buffer, reinterpret_cast<std::uint32_t*>(buffer + buffer_bytes) - own.rows());
  runs[0].build(staged.values, staged.begin, staged.end, longest, op, transform);

  const bool continues = own.from().skip > 0;
#pragma unroll 1
  for (std::uint32_t row = threadIdx.x; row < own.rows(); row += tile_threads) {
    std::uint32_t begin = staged.begin + own.begin_of(row);
    Acc total = init;
    Acc* result = out + own.from().row + row;
    if (continues && row == 0) {
      total = static_cast<Acc>(transform(staged.values[begin++]));
      result = reinterpret_cast<Acc*>(tiles.partials) + blockIdx.x;
    }
    runs[0].add(total, staged.values, begin, staged.begin + own.end_of(row), op, transform);
    *result = total;
  }
  if (continues || own.to().skip > 0) join_split_rows(view, own, tiles, out, op);
}

template <class View, class Acc, class Op, class Transform>
void reduce_in_tiles(const View& view, const plan& known, Acc* out, const Acc& init, const Op& op,
                     const Transform& transform, stream_t stream) {
  const auto start = [&] {
    launch_kernel("reduce_by_tile", reduce_by_tile<View, Acc, Op, Transform>, known.tiles.count,
                  tile_threads, stream, view, known.tiles, known.shape.longest, out, init, op,
                  transform);
  };
  if (known.tiles.partials == nullptr || is_capturing(stream)) return start();
  const std::lock_guard lock(known.turn->mutex);
  std::shared_ptr<void>& last_use = known.turn->last_use;
  if (last_use) {
    queue_behind(static_cast<cudaEvent_t>(last_use.get()), stream);
  } else {
    last_use = make_event();
  }
  start();
  record(static_cast<cudaEvent_t>(last_use.get()), stream);
}

}  // namespace layouts::detail
