// Filtering on the device, in one pass. A block counts what it keeps, learns from the blocks before
// it where that goes, and writes it with its rows' new offsets.
#pragma once

#include "layouts/algorithms/groups_on_device.cuh"
#include "layouts/algorithms/kept.cuh"
#include "layouts/device/tile_store.cuh"
#include "layouts/memory/scratch.cuh"

namespace layouts::detail {

/// All threads call it, the first with the block's count, and get the sum over all earlier blocks.
__device__ inline std::size_t kept_before(const carry_table& carries, std::size_t count) {
  __shared__ std::size_t before;
  if (threadIdx.x == 0) before = 0;
  if (threadIdx.x < warp_threads) look_back(carries, 0, count, /*goes_on=*/true, before, plus{});
  __syncthreads();
  return before;
}

/// Blocks wait for each other, so they are small, and as many as the shared memory has room for.
inline constexpr unsigned filter_threads = 128;
inline constexpr unsigned filter_blocks = blocks_for(11 * filter_threads, filter_threads);

/// What a tile keeps. Each warp has a stretch of it, which it takes in steps of 32 elements. Put it
/// in shared memory.
template <class T>
class kept_in_tile {
  static constexpr unsigned warps = filter_threads / warp_threads;
  static constexpr auto in_flight = lesser<unsigned>(group_in_flight<T>, 4);

 public:
  /// One more place than there are elements stands for the end.
  static constexpr unsigned stretch =
      round_up(divide_up(tiling(sizeof(T)).capacity() + 1, warps), in_flight* warp_threads);

  /// Each warp moves what it keeps to the front of its stretch. A barrier must follow.
  template <class Tile, class Keep>
  __device__ void compact(Tile& own, T* values, const Keep& keep) {
    const unsigned lane = threadIdx.x % warp_threads;
    const std::uint32_t begin = threadIdx.x / warp_threads * stretch;
    std::uint32_t count = 0;
    own.rewind();
#pragma unroll 1
    for (std::uint32_t first = begin; first < lesser(begin + stretch, own.elements() + 1);
         first += in_flight * warp_threads) {
      uninitialized<T, in_flight> loaded;
      bool wanted[in_flight] = {};
#pragma unroll
      for (unsigned u = 0; u < in_flight; ++u) {
        const std::uint32_t k = first + u * warp_threads + lane;
        if (k >= own.elements()) continue;
        loaded[u] = values[k];
        wanted[u] = keeps(keep, loaded[u], [&] { return own.locate(k); });
      }
      __syncwarp();
#pragma unroll
      for (unsigned u = 0; u < in_flight; ++u) {
        const std::uint32_t kept = __ballot_sync(whole_warp, wanted[u]);
        if (lane == 0) steps_[first / warp_threads + u] = {kept, count};
        if (wanted[u]) values[begin + count + __popc(kept & bits_below(lane))] = loaded[u];
        count += __popc(kept);
      }
    }
    if (lane == 0) counts_[threadIdx.x / warp_threads] = count;
  }

  /// One thread adds the warps' counts up, and gets the total. A barrier must follow.
  __device__ std::uint32_t add_up() {
    std::uint32_t total = 0;
#pragma unroll
    for (unsigned warp = 0; warp < warps; ++warp) {
      starts_[warp] = total;
      total += counts_[warp];
    }
    return total;
  }

  __device__ std::uint32_t count_of(unsigned warp) const { return counts_[warp]; }
  __device__ std::uint32_t start_of(unsigned warp) const { return starts_[warp]; }

  /// How many of the tile's first k elements are kept.
  __device__ std::uint32_t rank(std::uint32_t k) const {
    const step found = steps_[k / warp_threads];
    return starts_[k / stretch] + found.before + __popc(found.kept & bits_below(k % warp_threads));
  }

 private:
  struct alignas(8) step {
    std::uint32_t kept;    // a bit for each element
    std::uint32_t before;  // how many the stretch has kept so far
  };

  step steps_[warps * stretch / warp_threads];
  std::uint32_t counts_[warps];
  std::uint32_t starts_[warps];
};

template <class View, class Keep>
__global__ void __launch_bounds__(filter_threads, filter_blocks)
    filter_by_tile(View view, tile_table tiles, carry_table carries, bool in_bulk, Keep keep,
                   kept_rows<value_of<View>> out) {
  using T = value_of<View>;
  __shared__ tile_buffer<T> buffer;
  __shared__ kept_in_tile<T> kept;
  tile<View, filter_threads> own(view, tiles);
  if (threadIdx.x == filter_threads - 1)
    prefetch_ahead(view, tiles, carries, words_in<std::size_t>);
  const auto staged = stage(own, in_bulk, buffer.bytes, buffer.ends(own.rows()));
  T* values = staged.values + staged.begin;
  kept.compact(own, values, keep);
  __syncthreads();
  const std::size_t before = kept_before(carries, threadIdx.x == 0 ? kept.add_up() : 0);

  const unsigned warp = threadIdx.x / warp_threads;
  const std::size_t place = before + kept.start_of(warp);
  store_neighbours<warp_threads>(out.values + place, values + warp * kept.stretch,
                                 out.room_for(place, kept.count_of(warp)),
                                 threadIdx.x % warp_threads);
  if (!out.has_offsets()) return;
  if (blockIdx.x == 0 && threadIdx.x == 0) out.set_offset(0, 0);
  const std::size_t first = std::size_t{own.from().row} + 1;
  const auto write_end = [&](std::uint32_t row) {
    out.set_offset(first + row, before + kept.rank(own.end_of(row)));
  };
  store_aligned<filter_threads>(first % warp_threads, own.to().row - own.from().row, threadIdx.x,
                                write_end);
}

/// A group reads its row twice, the second time from the cache if it fits. Rows go by their numbers
/// even where the layout sorts them, since that is the order of the result.
template <class View, class Keep>
__global__ void __launch_bounds__(group_threads)
    filter_by_group(View view, mapping map, carry_table carries, Keep keep,
                    kept_rows<value_of<View>> out) {
  using T = value_of<View>;
  const group threads(map.threads());
  const std::size_t number = group_member(map).item;
  const auto row = view[lesser(number, view.rows() - 1)];
  const std::uint32_t length = number < view.rows() ? row.size() : 0;
  const auto for_each_kept = [&](chunk<T>& own, const auto& visit) {
    own.for_each([&](const T& x, std::uint32_t i) {
      if (keeps(keep, x, [&] { return element_place{number, i}; })) visit(x, i);
    });
  };
  std::uint32_t count = 0;
  for_each_chunk<4>(row, 0, length, threads.rank(), threads.size(), [&](chunk<T>& own, unsigned) {
    for_each_kept(own, [&](const T& /*x*/, std::uint32_t /*index*/) { ++count; });
  });
  count = threads.reduce(count);
  __shared__ std::size_t warp_totals[group_threads / warp_threads];
  const auto sums = scan_block<group_threads, std::size_t>(
      threads.rank() == threads.size() - 1 ? count : 0, warp_totals);
  std::size_t next = kept_before(carries, sums.total) + sums.before;
  if (out.has_offsets() && threads.rank() == 0 && number < view.rows()) {
    if (number == 0) out.set_offset(0, 0);
    out.set_offset(number + 1, next + count);
  }
  if (out.room_for(next, count) == 0) return;
  for_each_step(row, threads, [&](chunk<T>& own, unsigned /*busy*/) {
    std::uint32_t kept = 0;
    for_each_kept(own, [&](const T& /*x*/, std::uint32_t i) { kept |= 1U << (i - own.first); });
    own.used = kept;
    const unsigned own_count = __popc(kept);
    const unsigned so_far = threads.scan(own_count);
    std::size_t place = next + so_far - own_count;
    own.for_each([&](const T& x, std::uint32_t /*index*/) {
      if (place < out.capacity) out.values[place++] = x;
    });
    next += threads.broadcast(so_far, threads.size() - 1);
  });
}

template <class View, class Keep>
void run_filter(const planned<View, device>& data, const Keep& keep,
                const kept_rows<value_of<View>>& out, const launch& how) {
  using T = value_of<View>;
  const auto start = [&](const char* name, auto kernel, std::size_t blocks, unsigned threads,
                         auto share, auto... more) {
    if (blocks == 0) {
      if (out.has_offsets()) fill_bytes(out.offsets, 0, out.offset_bytes, how.stream);
      return;
    }
    const scratch memory(blocks * words_in<std::size_t>, how.stream);
    launch_kernel(name, kernel, blocks, threads, how.stream, data, share, memory.carries(), more...,
                  keep, out);
  };
  const auto by_groups = [&](mapping map) {
    start("filter_by_group", filter_by_group<View, Keep>, map.blocks(data.rows()), group_threads,
          map);
  };
  const auto by_tiles = [&] {
    if constexpr (can_stage<T>) {
      start("filter_by_tile", filter_by_tile<View, Keep>, data.plan.tiles.count, filter_threads,
            data.plan.tiles, data.plan.copies_in_bulk());
    }
  };
  dispatch(profile_of_filter(data), how, by_groups, by_tiles);
}

}  // namespace layouts::detail
