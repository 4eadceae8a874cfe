// cuSPARSE's product of a sparse matrix and a vector.
#pragma once

#include "benchmarks/peers/support.cuh"

namespace layoutbench {

template <class T>
inline constexpr cudaDataType data_type = std::is_same_v<T, float> ? CUDA_R_32F : CUDA_R_64F;

using sparse_matrix = std::shared_ptr<cusparseSpMatDescr>;

template <class T>
sparse_matrix csr_matrix(const rows_view<T>& rows, int* columns, std::size_t width) {
  const auto create = [&](cusparseSpMatDescr_t* made) {
    return cusparseCreateCsr(made, rows.rows(), width, rows.plan.shape.elements, rows.offsets,
                             columns, rows.values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                             CUSPARSE_INDEX_BASE_ZERO, data_type<T>);
  };
  return own<cusparseSpMatDescr_t>("cusparseCreateCsr", create, cusparseDestroySpMat);
}

/// y = matrix * x, with the matrix preprocessed. Both vectors are in device memory.
template <class T>
action sparse_product(const sparse_matrix& matrix, std::span<T> x, std::span<T> y,
                      cusparseSpMVAlg_t algorithm) {
  static constexpr T one = 1;
  static constexpr T zero = 0;
  const auto library = own<cusparseHandle_t>("cusparseCreate", cusparseCreate, cusparseDestroy);
  const auto vector_of = [](std::span<T> values) {
    const auto create = [&](cusparseDnVecDescr_t* made) {
      return cusparseCreateDnVec(made, values.size(), values.data(), data_type<T>);
    };
    return own<cusparseDnVecDescr_t>("cusparseCreateDnVec", create, cusparseDestroyDnVec);
  };
  const auto call = [=, in = vector_of(x), out = vector_of(y)](auto step, auto last) {
    return step(library.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix.get(), in.get(),
                &zero, out.get(), data_type<T>, algorithm, last);
  };
  std::size_t bytes = 0;
  check(call(cusparseSpMV_bufferSize, &bytes), "cusparseSpMV_bufferSize");
  const auto scratch = device_array<std::byte>(bytes);
  check(call(cusparseSpMV_preprocess, scratch.get()), "cusparseSpMV_preprocess");
  return [call, scratch] { check(call(cusparseSpMV, scratch.get()), "cusparseSpMV"); };
}

}  // namespace layoutbench
