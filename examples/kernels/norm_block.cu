// The Euclidean norm of each long row, by a block a row and CUB.
#include <cub/block/block_reduce.cuh>

using element = float;
constexpr int threads_per_row = 256;  // past 32, this is also the block's size

template <class Rows>
__global__ void kernel(Rows rows, float* out) {
  using block_sum = cub::BlockReduce<float, threads_per_row>;
  __shared__ typename block_sum::TempStorage storage;
  const size_t r = layouts::row_for(rows, blockIdx.x);
  auto row = rows[r];
  float squares = 0;
  for (unsigned i = threadIdx.x; i < row.size(); i += threads_per_row) squares += row[i] * row[i];
  squares = block_sum(storage).Sum(squares);
  if (threadIdx.x == 0) out[r] = sqrtf(squares);
}
