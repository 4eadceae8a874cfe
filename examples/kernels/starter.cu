// A kernel file for layoutbench. Put your own loop in it, then run:
//
//   layoutbench describe --kernel mine.cu                 compiles it, with no GPU
//   layoutbench --kernel mine.cu --shape my_lengths.txt   ranks the layouts for it

// Optional. Without it, --type decides.
using element = float;  // or: struct element { float x, y, z; int id; };

// Optional: a power of two, up to 1024. With 32, each row gets a warp, and your loop must then
// split the row among those threads, as examples/kernels/search_warp.cu does.
constexpr int threads_per_row = 1;

// Optional, for a kernel whose speed depends on the values:
// __device__ element make_element(size_t row, unsigned i, unsigned long long random) { ... }

// `out` is optional. It has one result for each row, of any plain type, and starts as zeros.
template <class Rows>
__global__ void kernel(Rows rows, float* out) {
  const size_t n = (blockIdx.x * size_t(blockDim.x) + threadIdx.x) / threads_per_row;
  if (n >= rows.rows()) return;
  const size_t r = layouts::row_for(rows, n);  // n, unless the layout sorts its rows
  auto row = rows[r];
  float sum = 0;
  for (unsigned i = 0; i < row.size(); ++i) sum += row[i];
  out[r] = sum;
}
