// The kernels with which the CUDA backend prepares, watches and calibrates the device.
#pragma once

#include <cstdint>

#include "layouts/device/warp.cuh"

namespace layoutbench {

inline constexpr unsigned probe_threads = 256;
inline constexpr unsigned probe_loads = 4;
inline constexpr std::size_t probe_block_bytes = sizeof(uint4) * probe_threads * probe_loads;

// These three take a block for each probe_block_bytes.

__device__ inline std::size_t probe_index(unsigned load) {
  return (std::size_t{blockIdx.x} * probe_loads + load) * probe_threads + threadIdx.x;
}

/// Word i becomes i + 1.
static __global__ void number_words(uint4* words) {
  for (unsigned load = 0; load < probe_loads; ++load) {
    const auto first = static_cast<unsigned>(probe_index(load) * 4);
    words[probe_index(load)] = {first + 1, first + 2, first + 3, first + 4};
  }
}

/// Reads everything and writes only if it is not what number_words wrote.
static __global__ void check_words(const uint4* words, volatile int* wrong) {
  uint4 loaded[probe_loads];
  for (unsigned load = 0; load < probe_loads; ++load) loaded[load] = words[probe_index(load)];
  unsigned difference = 0;
  for (unsigned load = 0; load < probe_loads; ++load) {
    const auto first = static_cast<unsigned>(probe_index(load) * 4);
    const uint4 word = loaded[load];
    difference |= (word.x + word.y + word.z + word.w) ^ (4 * first + 10);
  }
  if (difference != 0) *wrong = 1;
}

static __global__ void copy_words(const uint4* from, uint4* to) {
  uint4 loaded[probe_loads];
  for (unsigned load = 0; load < probe_loads; ++load) loaded[load] = from[probe_index(load)];
  for (unsigned load = 0; load < probe_loads; ++load) to[probe_index(load)] = loaded[load];
}

struct clock_reading {
  double cycles_per_ns;
  std::uint64_t longest_gap_ns;  // in which the kernel did not run
};

/// Keeps the stream busy for a set time, so it can never deadlock, and reads the clocks meanwhile.
static __global__ void hold(std::uint64_t duration_ns, clock_reading* reading) {
  const auto now = [] {
    std::uint64_t ns = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
    return ns;
  };
  const std::uint64_t start = now();
  const long long first_cycle = clock64();
  std::uint64_t last = start;
  std::uint64_t longest_gap = 0;
  while (last - start < duration_ns) {
    const std::uint64_t time = now();
    longest_gap = max(longest_gap, time - last);
    last = time;
  }
  *reading = {static_cast<double>(clock64() - first_cycle) / static_cast<double>(last - start),
              longest_gap};
}

}  // namespace layoutbench
