// Counts a word in each row of bytes, by a warp a row. Set it against search_thread.cu.
#include "search.cuh"

constexpr int threads_per_row = 32;

template <class Rows>
__global__ void kernel(Rows rows, unsigned* out) {
  const size_t n = (blockIdx.x * size_t(blockDim.x) + threadIdx.x) / threads_per_row;
  if (n >= rows.rows()) return;
  const size_t r = layouts::row_for(rows, n);
  const unsigned lane = threadIdx.x % threads_per_row;
  auto row = rows[r];
  unsigned count = 0;
  for (unsigned i = lane; i + word_length <= row.size(); i += threads_per_row)
    count += word_starts_at(row, i);
  for (int apart = threads_per_row / 2; apart > 0; apart /= 2)
    count += __shfl_down_sync(~0U, count, apart);
  if (lane == 0) out[r] = count;
}
