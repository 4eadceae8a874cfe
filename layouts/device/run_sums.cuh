// Sums over aligned runs of a tile's elements, then over runs of those sums, and so on. With them
// one thread reduces any stretch of the tile in a few wide reads of shared memory.
#pragma once

#include "layouts/core/operators.cuh"
#include "layouts/device/packets.cuh"

namespace layouts::detail {

/// At least a packet, and long enough that its sums take no more shared memory than the tile.
template <class T, class Acc>
inline constexpr std::uint32_t first_run =
    1U << log2_up(greater(greater(packet_bytes / sizeof(T), 4), divide_up(sizeof(Acc), sizeof(T))));

/// A transform for entries of one row, where entry n has the index n + shift.
template <class Transform>
struct in_row {
  const Transform& transform;
  std::size_t row;
  std::uint32_t shift;
};

template <class Transform, class Entry>
__device__ auto term_at(const Transform& transform, const Entry& entry, std::uint32_t /*n*/) {
  return transform(entry);
}

template <class Transform, class Entry>
__device__ auto term_at(const in_row<Transform>& known, const Entry& entry, std::uint32_t n) {
  return known.transform(entry, known.row, n + known.shift);
}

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
__device__ Acc sum_of_run(const Entry* entries, std::uint32_t start, const Op& op,
                          const Transform& transform) {
  const Entry* run = entries + start;
  if constexpr (sums_bytes<Entry, Acc, Op, Transform>) {
    return static_cast<Acc>(sum_bytes<Run>(run, ~0U));
  } else {
    const auto values = load_aligned<Run>(run);
    auto sum = static_cast<Acc>(term_at(transform, values[0], start));
#pragma unroll
    for (unsigned i = 1; i < Run; ++i)
      sum = op(sum, static_cast<Acc>(term_at(transform, values[i], start + i)));
    return sum;
  }
}

/// Adds entries [from, to) of the run at `start` to `total`. It has no loop and no branch to
/// diverge on.
template <std::uint32_t Run, class Acc, class Entry, class Op, class Transform>
__device__ void add_part_of_run(Acc& total, const Entry* all, std::uint32_t start,
                                std::uint32_t from, std::uint32_t to, const Op& op,
                                const Transform& transform) {
  const Entry* run = all + start;
  const std::uint32_t wanted = (~0U << from) & (~0U >> (32 - to));
  const auto add_wanted = [&](const auto& entries) {
#pragma unroll
    for (unsigned i = 0; i < Run; ++i) {
      if ((wanted >> i & 1) != 0)
        total = op(total, static_cast<Acc>(term_at(transform, entries[i], start + i)));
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
      sums[run] = sum_of_run<Run, Acc>(entries, run * Run, op, transform);
    }
    __syncthreads();
    next.build(sums.at, first, last, (longest - 2) / Run, op, identity{});
  }

  /// The same for a transform that takes the row and the index, which own.locate(n - begin) gives.
  template <class Entry, class Tile, class Op, class Transform>
  __device__ void build_in_rows(const Entry* entries, std::uint32_t begin, Tile& own,
                                std::uint32_t longest, const Op& op, const Transform& transform) {
    if (longest < Run + 2) return;
    const std::uint32_t first = divide_up(begin, Run);
    const std::uint32_t last = greater((begin + own.elements()) / Run, first);
    // A thread takes neighbouring runs, to search less. An odd number spreads them over the banks.
    const std::uint32_t each = divide_up(last - first, blockDim.x) | 1;
    const std::uint32_t own_first = first + threadIdx.x * each;
#pragma unroll 1
    for (std::uint32_t run = own_first; run < lesser(own_first + each, last); ++run) {
      const std::uint32_t start = run * Run;
      const auto [row, index, left] = own.locate(start - begin);
      const in_row<Transform> known{transform, row, index - start};
      // No row uses a run that has parts of several, but `op` must find a real term there.
      sums[run] = left >= Run ? sum_of_run<Run, Acc>(entries, start, op, known)
                              : static_cast<Acc>(term_at(known, entries[start], start));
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
    add_part_of_run<Run>(total, entries, first * Run, begin % Run, lesser(end - first * Run, Run),
                         op, transform);
    if (last == first) return;
    if (last > first + 1) next.add(total, sums.at, first + 1, last, op, identity{});
    add_part_of_run<Run>(total, entries, last * Run, 0, end - last * Run, op, transform);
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

}  // namespace layouts::detail
