// A jagged tensor as PyTorch holds it, values and 64-bit offsets on the device, handed in and out.
#include <layouts/all.cuh>
#include <vector>

#include "example.cuh"

// With libtorch these are tensor.data_ptr<T>() and at::cuda::getCurrentCUDAStream().
struct JaggedTensor {
  float* values;
  const std::int64_t* offsets;
  std::size_t rows;
};

/// Writes each row divided by its sum to `dense`, which is as wide as the longest row, with
/// zeros after it.
void normalize_to_dense(JaggedTensor in, float* sums, float* dense, cudaStream_t stream) {
  const auto jagged = layouts::borrow(in.values, in.offsets, in.rows, {.stream = stream});
  layouts::reduce_rows(jagged.view(), sums, {.stream = stream});
  layouts::for_each_element(jagged.view(),
                            [=] __device__(float& x, std::size_t row, unsigned) { x /= sums[row]; },
                            {.stream = stream});

  const layouts::padded<float> padded(jagged.view(), layouts::pad_with{0.0F}, {.stream = stream});
  layouts::check(cudaMemcpyAsync(dense, padded.view().values,
                                 in.rows * padded.extent().longest * sizeof(float),
                                 cudaMemcpyDeviceToDevice, stream),
                 "cudaMemcpyAsync");
}

bool example() {
  // One-row arrays stand in for the tensors.
  const layouts::flattened<float> values(std::vector<std::vector<float>>{{1, 3, 5, 2, 2, 4}});
  const layouts::flattened<std::int64_t> offsets(
      std::vector<std::vector<std::int64_t>>{{0, 2, 3, 6}});
  const layouts::flattened<float> outputs(
      std::vector{std::vector<float>(3, -1), std::vector<float>(9, -1)});

  float* sums = outputs.view().values;
  normalize_to_dense({values.view().values, offsets.view().values, 3}, sums, sums + 3, nullptr);

  std::vector<std::vector<float>> found;
  outputs.download(found);
  return found ==
         std::vector<std::vector<float>>{{4, 5, 8}, {0.25, 0.75, 0, 1, 0, 0, 0.25, 0.25, 0.5}};
}
