// Reducing a staged tile's rows where each term depends on its row and its index. Each thread walks
// an equal stretch of the elements, and so always knows both.
#pragma once

#include "layouts/core/operators.cuh"
#include "layouts/device/tile.cuh"

namespace layouts::detail {

/// Gives the empty rows their result, and notes for each other row the next that is not empty.
template <class View, unsigned Threads, class Acc>
__device__ void skip_empty_rows(const tile<View, Threads>& own, row_end* following, Acc* results,
                                const Acc& init) {
  for (std::uint32_t row = threadIdx.x; row < own.rows(); row += Threads) {
    const std::uint32_t end = own.end_of(row);
    if (own.begin_of(row) == end) {
      results[row] = init;
    } else if (end < own.elements()) {
      following[row] = own.end_of(row + 1) > end ? row + 1 : own.row_with(end);
    }
  }
  __syncthreads();
}

/// What a walk leaves open.
template <class Acc>
struct stretch_end {
  Acc total;                   // of its last row, so far
  std::uint32_t row = 0;       // that row
  std::uint32_t lead_end = 0;  // of the row that ran into the stretch, if one did
};

/// Walks [first, last). Each row that ends before that goes to `results`, or if it began earlier to
/// `lead`. term(k, row, index) is the k-th element's.
template <class View, unsigned Threads, class Acc, class Op, class Term>
__device__ stretch_end<Acc> walk_stretch(const tile<View, Threads>& own, std::uint32_t first,
                                         std::uint32_t last, const row_end* following, Acc* lead,
                                         Acc* results, const Acc& init, const Op& op,
                                         const Term& term) {
  std::uint32_t row = own.row_with(first);
  std::uint32_t index = first - own.begin_of(row) + (row == 0 ? own.from().skip : 0);
  const std::uint32_t lead_end = index > 0 ? own.end_of(row) : 0;
  Acc* target = index > 0 ? lead : results + row;
  Acc total = term(first, row, index);
  if (index == 0) total = op(init, total);
  // Some lane meets the end of a row at nearly every step, so the loop has no branch for that. The
  // compiler would make one, to spare these loads.
  const volatile row_end* ends = own.ends();
  const volatile row_end* next_rows = following;
#pragma unroll 4
  for (std::uint32_t k = first + 1; k < last; ++k) {
    const bool is_next = k == ends[row];
    const std::uint32_t next_row = next_rows[row];
    if (is_next) *target = total;
    row = is_next ? next_row : row;
    target = is_next ? results + row : target;
    index = is_next ? 0 : index + 1;
    total = op(is_next ? init : total, term(k, row, index));
  }
  return {total, row, lead_end};
}

/// All threads call it, with room in `following` for each row. Rows go to `results`, or if they
/// reach the end of a stretch to finish(row, total). Thread 0 gets the tile's part of a first row
/// that began in another.
template <class View, unsigned Threads, class Entry, class Acc, class Op, class Transform,
          class Finish>
__device__ Acc sum_by_stretches(const tile<View, Threads>& own, const Entry* entries,
                                row_end* following, Acc* results, const Acc& init, const Op& op,
                                const Transform& transform, const Finish& finish) {
  // What each stretch has of the row that runs into it; later, with the rest of that in its warp.
  __shared__ uninitialized<Acc, Threads> leads;
  // An odd number of words spreads the threads over the banks.
  constexpr auto in_word = divide_up<std::uint32_t>(sizeof(unsigned), sizeof(Entry));
  const std::uint32_t each = (divide_up(own.elements(), Threads * in_word) | 1) * in_word;
  const std::uint32_t first = threadIdx.x * each;
  const std::uint32_t last = lesser(first + each, own.elements());
  const auto term = [&](std::uint32_t k, std::uint32_t row, std::uint32_t index) {
    return static_cast<Acc>(
        term_of(transform, entries[k], std::size_t{own.from().row} + row, index));
  };
  skip_empty_rows(own, following, results, init);
  stretch_end<Acc> open{init};
  if (first < last)
    open = walk_stretch(own, first, last, following, &leads[threadIdx.x], results, init, op, term);

  const bool only_leads = open.lead_end >= last;
  Acc lead = only_leads || open.lead_end == 0 ? open.total : leads[threadIdx.x];
  const std::uint32_t warp_first = threadIdx.x / warp_threads * warp_threads;
  const std::uint32_t lanes = greater(divide_up(open.lead_end, each), warp_first) - warp_first;
  reduce_lanes(lead, lesser(lanes, warp_threads), threadIdx.x % warp_threads, warp_threads, op);
  leads[threadIdx.x] = lead;
  __syncthreads();
  const auto add_leads = [&](Acc& sum, std::uint32_t thread, std::uint32_t end) {
#pragma unroll 1
    for (; thread * each < end; thread = (thread / warp_threads + 1) * warp_threads)
      sum = op(sum, leads[thread]);
  };
  if (first < last && !only_leads) {
    add_leads(open.total, threadIdx.x + 1, own.end_of(open.row));
    finish(open.row, open.total);
  }
  if (threadIdx.x == 0) add_leads(lead, warp_threads, open.lead_end);
  return lead;
}

}  // namespace layouts::detail
