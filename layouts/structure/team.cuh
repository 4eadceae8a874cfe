// The threads that build one window's tables: one on the host, or a block on the device. Code that
// is written for a team serves both.
#pragma once

#include "layouts/core/extent.cuh"

#ifdef __CUDACC__
#include "layouts/device/warp.cuh"
#endif

namespace layouts::detail {

struct one_thread {
  // A radix sort counts digits of so many bits, in parts of so many rows.
  static constexpr std::uint32_t digit_bits = 8;
  static constexpr std::uint32_t part_rows = window_rows;

  LAYOUTS_NO_SPACE_CHECK
  template <class Work>
  LAYOUTS_HD static void for_each(std::size_t count, const Work& work) {
    for (std::size_t i = 0; i < count; ++i) work(i);
  }

  LAYOUTS_NO_SPACE_CHECK
  template <class Number, class ValueOf>
  LAYOUTS_HD static void fill(Number* values, std::uint32_t count, const ValueOf& value_of) {
    for (std::uint32_t i = 0; i < count; ++i) values[i] = value_of(i);
  }

  /// An exclusive sum in place, with the total in values[count].
  template <class Number>
  LAYOUTS_HD static void scan(Number* values, std::uint32_t count) {
    Number total = 0;
    for (std::uint32_t i = 0; i < count; ++i) {
      const Number next = values[i];
      values[i] = total;
      total += next;
    }
    values[count] = total;
  }
};

inline constexpr unsigned team_threads = 256;

#ifdef __CUDACC__

/// Each call ends with a barrier.
struct one_block {
  static constexpr std::uint32_t digit_bits = 4;
  // An odd number has no bank conflicts.
  static constexpr std::uint32_t part_rows = window_rows / team_threads + 1;

  template <class Work>
  __device__ static void for_each(std::size_t count, const Work& work) {
#pragma unroll 1
    for (std::size_t i = threadIdx.x; i < count; i += team_threads) work(i);
    __syncthreads();
  }

  /// values[i] = value_of(i), with several loads in flight.
  template <class Number, class ValueOf>
  __device__ static void fill(Number* values, std::uint32_t count, const ValueOf& value_of) {
#pragma unroll 4
    for (std::uint32_t i = threadIdx.x; i < count; i += team_threads) values[i] = value_of(i);
    __syncthreads();
  }

  template <class Number>
  __device__ static void scan(Number* values, std::uint32_t count) {
    using sum = decltype(Number{} + 0U);
    __shared__ sum warp_totals[team_threads / warp_threads];
    const std::uint32_t first = lesser(threadIdx.x * part_rows, count);
    const std::uint32_t last = lesser(first + part_rows, count);
    sum own = 0;
#pragma unroll 1
    for (std::uint32_t i = first; i < last; ++i) own += values[i];
    auto [before, total] = scan_block<team_threads>(own, warp_totals);
#pragma unroll 1
    for (std::uint32_t i = first; i < last; ++i) {
      const Number next = values[i];
      values[i] = static_cast<Number>(before);
      before += next;
    }
    if (threadIdx.x == 0) values[count] = static_cast<Number>(total);
    __syncthreads();
  }
};

#endif

}  // namespace layouts::detail
