// Scan, softmax and filter as they are put together from CUB's calls over all elements.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "benchmarks/cases/filter.cuh"
#include "benchmarks/peers/support.cuh"

namespace layoutbench {
namespace {

using workloads::filter;

struct mark_start {
  const std::uint32_t* offsets;
  std::uint32_t elements;
  int* keys;

  __device__ void operator()(std::size_t row) const {
    if (offsets[row] > 0 && offsets[row] < elements) keys[offsets[row]] = 1;
  }
};

/// For each element, how many rows that are not empty come before its own. It is not timed.
std::shared_ptr<int> keys_of(const rows_view<float>& rows) {
  const auto count = static_cast<std::uint32_t>(rows.plan.shape.elements);
  auto keys = device_array<int>(count);
  clear(keys.get(), count);
  layouts::for_each_index<device>(rows.rows(), mark_start{rows.offsets, count, keys.get()});
  with_scratch("cub::DeviceScan::InclusiveSum", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, keys.get(), static_cast<int>(count));
  })();
  return keys;
}

ready_kernel scan_by_key(const peer_input& input) {
  const rows_view<float>& rows = rows_for<float>(input);
  const auto count = static_cast<int>(input.shape.elements);
  return {with_scratch("cub::DeviceScan::InclusiveSumByKey",
                       [=, keys = keys_of(rows)](void* scratch, std::size_t& bytes) {
                         return cub::DeviceScan::InclusiveSumByKey(scratch, bytes, keys.get(),
                                                                   rows.values, rows.values, count);
                       })};
}

/// One instance of CUB's kernel serves both reductions.
struct largest_or_sum {
  bool sums;
  __device__ float operator()(float a, float b) const { return sums ? a + b : fmaxf(a, b); }
};

struct apply_total {
  float* values;
  const int* keys;
  const float* totals;
  bool sums;

  __device__ void operator()(std::size_t i) const {
    const float total = totals[keys[i]];
    values[i] = sums ? values[i] / total : expf(values[i] - total);
  }
};

/// CUDA 12's CUB takes the keys' type from where they go.
template <class Key>
struct discarded : thrust::discard_iterator<> {
  using value_type = Key;
};

/// Each row's largest, the exponentials, their sums and the quotients, in four passes.
ready_kernel softmax_by_key(const peer_input& input) {
  const rows_view<float>& rows = rows_for<float>(input);
  const auto count = static_cast<int>(input.shape.elements);
  const auto keys = keys_of(rows);
  using key = std::remove_cvref_t<decltype(*keys.get())>;
  const auto totals = device_array<float>(rows.rows());
  const auto step = [&](bool sums) -> action {
    const action reduce =
        with_scratch("cub::DeviceReduce::ReduceByKey", [=](void* scratch, std::size_t& bytes) {
          return cub::DeviceReduce::ReduceByKey(
              scratch, bytes, keys.get(), discarded<key>{}, rows.values, totals.get(),
              thrust::make_discard_iterator(), largest_or_sum{sums}, count);
        });
    return [=] {
      reduce();
      layouts::for_each_index<device>(count,
                                      apply_total{rows.values, keys.get(), totals.get(), sums});
    };
  };
  return {[first = step(false), second = step(true)] {
    first();
    second();
  }};
}

/// 1 for an element that is kept, and 0 for the others and for the end.
struct keep_flag {
  const float* values;
  int count;
  __device__ int operator()(int i) const {
    return i < count && filter::is_positive{}(values[i]) ? 1 : 0;
  }
};

struct scatter_kept {
  const float* values;
  const int* places;
  float* out;

  __device__ void operator()(std::size_t i) const {
    const float x = values[i];
    const int place = places[i];
    if (filter::is_positive{}(x)) out[place] = x;
  }
};

struct gather_offsets {
  const std::uint32_t* offsets;
  const int* places;
  std::uint32_t* out;

  __device__ void operator()(std::size_t row) const { out[row] = places[offsets[row]]; }
};

ready_kernel scan_and_scatter(const peer_input& input) {
  const rows_view<float>& rows = rows_for<float>(input);
  if (input.shape.elements == INT32_MAX) throw skipped("it is called with 32-bit indices");
  const auto count = static_cast<int>(input.shape.elements);
  const auto places = device_array<int>(input.shape.elements + 1);
  const auto flags = thrust::make_transform_iterator(thrust::make_counting_iterator(0),
                                                     keep_flag{rows.values, count});
  const action scan =
      with_scratch("cub::DeviceScan::ExclusiveSum", [=](void* scratch, std::size_t& bytes) {
        return cub::DeviceScan::ExclusiveSum(scratch, bytes, flags, places.get(), count + 1);
      });
  return {[=, out = filter::output<float>(input.call.output_bytes, rows.rows())] {
    scan();
    layouts::for_each_index<device>(count, scatter_kept{rows.values, places.get(), out.values});
    layouts::for_each_index<device>(rows.rows() + 1,
                                    gather_offsets{rows.offsets, places.get(), out.offsets});
  }};
}

}  // namespace

std::vector<kernel_peer> scan_peers() {
  return {{"cub_scan_by_key", "scan", scan_by_key, typeid(float)},
          {"cub_softmax_by_key", "softmax", softmax_by_key, typeid(float)},
          {"cub_scan_and_scatter", "filter", scan_and_scatter, typeid(float)}};
}

}  // namespace layoutbench
