// cuSPARSE on spmv's matrix, in CSR and in sliced ELL.
#include "benchmarks/cases/spmv.cuh"
#include "benchmarks/peers/cusparse.cuh"

namespace layoutbench {
namespace {

template <class T>
workloads::sparse_input<T> input_of(const peer_input& input) {
  return workloads::spmv::input_of(rows_for<T>(input), input.call);
}

template <class T>
action multiply(const peer_input& input, const sparse_matrix& matrix, cusparseSpMVAlg_t algorithm) {
  return sparse_product<T>(matrix, {input_of<T>(input).x, matrix_width(input.shape)},
                           {input.call.output<T>(), input.shape.rows}, algorithm);
}

template <class T, cusparseSpMVAlg_t Algorithm>
ready_kernel in_csr(const peer_input& input) {
  const sparse_matrix matrix =
      csr_matrix(rows_for<T>(input), input_of<T>(input).columns, matrix_width(input.shape));
  return {multiply<T>(input, matrix, Algorithm)};
}

constexpr std::size_t slice_rows = layouts::slice_rows;

/// Where each slice starts, and the end. Each is as long as its longest row.
std::vector<int> slice_offsets(const std::uint32_t* on_device, std::size_t rows) {
  std::vector<std::uint32_t> offsets(rows + 1);
  device::copy(offsets.data(), on_device, offsets.size() * sizeof(offsets[0]),
               layouts::direction::download, nullptr);
  device::wait(nullptr);
  std::vector<int> starts{0};
  for (std::size_t first = 0; first < rows; first += slice_rows) {
    std::size_t longest = 0;
    for (std::size_t row = first; row < std::min(rows, first + slice_rows); ++row)
      longest = std::max<std::size_t>(longest, offsets[row + 1] - offsets[row]);
    const std::size_t end = starts.back() + longest * slice_rows;
    if (end > INT32_MAX) throw skipped("with its padding, it is past 32-bit indices");
    starts.push_back(static_cast<int>(end));
  }
  return starts;
}

template <class T>
struct place_in_slice {
  const T* csr_values;
  const int* csr_columns;
  const int* starts;
  T* values;
  int* columns;

  __device__ void operator()(T& value, std::size_t row, std::uint32_t index) const {
    const std::size_t slot = starts[row / slice_rows] + index * slice_rows + row % slice_rows;
    values[slot] = value;
    columns[slot] = csr_columns[&value - csr_values];
  }
};

template <class T>
ready_kernel in_sliced_ell(const peer_input& input) {
  constexpr std::size_t longest = 100'000;
  if (input.shape.max_length > longest)
    throw skipped("the longest row would take one thread too long");
  const rows_view<T>& rows = rows_for<T>(input);
  const std::vector<int> on_host = slice_offsets(rows.offsets, rows.rows());
  const std::size_t slots = on_host.back();
  const auto starts = device_array<int>(on_host.size());
  const auto values = device_array<T>(slots);
  const auto columns = device_array<int>(slots);
  device::copy(starts.get(), on_host.data(), on_host.size() * sizeof(int),
               layouts::direction::upload, nullptr);
  clear(values.get(), slots);
  // A column of -1 marks the padding.
  check(cudaMemsetAsync(columns.get(), 0xff, slots * sizeof(int)), "cudaMemsetAsync");
  layouts::for_each_element(rows, place_in_slice<T>{rows.values, input_of<T>(input).columns,
                                                    starts.get(), values.get(), columns.get()});
  const auto create = [&](cusparseSpMatDescr_t* made) {
    return cusparseCreateSlicedEll(made, rows.rows(), matrix_width(input.shape),
                                   input.shape.elements, slots, slice_rows, starts.get(),
                                   columns.get(), values.get(), CUSPARSE_INDEX_32I,
                                   CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, data_type<T>);
  };
  const action product = multiply<T>(
      input, own<cusparseSpMatDescr_t>("cusparseCreateSlicedEll", create, cusparseDestroySpMat),
      CUSPARSE_SPMV_SELL_ALG1);
  return {[product, starts, values, columns] { product(); }};
}

template <class T>
void add_spmv_peers(std::vector<kernel_peer>& to) {
  to.insert(to.end(), {{"cusparse_csr_alg1", "spmv", in_csr<T, CUSPARSE_SPMV_CSR_ALG1>, typeid(T)},
                       {"cusparse_csr_alg2", "spmv", in_csr<T, CUSPARSE_SPMV_CSR_ALG2>, typeid(T)},
                       {"cusparse_sliced_ell", "spmv", in_sliced_ell<T>, typeid(T)}});
}

}  // namespace

std::vector<kernel_peer> spmv_peers() {
  std::vector<kernel_peer> all;
  add_spmv_peers<float>(all);
  add_spmv_peers<double>(all);
  return all;
}

}  // namespace layoutbench
