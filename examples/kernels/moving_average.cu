// An exponential moving average along each row, written back in place by a thread a row.
using element = float;

template <class Rows>
__global__ void kernel(Rows rows) {
  const size_t n = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
  if (n >= rows.rows()) return;
  auto row = rows[layouts::row_for(rows, n)];
  float average = 0;
  for (unsigned i = 0; i < row.size(); ++i) {
    average = 0.9F * average + 0.1F * row[i];
    row[i] = average;
  }
}
