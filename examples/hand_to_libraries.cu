// Layouts handed on without a copy: values and offsets to CUB, pointer tables to batched cuBLAS.
#include <cublas_v2.h>

#include <cub/device/device_segmented_reduce.cuh>
#include <layouts/double_pointer.cuh>
#include <layouts/flattened.cuh>
#include <vector>

#include "example.cuh"

using nested = std::vector<std::vector<float>>;

bool maxima_with_cub() {
  const layouts::flattened<float> data(nested{{1, 5, 2}, {7}});
  layouts::flattened<float> maxima(nested{{0, 0}});
  const auto rows = data.view();
  const auto reduce = [&](void* scratch, std::size_t& bytes) {
    layouts::check(
        cub::DeviceSegmentedReduce::Max(scratch, bytes, rows.values, maxima.view().values, 2,
                                        rows.offsets, rows.offsets + 1),
        "cub::DeviceSegmentedReduce::Max");
  };
  std::size_t bytes = 0;
  reduce(nullptr, bytes);
  const auto scratch = layouts::allocate_in<layouts::device>(bytes);
  reduce(scratch.get(), bytes);

  nested found;
  maxima.download(found);
  return found == nested{{5, 7}};
}

bool products_with_cublas() {
  const layouts::double_pointer<float> matrices(nested{{1, 2, 3, 4}, {0, 1, 1, 0}});
  const layouts::double_pointer<float> x(nested{{1, 1}, {5, 6}});
  layouts::double_pointer<float> y(nested{{0, 0}, {0, 0}});
  const float one = 1;
  const float zero = 0;
  cublasHandle_t library = nullptr;
  if (cublasCreate(&library) != CUBLAS_STATUS_SUCCESS) return false;
  const cublasStatus_t status =
      cublasSgemvBatched(library, CUBLAS_OP_T, 2, 2, &one, matrices.view().pointers, 2,
                         x.view().pointers, 1, &zero, y.view().pointers, 1, 2);
  nested found;
  y.download(found);
  cublasDestroy(library);
  return status == CUBLAS_STATUS_SUCCESS && found == nested{{3, 7}, {6, 5}};
}

bool example() { return maxima_with_cub() && products_with_cublas(); }
