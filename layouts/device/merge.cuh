// Merging in shared memory. Each thread finds its stretch of the output on the merge path (Odeh and
// others, 2012), and merges it into its registers.
#pragma once

#include "layouts/device/sorted_run.cuh"

namespace layouts::detail {

/// The most threads that merge together.
inline constexpr unsigned merge_threads = 512;

/// The block's dynamic shared memory has a run for each thread.
template <class Keys>
__device__ auto* merge_items() {
  return dynamic_shared<typename Keys::item>();
}

template <class Keys>
LAYOUTS_HD constexpr std::size_t merge_bytes(unsigned threads) {
  return std::size_t{threads} * Keys::run_length * sizeof(typename Keys::item);
}

/// Two sorted stretches of merge_items(), back to back: A is [first, middle) and B [middle, last).
struct stretches {
  std::uint32_t first;
  std::uint32_t middle;
  std::uint32_t last;
};

/// Where in A the merge stands when its output has reached `place`. Ties go to A.
template <class Keys>
__device__ std::uint32_t merge_path(const Keys& keys, stretches both, std::uint32_t place) {
  const auto* items = merge_items<Keys>();
  std::uint32_t low = place - lesser(place - both.first, both.last - both.middle);
  std::uint32_t high = lesser(place, both.middle);
  while (low < high) {
    const std::uint32_t a = (low + high) / 2;
    if (keys.before(items[both.middle + place - 1 - a], items[a])) {
      high = a;
    } else {
      low = a + 1;
    }
  }
  return low;
}

/// With both ends of its stretch known, no load waits for a comparison: the part from A backwards
/// and then the part from B are bitonic.
template <class Keys>
__device__ void merge_bitonic(sorted_run<Keys>& own, std::uint32_t a, std::uint32_t a_end,
                              std::uint32_t b) {
  const std::uint32_t from_a = a_end - a;
  const auto* falling = merge_items<Keys>() + a_end - 1;
  const auto* rising = merge_items<Keys>() + b - from_a;
#pragma unroll
  for (std::uint32_t i = 0; i < Keys::run_length; ++i)
    own.items[i] = *(i < from_a ? falling - i : rising + i);
  own.sort_bitonic();
}

template <class Keys>
__device__ void merge_serially(sorted_run<Keys>& own, const Keys& keys, stretches both,
                               std::uint32_t a, std::uint32_t b) {
  // Past the end it still gives an item of the row, so the comparison needs no branch around it.
  const auto item_at = [&](std::uint32_t i) {
    return merge_items<Keys>()[lesser(i, both.last - 1)];
  };
  auto next_a = item_at(a);
  auto next_b = item_at(b);
#pragma unroll
  for (std::uint32_t i = 0; i < Keys::run_length; ++i) {
    const bool b_is_first = keys.before(next_b, next_a);
    // NOLINTNEXTLINE(readability-implicit-bool-conversion): && and || would make branches
    const bool takes_b = (b < both.last) & ((a >= both.middle) | b_is_first);
    own.items[i] = takes_b ? next_b : next_a;
    const auto next = item_at(takes_b ? ++b : ++a);
    next_a = takes_b ? next_a : next;
    next_b = takes_b ? next : next_b;
  }
}

/// All threads call it. Each that `merges` gets the output that belongs at its own run's place.
template <class Keys>
__device__ void merge_into(sorted_run<Keys>& own, const Keys& keys, stretches both, bool merges) {
  const std::uint32_t place = threadIdx.x * Keys::run_length;
  const std::uint32_t a = merges ? merge_path(keys, both, place) : 0;
  const std::uint32_t b = both.middle + place - a;
  if constexpr (Keys::padded) {
    __shared__ std::uint16_t starts[merge_threads];
    starts[threadIdx.x] = a;
    __syncthreads();
    const bool is_last = place + Keys::run_length == both.last;
    if (merges) merge_bitonic(own, a, is_last ? both.middle : starts[threadIdx.x + 1], b);
  } else {
    if (merges) merge_serially(own, keys, both, a, b);
  }
}

/// The room that `count` items take in a merge.
template <class Keys>
__device__ std::uint32_t with_padding(std::uint32_t count) {
  return Keys::padded ? round_up(count, Keys::run_length) : count;
}

template <class Keys>
__device__ void share_run(const sorted_run<Keys>& own) {
  auto* place = merge_items<Keys>() + threadIdx.x * Keys::run_length;
  own.for_each(Keys::run_length, [&](std::uint32_t i, const auto& item) { place[i] = item; });
}

/// Sorts rows whose runs are in neighbouring threads. This thread has run `number` of a row of
/// `count` items, or a count of 0. All threads call it, and it ends with a barrier.
template <class Keys>
__device__ void sort_together(sorted_run<Keys>& own, const Keys& keys, std::uint32_t number,
                              std::uint32_t count) {
  constexpr std::uint32_t length = Keys::run_length;
  if (count > 0) own.sort(keys, count - number * length);
  const std::uint32_t row_end = (threadIdx.x - number) * length + with_padding<Keys>(count);
#pragma unroll 1
  for (std::uint32_t runs = 1; __syncthreads_or(runs * length < count) != 0; runs *= 2) {
    const std::uint32_t first = (threadIdx.x - (number & (2 * runs - 1))) * length;
    const stretches both{first, first + runs * length, lesser(first + 2 * runs * length, row_end)};
    const bool merges = both.middle < both.last;
    if (merges) share_run(own);
    __syncthreads();
    merge_into(own, keys, both, merges);
  }
}

}  // namespace layouts::detail
