// A sparse matrix times a vector, by a thread a row. Under soa, `flattened` is the usual CSR, and
// `sorted_sliced` is SELL-C-σ.
struct element {
  float value;
  unsigned column;
};

constexpr unsigned columns = 1 << 22;  // further rows start over
__device__ float x[columns];

__global__ void setup() {
  for (unsigned c = blockIdx.x * blockDim.x + threadIdx.x; c < columns; c += gridDim.x * blockDim.x)
    x[c] = c % 7 + 1;
}

// A band: each row's columns start at the diagonal.
__device__ element make_element(size_t row, unsigned i, unsigned long long random) {
  return {1.0F + (random >> 61), static_cast<unsigned>((row + i) % columns)};
}

template <class Rows>
__global__ void kernel(Rows rows, float* y) {
  const size_t n = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
  if (n >= rows.rows()) return;
  const size_t r = layouts::row_for(rows, n);
  auto row = rows[r];
  float sum = 0;
  for (unsigned i = 0; i < row.size(); ++i) {
    const element entry = row[i];
    sum += entry.value * x[entry.column];
  }
  y[r] = sum;
}
