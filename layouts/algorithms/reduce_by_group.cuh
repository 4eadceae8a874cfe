// Reduction by a fixed group of threads for each row.
#pragma once

#include "layouts/core/operators.cuh"
#include "layouts/core/view.cuh"
#include "layouts/device/groups.cuh"
#include "layouts/device/packets.cuh"
#include "layouts/memory/cuda.cuh"

namespace layouts::detail {

/// A running result that may have nothing in it yet, since an operator need have no identity.
template <class Acc>
struct partial {
  uninitialized<Acc> value;
  bool any = false;

  template <class Op>
  __device__ void add(const Acc& next, const Op& op) {
    value[0] = any ? op(value[0], next) : next;
    any = true;
  }
};

/// Adds packets [first, end) to lane 0's total. Each lane takes neighbouring packets, so that one
/// round of shuffles serves them all. The whole warp keeps in step, so those need no masks.
template <class Row, class Acc, class Op, class Term>
__device__ void reduce_packets(const packets<Row>& body, std::uint32_t first, std::uint32_t end,
                               unsigned lane, unsigned lanes, partial<Acc>& total, const Op& op,
                               const Term& term) {
  burst<Row> next(body);
  const auto load_next = [&] {
    next.load(first + lane * next.size, end);
    body.prefetch(first + (lanes + lane) * next.size, end);
  };
  load_next();
#pragma unroll 1
  for (bool more = true; more;) {
    partial<Acc> own;
    next.for_each([&](const auto& value, std::uint32_t index) { own.add(term(value, index), op); });
    const std::uint32_t taken = lesser(end - first, lanes * next.size);
    first += taken;
    more = __any_sync(whole_warp, first < end) != 0;
    if (more) load_next();
    reduce_lanes(own.value[0], divide_up(taken, next.size), lane, lanes, op);
    if (own.any) total.add(own.value[0], op);
  }
}

// A reduction is described by a Job: count() items, and for each its row(item), its term(item),
// which is a function of an element and its index, and where its result(item) goes.

template <bool Singly, class Job, class Acc, class Op>
__global__ void __launch_bounds__(group_threads) reduce_by_thread(Job job, Acc total, Op op) {
  const std::size_t item = std::size_t{blockIdx.x} * group_threads + threadIdx.x;
  if (!job.has(item)) return;
  const auto term = job.term(item);
  const auto add = [&](const auto& value, std::uint32_t index) {
    total = op(total, term(value, index));
  };
  if constexpr (Singly) {
    read_singly(job.row(item), add);
  } else {
    read_in_order(job.row(item), add);
  }
  job.result(item) = total;
}

/// Shared memory has room for one of these from each warp, but not from each thread.
template <class Acc>
inline constexpr bool is_bulky = sizeof(Acc) > 192;

template <class Job, class Acc, class Op>
__global__ void __launch_bounds__(group_threads)
    reduce_by_group(Job job, mapping map, Acc init, Op op) {
  const group_member me(map);
  const bool used = job.has(me.item);
  const std::size_t item = used ? me.item : 0;
  const auto row = job.row(item);
  const auto term = job.term(item);
  using row_type = std::remove_const_t<decltype(row)>;
  const packets<row_type> body(row, used);
  const bool leads = used && me.lane == 0 && me.part == 0;
  const edge<row_type> head(row, 0, leads ? body.head : 0);
  const edge<row_type> tail(row, body.tail(), leads ? body.length : 0);

  std::uint32_t each = body.count;
  if (map.parts > 1) {
    // Rows that share a warp are cut at the same places, or interleaved rows would not coalesce.
    const std::uint32_t most = interleaved<row_type> ? warp_max(each) : each;
    const std::uint32_t share = (most + map.parts - 1) >> map.part_bits;
    each = (share + map.lanes - 1) & -map.lanes;
  }
  const std::uint32_t first = lesser(me.part * each, body.count);
  const std::uint32_t end = first + lesser(each, body.count - first);
  partial<Acc> sum;
  reduce_packets(body, first, end, me.lane, map.lanes, sum, op, term);

  if (map.parts > 1) {
    constexpr unsigned sharing = is_bulky<Acc> ? warp_threads : 1;
    __shared__ uninitialized<Acc, group_threads / sharing> sums;
    if (me.lane == 0 && sum.any) sums[threadIdx.x / sharing] = sum.value[0];
    __syncthreads();
    if (!leads) return;
#pragma unroll
    for (unsigned part = 1; part < group_threads / warp_threads; ++part) {
      if (part < map.parts && part * each < body.count) {
        sum.value[0] = op(sum.value[0], sums[(threadIdx.x + part * warp_threads) / sharing]);
      }
    }
  }
  if (!leads) return;
  const auto add = [&](const auto& value, std::uint32_t index) {
    init = op(init, term(value, index));
  };
  head.for_each(add);
  if (sum.any) init = op(init, sum.value[0]);
  tail.for_each(add);
  job.result(item) = init;
}

/// For a mapping of several threads.
template <class Job, class Acc, class Op>
void reduce_together(const Job& job, mapping map, const Acc& init, const Op& op, stream_t stream) {
  if (is_bulky<Acc> && map.lanes < warp_threads) map = {map.threads(), 1};
  launch_kernel("reduce_by_group", reduce_by_group<Job, Acc, Op>, map.blocks(job.count()),
                group_threads, stream, job, map, init, op);
}

template <bool Singly, class Job, class Acc, class Op>
void reduce_alone(const Job& job, const Acc& init, const Op& op, stream_t stream) {
  launch_kernel("reduce_by_thread", reduce_by_thread<Singly, Job, Acc, Op>,
                divide_up(job.count(), group_threads), group_threads, stream, job, init, op);
}

template <class Job, class Acc, class Op>
void reduce_in_groups(const Job& job, mapping map, const Acc& init, const Op& op, stream_t stream) {
  if (map.threads() > 1) return reduce_together(job, map, init, op, stream);
  map.singly ? reduce_alone<true>(job, init, op, stream)
             : reduce_alone<false>(job, init, op, stream);
}

template <class View, class Acc, class Transform>
struct row_reduction {
  View view;
  Acc* out;
  Transform transform;

  std::size_t count() const { return view.rows(); }
  __device__ bool has(std::size_t item) const { return item < view.rows(); }
  __device__ auto row(std::size_t item) const { return stored_at(view, item); }
  __device__ Acc& result(std::size_t item) const { return out[row_for(view, item)]; }
  __device__ auto term(std::size_t item) const {
    return [this, row = row_for(view, item)](const value_of<View>& value, std::uint32_t index) {
      return static_cast<Acc>(term_of(transform, value, row, index));
    };
  }
};

}  // namespace layouts::detail
