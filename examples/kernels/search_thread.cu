// Counts a word in each row of bytes, by a thread a row. Set it against search_warp.cu.
#include "search.cuh"

template <class Rows>
__global__ void kernel(Rows rows, unsigned* out) {
  const size_t n = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
  if (n >= rows.rows()) return;
  const size_t r = layouts::row_for(rows, n);
  auto row = rows[r];
  unsigned count = 0;
  for (unsigned i = 0; i + word_length <= row.size(); ++i) count += word_starts_at(row, i);
  out[r] = count;
}
