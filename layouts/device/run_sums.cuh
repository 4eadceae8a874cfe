// Sums over aligned runs of a tile's elements, then over runs of those sums, and so on. With them
// one thread reduces any stretch of the tile in a few wide reads of shared memory.
#pragma once

#include "layouts/core/operators.cuh"
#include "layouts/device/tile_copy.cuh"

namespace layouts::detail {

/// At least a packet, and long enough that its sums take no more shared memory than the tile.
template <class T, class Acc>
inline constexpr std::uint32_t first_run =
    1U << log2_up(greater(greater(packet_bytes / sizeof(T), 4), divide_up(sizeof(Acc), sizeof(T))));

/// Plain sums of bytes can use the GPU's dot product, which takes four at once.
template <class Entry, class Acc, class Op, class Transform>
inline constexpr bool sums_bytes =
    std::is_same_v<Entry, std::uint8_t> && std::is_integral_v<Acc> && sizeof(Acc) > 1 &&
    std::is_same_v<Op, plus>&& std::is_same_v<Transform, identity>;

/// The sum of the bytes whose bits are set in `wanted`.
template <std::uint32_t Run>
__device__ unsigned sum_bytes(const std::uint8_t* run, std::uint32_t wanted) {
  const auto words = load_aligned<Run / 4>(reinterpret_cast<const unsigned*>(run));
  unsigned sum = 0;
#pragma unroll
  for (unsigned i = 0; i < Run / 4; ++i) {
    const unsigned bits_as_bytes = (wanted >> 4 * i & 0xf) * 0x00204081 & 0x01010101;
#if __CUDA_ARCH__ >= 610
    sum = __dp4a(words[i], bits_as_bytes, sum);
#else
    sum += __vsadu4(words[i] & bits_as_bytes * 0xff, 0);
#endif
  }
  return sum;
}

template <std::uint32_t Run, class Acc, class Entry, class Op, class Transform>
__device__ Acc sum_of_run(const Entry* run, const Op& op, const Transform& transform) {
  if constexpr (sums_bytes<Entry, Acc, Op, Transform>) {
    return static_cast<Acc>(sum_bytes<Run>(run, ~0U));
  } else {
    const auto values = load_aligned<Run>(run);
    auto sum = static_cast<Acc>(transform(values[0]));
#pragma unroll
    for (unsigned i = 1; i < Run; ++i) sum = op(sum, static_cast<Acc>(transform(values[i])));
    return sum;
  }
}

/// Adds entries [from, to) of one run to `total`. It has no loop and no branch to diverge on.
template <std::uint32_t Run, class Acc, class Entry, class Op, class Transform>
__device__ void add_part_of_run(Acc& total, const Entry* run, std::uint32_t from, std::uint32_t to,
                                const Op& op, const Transform& transform) {
  const std::uint32_t wanted = (~0U << from) & (~0U >> (32 - to));
  const auto add_wanted = [&](const auto& entries) {
#pragma unroll
    for (unsigned i = 0; i < Run; ++i) {
      if ((wanted >> i & 1) != 0) total = op(total, static_cast<Acc>(transform(entries[i])));
    }
  };
  if constexpr (sums_bytes<Entry, Acc, Op, Transform>) {
    total = op(total, static_cast<Acc>(sum_bytes<Run>(run, wanted)));
  } else if constexpr (vectorisable<Entry>) {
    add_wanted(load_aligned<Run>(run));
  } else {
    add_wanted(run);
  }
}

/// So few entries are simply added one by one.
inline constexpr std::uint32_t few_entries = 24;

template <class Acc, std::uint32_t Entries, std::uint32_t Run>
struct run_sums {
  static constexpr std::uint32_t next_run = 8;
  static constexpr std::uint32_t runs = round_up(divide_up(Entries, Run), next_run);

  uninitialized<Acc, runs, greater(packet_bytes, alignof(Acc))> sums;
  run_sums<Acc, runs, next_run> next;

  /// All threads call it, for the entries in [begin, end). No row covers more than `longest`.
  template <class Entry, class Op, class Transform>
  __device__ void build(const Entry* entries, std::uint32_t begin, std::uint32_t end,
                        std::uint32_t longest, const Op& op, const Transform& transform) {
    if (longest < Run + 2) return;  // add() takes a row's first and last run from the entries
    const std::uint32_t first = divide_up(begin, Run);
    const std::uint32_t last = end / Run;
#pragma unroll(runs > 512 ? 3 : 1)
    for (std::uint32_t run = first + threadIdx.x; run < last; run += blockDim.x) {
      sums[run] = sum_of_run<Run, Acc>(entries + run * Run, op, transform);
    }
    __syncthreads();
    next.build(sums.at, first, last, (longest - 2) / Run, op, identity{});
  }

  /// Adds entries [begin, end) to `total`, in order. There is at least one.
  template <class Entry, class Op, class Transform>
  __device__ void add(Acc& total, const Entry* entries, std::uint32_t begin, std::uint32_t end,
                      const Op& op, const Transform& transform) const {
    const std::uint32_t first = begin / Run;
    const std::uint32_t last = (end - 1) / Run;
    add_part_of_run<Run>(total, entries + first * Run, begin % Run, lesser(end - first * Run, Run),
                         op, transform);
    if (last == first) return;
    if (last > first + 1) next.add(total, sums.at, first + 1, last, op, identity{});
    add_part_of_run<Run>(total, entries + last * Run, 0, end - last * Run, op, transform);
  }
};

template <class Acc, std::uint32_t Entries, std::uint32_t Run>
  requires(Entries <= few_entries)
struct run_sums<Acc, Entries, Run> {
  template <class... Unused>
  __device__ void build(const Unused&... /*unused*/) {}

  template <class Op>
  __device__ void add(Acc& total, const Acc* entries, std::uint32_t begin, std::uint32_t end,
                      const Op& op, identity /*transform*/) const {
#pragma unroll 4
    for (; begin < end; ++begin) total = op(total, entries[begin]);
  }
};

/// Bit i stands for this thread's i-th row of a tile.
using row_set = std::uint64_t;

/// Finishes this thread's rows of a few entries, and returns the others. A warp then takes their
/// long way as often as its busiest thread must, and not whenever any thread must.
template <class View, unsigned Threads, class Entry, class Acc, class Op, class Transform,
          class Finish>
__device__ row_set sum_short_rows(const tile<View, Threads>& own, const staged_tile<Entry>& staged,
                                  const Acc& init, const Op& op, const Transform& transform,
                                  const Finish& finish) {
  constexpr int together = 4;
  constexpr int longest = sizeof(Entry) < sizeof(unsigned) ? together : 3 * together;
  row_set others = 0;
  row_set bit = 1;
#pragma unroll 2
  for (std::uint32_t row = threadIdx.x; row < own.rows(); row += Threads, bit *= 2) {
    const Entry* next = staged.values + staged.begin + own.begin_of(row);
    int left = static_cast<int>(own.end_of(row) - own.begin_of(row));
    if (left > longest || (row == 0 && own.from().skip > 0)) {
      others |= bit;
      continue;
    }
    Acc total = init;
#pragma unroll 1
    do {
#pragma unroll
      for (int i = 0; i < together; ++i) {
        if (i < left) total = op(total, static_cast<Acc>(transform(next[i])));
      }
      next += together;
      left -= together;
    } while (left > 0);
    finish(row, total);
  }
  return others;
}

/// All threads call it, and one calls finish(row, total) for each row that starts in the tile.
/// Thread 0 gets the tile's part of a first row that began in another.
template <std::uint32_t Capacity, class View, unsigned Threads, class Entry, class Acc, class Op,
          class Transform, class Finish>
__device__ Acc sum_by_runs(const tile<View, Threads>& own, const staged_tile<Entry>& staged,
                           std::uint32_t longest, const Acc& init, const Op& op,
                           const Transform& transform, const Finish& finish) {
  __shared__ uninitialized<run_sums<Acc, Capacity, first_run<Entry, Acc>>> runs;
  runs[0].build(staged.values, staged.begin, staged.end, longest, op, transform);
  // A row weighs at least as much as 4 bytes of entries.
  static_assert(tiling(sizeof(unsigned)).capacity() <= Threads * sizeof(row_set) * 8);
  const std::uint32_t rounds = divide_up(own.rows() - lesser(own.rows(), threadIdx.x), Threads);
  // Only with so many are most rows short. A tile holds more of smaller entries.
  constexpr std::uint32_t many_rows =
      (sizeof(Entry) < sizeof(unsigned) ? packet_bytes / sizeof(Entry) : 3) * Threads;
  row_set left = own.rows() > many_rows ? sum_short_rows(own, staged, init, op, transform, finish)
                                        : (1U << rounds) - 1;
  Acc total = init;
  // Backwards, so that thread 0 is left with the first row.
#pragma unroll 1
  while (left != 0) {
    const unsigned round = 63 - __clzll(static_cast<long long>(left));
    left ^= row_set{1} << round;
    const std::uint32_t row = round * Threads + threadIdx.x;
    std::uint32_t begin = staged.begin + own.begin_of(row);
    const std::uint32_t end = staged.begin + own.end_of(row);
    const bool began_earlier = own.from().skip > 0 && row == 0;
    total = init;
    if (began_earlier) total = static_cast<Acc>(transform(staged.values[begin++]));
    if (begin < end) runs[0].add(total, staged.values, begin, end, op, transform);
    if (began_earlier) break;
    finish(row, total);
  }
  return total;
}

}  // namespace layouts::detail
