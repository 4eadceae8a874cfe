// The toolkit's row sums and matrix-vector products, and one kernel written with and without a
// view.
#include <cublas_v2.h>
#include <cusparse.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>

#include "benchmarks/peers/peers.hpp"
#include "layouts/algorithms/all.cuh"
#include "layouts/flattened.cuh"

namespace layoutbench {
namespace {

using layouts::check;
using layouts::device;
using rows_view = layouts::planned<layouts::flattened_view<float>, device>;

constexpr float one = 1;
constexpr float zero = 0;

[[noreturn]] void fail(const std::string& call, const char* why, bool for_lack_of_memory) {
  if (for_lack_of_memory) throw layouts::out_of_memory(call + ": " + why);
  throw layouts::error(call + ": " + why);
}

void check(cusparseStatus_t status, const char* call) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  fail(call, cusparseGetErrorString(status), status == CUSPARSE_STATUS_ALLOC_FAILED);
}

void check(cublasStatus_t status, const char* call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  fail(call, cublasGetStatusString(status), status == CUBLAS_STATUS_ALLOC_FAILED);
}

template <class T>
std::shared_ptr<T> device_array(std::size_t count) {
  buffer memory = layouts::allocate_in<device>(std::max<std::size_t>(count, 1) * sizeof(T));
  return {memory, reinterpret_cast<T*>(memory.get())};
}

template <class T>
void clear(T* values, std::size_t count) {
  check(cudaMemsetAsync(values, 0, count * sizeof(T)), "cudaMemsetAsync", {count * sizeof(T)});
}

/// Makes a library object with `create`, and owns it.
template <class Handle, class Create, class Destroy>
std::shared_ptr<std::remove_pointer_t<Handle>> own(const char* call, Create create,
                                                   Destroy destroy) {
  Handle handle = nullptr;
  check(create(&handle), call);
  return {handle, destroy};
}

const rows_view& rows_for(const peer_input& input) {
  if (input.shape.elements > INT32_MAX) throw skipped("it is called with 32-bit indices");
  return *static_cast<const rows_view*>(input.flattened);
}

/// CUB sizes its scratch by a first call.
template <class Call>
action with_scratch(const char* name, const Call& call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes), name);
  return [=, scratch = device_array<std::byte>(bytes)]() mutable {
    check(call(scratch.get(), bytes), name);
  };
}

ready_peer cub_segmented(const peer_input& input) {
  const rows_view& rows = rows_for(input);
  const auto* offsets = reinterpret_cast<const int*>(rows.offsets);
  return {with_scratch("cub::DeviceSegmentedReduce::Sum", [=, sums = input.call.output<float>()](
                                                              void* scratch, std::size_t& bytes) {
    return cub::DeviceSegmentedReduce::Sum(scratch, bytes, rows.values, sums,
                                           static_cast<int>(rows.rows()), offsets, offsets + 1);
  })};
}

struct write_keys {
  const float* values;
  int* keys;

  __device__ void operator()(float& element, std::size_t row, std::uint32_t /*index*/) const {
    keys[&element - values] = static_cast<int>(row);
  }
};

struct scatter_sums {
  const int* found;
  const int* keys;
  const float* sums;
  float* out;

  __device__ void operator()(std::size_t i) const {
    if (i < static_cast<std::size_t>(*found)) out[keys[i]] = sums[i];
  }
};

/// It leaves empty rows out, and is not charged for putting them back.
ready_peer cub_by_key(const peer_input& input) {
  const rows_view& rows = rows_for(input);
  const auto keys = device_array<int>(input.shape.elements);
  const auto found_keys = device_array<int>(rows.rows());
  const auto sums = device_array<float>(rows.rows());
  const auto found = device_array<int>(1);
  layouts::for_each_element(rows, write_keys{rows.values, keys.get()});
  const auto reduce = [=, count = static_cast<int>(input.shape.elements)](void* scratch,
                                                                          std::size_t& bytes) {
    return cub::DeviceReduce::ReduceByKey(scratch, bytes, keys.get(), found_keys.get(), rows.values,
                                          sums.get(), found.get(), cuda::std::plus<>{}, count);
  };
  return {with_scratch("cub::DeviceReduce::ReduceByKey", reduce),
          [=, out = input.call.output<float>()] {
            clear(out, rows.rows());
            layouts::for_each_index<device>(
                rows.rows(), scatter_sums{found.get(), found_keys.get(), sums.get(), out});
          }};
}

/// Every column index is 0, the kindest pattern: the vector is one cached 1.
ready_peer cusparse_spmv(const peer_input& input) {
  const rows_view& rows = rows_for(input);
  const auto height = static_cast<std::int64_t>(rows.rows());
  const auto width = static_cast<std::int64_t>(input.shape.max_length);
  const auto columns = device_array<int>(input.shape.elements);
  const auto ones = device_array<float>(input.shape.max_length);
  clear(columns.get(), input.shape.elements);
  clear(ones.get(), input.shape.max_length);
  device::copy(ones.get(), &one, sizeof(one), layouts::direction::upload, nullptr);

  const auto library = own<cusparseHandle_t>("cusparseCreate", cusparseCreate, cusparseDestroy);
  const auto create_matrix = [&](cusparseSpMatDescr_t* made) {
    return cusparseCreateCsr(made, height, width, static_cast<std::int64_t>(input.shape.elements),
                             rows.offsets, columns.get(), rows.values, CUSPARSE_INDEX_32I,
                             CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
  };
  const auto matrix =
      own<cusparseSpMatDescr_t>("cusparseCreateCsr", create_matrix, cusparseDestroySpMat);
  const auto vector_of = [](std::int64_t size, float* values) {
    const auto create = [&](cusparseDnVecDescr_t* made) {
      return cusparseCreateDnVec(made, size, values, CUDA_R_32F);
    };
    return own<cusparseDnVecDescr_t>("cusparseCreateDnVec", create, cusparseDestroyDnVec);
  };
  const auto call = [=, x = vector_of(width, ones.get()),
                     y = vector_of(height, input.call.output<float>())](auto step, auto last) {
    return step(library.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix.get(), x.get(), &zero,
                y.get(), CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, last);
  };
  std::size_t bytes = 0;
  check(call(cusparseSpMV_bufferSize, &bytes), "cusparseSpMV_bufferSize");
  const auto scratch = device_array<std::byte>(bytes);
  check(call(cusparseSpMV_preprocess, scratch.get()), "cusparseSpMV_preprocess");
  return {
      [call, scratch, columns, ones] { check(call(cusparseSpMV, scratch.get()), "cusparseSpMV"); }};
}

/// To cuBLAS a row-major matrix is its own transpose.
ready_peer cublas_gemv(const peer_input& input) {
  const rows_view& rows = rows_for(input);
  const auto library = own<cublasHandle_t>("cublasCreate", cublasCreate, cublasDestroy);
  const auto height = static_cast<int>(input.shape.height);
  const auto width = static_cast<int>(input.shape.width);
  return {[=, call = input.call] {
    check(cublasSgemvStridedBatched(library.get(), CUBLAS_OP_T, width, height, &one, rows.values,
                                    width, std::int64_t{height} * width, call.input<float>(), 1,
                                    width, &zero, call.output<float>(), 1, height,
                                    static_cast<int>(rows.rows())),
          "cublasSgemvStridedBatched");
  }};
}

// The same plain kernel twice, to show what a view costs.

struct sum_by_view {
  layouts::flattened_view<float> view;
  float* sums;

  __device__ void operator()(std::size_t index) const {
    const auto row = view[index];
    float sum = 0;
    // NOLINTNEXTLINE(modernize-loop-convert): by index, as the other kernel is
    for (std::uint32_t i = 0; i < row.size(); ++i) sum += row[i];
    sums[index] = sum;
  }
};

struct sum_by_pointers {
  const float* values;
  const std::uint32_t* offsets;
  float* sums;

  __device__ void operator()(std::size_t index) const {
    const float* row = values + offsets[index];
    const std::uint32_t length = offsets[index + 1] - offsets[index];
    float sum = 0;
    for (std::uint32_t i = 0; i < length; ++i) sum += row[i];
    sums[index] = sum;
  }
};

template <class Sum>
ready_peer thread_per_row(const peer_input& input, Sum sum) {
  constexpr std::size_t longest = 100'000;
  if (input.shape.max_length > longest)
    throw skipped("the longest row would take one thread too long");
  return {[sum, count = input.shape.rows] { layouts::for_each_index<device>(count, sum); }};
}

ready_peer plain_view(const peer_input& input) {
  return thread_per_row(input, sum_by_view{rows_for(input), input.call.output<float>()});
}

ready_peer plain_pointers(const peer_input& input) {
  const rows_view& rows = rows_for(input);
  return thread_per_row(input,
                        sum_by_pointers{rows.values, rows.offsets, input.call.output<float>()});
}

}  // namespace

std::vector<kernel_peer> kernel_peers() {
  return {{"cub_segmented_reduce", "reduce", cub_segmented},
          {"cub_reduce_by_key", "reduce", cub_by_key},
          {"cusparse_spmv", "reduce", cusparse_spmv},
          {"plain_loop_on_pointers", "reduce", plain_pointers},
          {"plain_loop_on_view", "reduce", plain_view},
          {"cublas_gemv", "matvec", cublas_gemv}};
}

}  // namespace layoutbench
