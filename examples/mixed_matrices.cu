// Matrices of different sizes, each multiplied by a matrix and by a vector of its own.
#include <layouts/all.cuh>
#include <vector>

#include "example.cuh"

using batch = layouts::matrices<layouts::flattened<float>>;
using rows = std::vector<std::vector<float>>;

bool example() {
  // Each matrix is one row-major row, and each size is {height, width}.
  const std::vector<layouts::matrix_size> a_sizes{{2, 2}, {1, 3}};
  const std::vector<layouts::matrix_size> b_sizes{{2, 2}, {3, 1}};
  const batch a(rows{{1, 2, 3, 4}, {1, 2, 3}}, a_sizes);
  const batch b(rows{{0, 1, 1, 0}, {4, 5, 6}}, b_sizes);
  const batch c(std::vector<layouts::matrix_size>{{2, 2}, {1, 1}});
  layouts::matmul(a.batch(), b.batch(), c.batch());

  // The vectors lie one after another in device memory, and so do their products.
  const layouts::flattened<float> x(rows{{1, 1}, {1, 0, 1}});
  const layouts::flattened<float> y(rows{{0, 0}, {0}});
  layouts::matvec(a.batch(), x.view().values, y.view().values);

  rows products;
  rows vectors;
  c.download(products);
  y.download(vectors);
  return products == rows{{2, 1, 4, 3}, {32}} && vectors == rows{{3, 7}, {4}};
}
