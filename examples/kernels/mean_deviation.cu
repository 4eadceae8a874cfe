// The mean and the standard deviation of each row, by a thread a row. It takes any --type.
struct statistics {
  float mean;
  float deviation;
};

template <class Rows>
__global__ void kernel(Rows rows, statistics* out) {
  const size_t n = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
  if (n >= rows.rows()) return;
  const size_t r = layouts::row_for(rows, n);
  auto row = rows[r];
  if (row.size() == 0) return;

  // Sums of the distances from the first element lose less to rounding than plain ones.
  const auto origin = static_cast<float>(row[0]);
  float sum = 0;
  float squares = 0;
  for (unsigned i = 1; i < row.size(); ++i) {
    const float distance = static_cast<float>(row[i]) - origin;
    sum += distance;
    squares += distance * distance;
  }
  const float shift = sum / row.size();
  out[r] = {origin + shift, sqrtf(fmaxf(squares / row.size() - shift * shift, 0))};
}
