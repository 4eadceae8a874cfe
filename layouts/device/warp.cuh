// What the threads of a warp or a block do together. CUB has these too, but to include any of it
// makes a small program take half as long again to compile.
#pragma once

#include "layouts/core/portable.cuh"

namespace layouts::detail {

inline constexpr unsigned warp_threads = 32;
inline constexpr unsigned whole_warp = 0xffffffff;

/// A shuffle of any type, given one of words.
template <class T, class Move>
__device__ T shuffle_words(const T& value, const Move& move) {
  unsigned words[divide_up(sizeof(T), sizeof(unsigned))] = {};
  memcpy(words, &value, sizeof(T));
#pragma unroll
  for (unsigned& word : words) word = move(word);
  uninitialized<T> moved;
  memcpy(&moved[0], words, sizeof(T));
  return moved[0];
}

template <class T>
__device__ T shuffle_down(const T& value, unsigned distance) {
  return shuffle_words(value,
                       [&](unsigned word) { return __shfl_down_sync(whole_warp, word, distance); });
}

template <class T>
__device__ T shuffle_up(const T& value, unsigned distance, unsigned lanes = whole_warp) {
  return shuffle_words(value, [&](unsigned word) { return __shfl_up_sync(lanes, word, distance); });
}

template <class T>
__device__ T shuffle(const T& value, unsigned from_lane, unsigned lanes = whole_warp) {
  return shuffle_words(
      value, [&](unsigned word) { return __shfl_sync(lanes, word, static_cast<int>(from_lane)); });
}

/// The lowest `count` bits, for a count of up to 31.
__device__ inline std::uint32_t bits_below(unsigned count) { return (1U << count) - 1; }

/// The memory that launch_sharing() gives a block.
template <class T>
__device__ T* dynamic_shared() {
  extern __shared__ __align__(128) std::byte shared_by_launch[];
  return reinterpret_cast<T*>(shared_by_launch);
}

__device__ inline std::uint32_t warp_max(std::uint32_t value) {
  for (int distance = warp_threads / 2; distance > 0; distance /= 2) {
    value = max(value, __shfl_xor_sync(whole_warp, value, distance));
  }
  return value;
}

template <class Number>
struct scanned {
  Number before;  // the sum over earlier threads
  Number total;
};

/// All Threads of the block call it, with a barrier before they call it again.
template <unsigned Threads, class Number>
__device__ scanned<Number> scan_block(Number value, Number (&warp_totals)[Threads / warp_threads]) {
  const unsigned lane = threadIdx.x % warp_threads;
  Number sum = value;
#pragma unroll
  for (unsigned distance = 1; distance < warp_threads; distance *= 2) {
    const Number earlier = __shfl_up_sync(whole_warp, sum, distance);
    if (lane >= distance) sum += earlier;
  }
  if (lane == warp_threads - 1) warp_totals[threadIdx.x / warp_threads] = sum;
  __syncthreads();
  scanned<Number> found{sum - value, 0};
#pragma unroll
  for (unsigned warp = 0; warp < Threads / warp_threads; ++warp) {
    if (warp < threadIdx.x / warp_threads) found.before += warp_totals[warp];
    found.total += warp_totals[warp];
  }
  return found;
}

/// Leaves in lane 0 the ordered reduction over the first `valid` of `lanes`.
template <class Acc, class Op>
__device__ void reduce_lanes(Acc& value, unsigned valid, unsigned lane, unsigned lanes,
                             const Op& op) {
#pragma unroll
  for (unsigned distance = 1; distance < warp_threads; distance *= 2) {
    if (distance >= lanes) break;
    const Acc later = shuffle_down(value, distance);
    if (lane + distance < valid) value = op(value, later);
  }
}

/// All Threads of the block call it, once in a kernel, and all get the result.
template <unsigned Threads, class Acc, class Op>
__device__ Acc reduce_block(Acc value, const Op& op) {
  __shared__ uninitialized<Acc, Threads / warp_threads> warp_totals;
  reduce_lanes(value, warp_threads, threadIdx.x % warp_threads, warp_threads, op);
  if (threadIdx.x % warp_threads == 0) warp_totals[threadIdx.x / warp_threads] = value;
  __syncthreads();
  value = warp_totals[0];
  for (unsigned warp = 1; warp < Threads / warp_threads; ++warp)
    value = op(value, warp_totals[warp]);
  return value;
}

}  // namespace layouts::detail
