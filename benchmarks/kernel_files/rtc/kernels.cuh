// The kernels that are compiled along with a kernel file's own.
#pragma once

#include <cuda/std/type_traits>

#include "benchmarks/kernel_files/facts.hpp"
#include "layouts/all.cuh"

namespace layoutbench::rtc {

/// How many arguments Make needs to give a Value, or 0 if it gives none.
template <class Make, class Value>
__device__ constexpr unsigned arguments_of() {
  if (cuda::std::is_invocable_r_v<Value, Make, size_t, unsigned, unsigned long long>) return 3;
  return cuda::std::is_invocable_r_v<Value, Make, size_t, unsigned> ? 2 : 0;
}

/// A thread for each element. `starts` has each row's first element, and the one after the last.
template <class Value, class Make>
__global__ void make_elements(const size_t* starts, size_t rows, unsigned long long seed,
                              Value* out) {
  const size_t at = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
  if (at >= starts[rows]) return;
  size_t row = 0;
  for (size_t step = size_t{1} << 30; step > 0; step /= 2) {
    if (row + step < rows && starts[row + step] <= at) row += step;
  }
  const auto i = static_cast<unsigned>(at - starts[row]);
  unsigned long long bits = ((seed << 40) + at + 1) * 0x9E3779B97F4A7C15;  // SplitMix64
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  if constexpr (arguments_of<Make, Value>() == 2) out[at] = Make{}(row, i);
  if constexpr (arguments_of<Make, Value>() == 3) out[at] = Make{}(row, i, bits ^ (bits >> 31));
}

/// On one thread. `parts` has room for one for each byte.
template <class Value>
__global__ void list_parts(element_part* parts) {
  layouts::detail::uninitialized<Value> sample;
  layouts::detail::for_each_part(sample[0], [&](const auto& part, size_t offset) {
    *parts++ = {static_cast<unsigned>(offset), sizeof(part)};
  });
}

/// Finds how a plain loop fares with Group threads a row. Takes any grid of whole warps.
template <class View, unsigned Group>
__global__ void survey_warps(View view, bool in_stored_order, warp_totals* totals) {
  constexpr unsigned all = ~0U;
  const unsigned lane = threadIdx.x % 32;
  warp_totals own{};
#pragma unroll 1
  for (size_t thread = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
       thread - lane < view.rows() * Group; thread += size_t{gridDim.x} * blockDim.x) {
    unsigned steps = 0;
    size_t line = 0;
    if (const size_t n = thread / Group; n < view.rows()) {
      const auto row = view[in_stored_order ? layouts::row_for(view, n) : n];
      steps = static_cast<unsigned>((size_t{row.size()} + Group - 1) / Group);
      if (thread % Group < row.size())
        line = layouts::detail::address_of(&row[thread % Group]) / 128;
    }
    for (int apart = 16; apart > 0; apart /= 2)
      steps = max(steps, __shfl_xor_sync(all, steps, apart));
    const bool is_first_on_line = __ffs(__match_any_sync(all, line)) == lane + 1;
    const unsigned lines = __popc(__ballot_sync(all, is_first_on_line && line != 0));
    own = {own.lane_steps + 32ULL * steps, own.first_loads + (lines > 0 ? 1 : 0),
           own.cache_lines + lines};
  }
  if (lane != 0) return;
  atomicAdd(&totals->lane_steps, own.lane_steps);
  atomicAdd(&totals->first_loads, own.first_loads);
  atomicAdd(&totals->cache_lines, own.cache_lines);
}

}  // namespace layoutbench::rtc
