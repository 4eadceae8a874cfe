// The schedules that give each row a fixed group of threads: thread, subwarp, warp and block.
#pragma once

#include "layouts/core/operators.cuh"
#include "layouts/device/packets.cuh"
#include "layouts/schedule/schedule.hpp"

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

/// Where a thread stands in a mapping.
struct group_member {
  unsigned lane;
  unsigned part;
  std::size_t item;  // the row that it works on, which may be past the last

  __device__ explicit group_member(mapping map) {
    const unsigned warp = threadIdx.x / warp_threads;
    lane = threadIdx.x & (map.lanes - 1);
    part = warp & (map.parts - 1);
    const unsigned group =
        ((warp >> map.part_bits) * warp_threads + threadIdx.x % warp_threads) >> map.lane_bits;
    item = std::size_t{blockIdx.x} * (group_threads >> (map.lane_bits + map.part_bits)) + group;
  }
};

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
    const std::uint32_t most = strided<row_type> ? warp_max(each) : each;
    const std::uint32_t share = (most + map.parts - 1) >> map.part_bits;
    each = (share + map.lanes - 1) & -map.lanes;
  }
  const std::uint32_t first = lesser(me.part * each, body.count);
  const std::uint32_t end = first + lesser(each, body.count - first);
  partial<Acc> sum;
  reduce_packets(body, first, end, me.lane, map.lanes, sum, op, term);

  if (map.parts > 1) {
    __shared__ uninitialized<Acc, group_threads> sums;
    if (me.lane == 0 && sum.any) sums[threadIdx.x] = sum.value[0];
    __syncthreads();
    if (!leads) return;
#pragma unroll
    for (unsigned part = 1; part < group_threads / warp_threads; ++part) {
      if (part < map.parts && part * each < body.count) {
        sum.value[0] = op(sum.value[0], sums[threadIdx.x + part * warp_threads]);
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

template <class Job, class Acc, class Op>
void reduce_in_groups(const Job& job, mapping map, const Acc& init, const Op& op, stream_t stream) {
  const std::size_t blocks = map.blocks(job.count());
  if (map.threads() == 1) {
    const auto kernel =
        map.singly ? reduce_by_thread<true, Job, Acc, Op> : reduce_by_thread<false, Job, Acc, Op>;
    return launch_kernel("reduce_by_thread", kernel, blocks, group_threads, stream, job, init, op);
  }
  launch_kernel("reduce_by_group", reduce_by_group<Job, Acc, Op>, blocks, group_threads, stream,
                job, map, init, op);
}

template <class View, class Acc, class Transform>
struct row_reduction {
  View view;
  Acc* out;
  Transform transform;

  std::size_t count() const { return view.rows(); }
  __device__ bool has(std::size_t item) const { return item < view.rows(); }
  __device__ auto row(std::size_t item) const { return view[item]; }
  __device__ Acc& result(std::size_t item) const { return out[item]; }
  __device__ auto term(std::size_t /*item*/) const {
    return [this](const typename View::value_type& value, std::uint32_t /*index*/) {
      return static_cast<Acc>(transform(value));
    };
  }
};

template <class View, class Transform>
__global__ void __launch_bounds__(group_threads)
    transform_by_group(View view, mapping map, Transform transform) {
  const group_member me(map);
  if (me.item >= view.rows()) return;
  transform_together(view[me.item], me.part * map.lanes + me.lane, map.threads(), transform);
}

template <class View, class Visit>
__global__ void __launch_bounds__(group_threads)
    visit_by_group(View view, mapping map, Visit visit) {
  const group_member me(map);
  if (me.item >= view.rows()) return;
  const auto row = view[me.item];
  for (std::uint32_t i = me.part * map.lanes + me.lane; i < row.size(); i += map.threads()) {
    visit(row[i], me.item, i);
  }
}

template <class Visit>
__global__ void __launch_bounds__(group_threads) visit_indices(std::size_t count, Visit visit) {
  const std::size_t index = std::size_t{blockIdx.x} * group_threads + threadIdx.x;
  if (index < count) visit(index);
}

}  // namespace layouts::detail
