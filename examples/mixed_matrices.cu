// Batches of small matrices, of one size or of many, in products and in a kernel of your own.
#include <layouts/all.cuh>
#include <utility>
#include <vector>

#include "support.cuh"

using matrices = layouts::matrices<layouts::flattened<float>>;

void multiplies() {
  // Each row is one row-major matrix, and each size is {height, width}.
  const std::vector<layouts::matrix_size> a_sizes{{2, 2}, {1, 2}};
  const matrices a(jagged<float>{{1, 2, 3, 4}, {5, 6}}, a_sizes);
  const matrices b(jagged<float>{{0, 1, 1, 0}, {2, 0, 0, 2}}, {2, 2});  // all of one size
  const matrices c(a_sizes);                                            // no values yet
  layouts::matmul(a.batch(), b.batch(), c.batch());
  EXPECT(downloaded(c) == jagged<float>{{2, 1, 4, 3}, {10, 12}});

  const layouts::matrices<layouts::padded<float>> converted(c);
  EXPECT(downloaded(converted) == downloaded(c) && converted.batch().height == 2);

  const device_vector<float> x{1, 1, 1, 0};  // {1, 1} for the first matrix, {1, 0} for the second
  const device_vector<float> y(3);
  layouts::matvec(a.batch(), x.data(), y.data());
  EXPECT(y.holds({3, 7, 5}));

  // The sum of squares of each line.
  layouts::reduce_lines(
      a.batch(), y.data(), 0.0F, layouts::plus{},
      [] __device__(float value, size_t /*matrix*/, unsigned /*column*/) { return value * value; });
  EXPECT(y.holds({5, 25, 61}));
}

/// A block for each matrix, and a thread for each element of it.
template <class Batch>
__global__ void outer_products(Batch batch, const float* u, const float* v) {
  const size_t m = blockIdx.x;
  const unsigned line = threadIdx.y;
  const unsigned column = threadIdx.x;
  if (m >= batch.size() || line >= batch[m].height || column >= batch[m].width) return;
  batch[m][line][column] = u[batch.lines().first(m) + line] * v[batch.columns().first(m) + column];
}

void runs_your_kernel() {
  const auto size_of = [](size_t m) { return std::pair(m + 1, 2 - m); };
  const matrices data(layouts::matrix_sizes(2, size_of));
  const device_vector<float> u{1, 2, 3};
  const device_vector<float> v{10, 20, 30};
  outer_products<<<2, dim3(4, 4)>>>(data.batch(), u.data(), v.data());
  EXPECT(downloaded(data) == jagged<float>{{10, 20}, {60, 90}});
}

void borrows_matrices() {
  const device_vector<float> values{0, 0, 0, 0};
  const device_vector<int> offsets{0, 2, 4};
  const auto borrowed = layouts::borrow(values.data(), offsets.data(), 2);

  const auto sized = borrowed.as_matrices({1, 2});  // keep it for as long as the batch is used
  const auto batch = layouts::as_batch(sized.view());

  const device_vector<float> u{1, 2};
  const device_vector<float> v{10, 20, 30, 40};
  outer_products<<<2, dim3(4, 4)>>>(batch, u.data(), v.data());
  EXPECT(values.holds({10, 20, 60, 80}));
}

bool example() {
  multiplies();
  runs_your_kernel();
  borrows_matrices();
  return all_right;
}
