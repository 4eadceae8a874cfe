// The toolkit's row sums, and one kernel written with and without a view.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>

#include "benchmarks/peers/cusparse.cuh"

namespace layoutbench {
namespace {

template <class T>
ready_kernel cub_segmented(const peer_input& input) {
  const rows_view<T>& rows = rows_for<T>(input);
  const auto* offsets = reinterpret_cast<const int*>(rows.offsets);
  return {with_scratch("cub::DeviceSegmentedReduce::Sum", [=, sums = input.call.output<T>()](
                                                              void* scratch, std::size_t& bytes) {
    return cub::DeviceSegmentedReduce::Sum(scratch, bytes, rows.values, sums,
                                           static_cast<int>(rows.rows()), offsets, offsets + 1);
  })};
}

template <class T>
struct write_keys {
  const T* values;
  int* keys;

  __device__ void operator()(T& element, std::size_t row, std::uint32_t /*index*/) const {
    keys[&element - values] = static_cast<int>(row);
  }
};

template <class T>
struct scatter_sums {
  const int* found;
  const int* keys;
  const T* sums;
  T* out;

  __device__ void operator()(std::size_t i) const {
    if (i < static_cast<std::size_t>(*found)) out[keys[i]] = sums[i];
  }
};

/// It leaves empty rows out, and is not charged for putting them back.
template <class T>
ready_kernel cub_by_key(const peer_input& input) {
  const rows_view<T>& rows = rows_for<T>(input);
  const auto keys = device_array<int>(input.shape.elements);
  const auto found_keys = device_array<int>(rows.rows());
  const auto sums = device_array<T>(rows.rows());
  const auto found = device_array<int>(1);
  layouts::for_each_element(rows, write_keys<T>{rows.values, keys.get()});
  const auto reduce = [=, count = static_cast<int>(input.shape.elements)](void* scratch,
                                                                          std::size_t& bytes) {
    return cub::DeviceReduce::ReduceByKey(scratch, bytes, keys.get(), found_keys.get(), rows.values,
                                          sums.get(), found.get(), cuda::std::plus<>{}, count);
  };
  return {with_scratch("cub::DeviceReduce::ReduceByKey", reduce),
          [=, out = input.call.output<T>()] {
            clear(out, rows.rows());
            layouts::for_each_index<device>(
                rows.rows(), scatter_sums<T>{found.get(), found_keys.get(), sums.get(), out});
          }};
}

/// Every column index is 0, the kindest pattern: the vector is one cached 1.
template <class T>
ready_kernel cusparse_spmv(const peer_input& input) {
  const rows_view<T>& rows = rows_for<T>(input);
  const std::size_t width = input.shape.max_length;
  const auto columns = device_array<int>(input.shape.elements);
  const auto x = device_array<T>(width);
  clear(columns.get(), input.shape.elements);
  clear(x.get(), width);
  static constexpr T one = 1;
  device::copy(x.get(), &one, sizeof(one), layouts::direction::upload, nullptr);
  const action multiply =
      sparse_product<T>(csr_matrix(rows, columns.get(), width), {x.get(), width},
                        {input.call.output<T>(), rows.rows()}, CUSPARSE_SPMV_ALG_DEFAULT);
  return {[multiply, columns, x] { multiply(); }};
}

// The same plain kernel twice, to show what a view costs.

template <class T>
struct sum_by_view {
  layouts::flattened_view<T> view;
  T* sums;

  __device__ void operator()(std::size_t index) const {
    const auto row = view[index];
    T sum = 0;
    // NOLINTNEXTLINE(modernize-loop-convert): by index, as the other kernel is
    for (std::uint32_t i = 0; i < row.size(); ++i) sum += row[i];
    sums[index] = sum;
  }
};

template <class T>
struct sum_by_pointers {
  const T* values;
  const std::uint32_t* offsets;
  T* sums;

  __device__ void operator()(std::size_t index) const {
    const T* row = values + offsets[index];
    const std::uint32_t length = offsets[index + 1] - offsets[index];
    T sum = 0;
    for (std::uint32_t i = 0; i < length; ++i) sum += row[i];
    sums[index] = sum;
  }
};

template <class Sum>
ready_kernel thread_per_row(const peer_input& input, Sum sum) {
  constexpr std::size_t longest = 100'000;
  if (input.shape.max_length > longest)
    throw skipped("the longest row would take one thread too long");
  return {[sum, count = input.shape.rows] { layouts::for_each_index<device>(count, sum); }};
}

template <class T>
ready_kernel plain_view(const peer_input& input) {
  return thread_per_row(input, sum_by_view<T>{rows_for<T>(input), input.call.output<T>()});
}

template <class T>
ready_kernel plain_pointers(const peer_input& input) {
  const rows_view<T>& rows = rows_for<T>(input);
  return thread_per_row(input,
                        sum_by_pointers<T>{rows.values, rows.offsets, input.call.output<T>()});
}

template <class T>
void add_reduce_peers(std::vector<kernel_peer>& to) {
  to.insert(to.end(), {{"cub_segmented_reduce", "reduce", cub_segmented<T>, typeid(T)},
                       {"cub_reduce_by_key", "reduce", cub_by_key<T>, typeid(T)},
                       {"cusparse_spmv", "reduce", cusparse_spmv<T>, typeid(T)},
                       {"plain_loop_on_pointers", "reduce", plain_pointers<T>, typeid(T)},
                       {"plain_loop_on_view", "reduce", plain_view<T>, typeid(T)}});
}

}  // namespace

std::vector<kernel_peer> reduce_peers() {
  std::vector<kernel_peer> all;
  add_reduce_peers<float>(all);
  add_reduce_peers<double>(all);
  return all;
}

}  // namespace layoutbench
