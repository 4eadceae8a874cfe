// What the threads of a warp or a block do together.
#pragma once

#include <cstring>

#include "layouts/core/view.cuh"

namespace layouts::detail {

inline constexpr unsigned warp_threads = 32;
inline constexpr unsigned whole_warp = 0xffffffff;

/// Room for values that need no default constructor and get no initial value.
template <class T, std::size_t Count = 1, std::size_t Alignment = alignof(T)>
union alignas(Alignment) uninitialized {
  T at[Count];

  LAYOUTS_HD uninitialized() {}  // NOLINT(modernize-use-equals-default): that would be deleted
  LAYOUTS_HD T& operator[](std::size_t i) { return at[i]; }
  LAYOUTS_HD const T& operator[](std::size_t i) const { return at[i]; }
};

#ifdef __CUDACC__

template <class T>
__device__ T shuffle_down(const T& value, unsigned distance) {
  unsigned words[divide_up(sizeof(T), sizeof(unsigned))] = {};
  memcpy(words, &value, sizeof(T));
#pragma unroll
  for (unsigned& word : words) word = __shfl_down_sync(whole_warp, word, distance);
  uninitialized<T> moved;
  memcpy(&moved[0], words, sizeof(T));
  return moved[0];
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

#endif

}  // namespace layouts::detail
