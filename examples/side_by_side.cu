// A sparse product from two arrays with the same lengths, and the place of each row's least value.
#include <cmath>
#include <layouts/all.cuh>
#include <vector>

#include "example.cuh"

struct least {
  float value;
  unsigned index;
};

struct dense {
  float x[3], y[3];
  least minima[3];
};

bool example() {
  const layouts::flattened<float> values(std::vector<std::vector<float>>{{3, 2}, {}, {4}});
  const layouts::flattened<int> columns(std::vector<std::vector<int>>{{0, 2}, {}, {1}});
  // Kernels can use pinned host memory, which keeps this example short.
  dense* both = nullptr;
  layouts::check(cudaMallocHost(&both, sizeof(dense)), "cudaMallocHost");
  *both = {{1, 10, 100}, {}, {}};

  layouts::reduce_rows(layouts::zip(values.view(), columns.view()), both->y, 0, layouts::plus{},
                       [both] __device__(layouts::zipped<float, int> entry) {
                         return entry.first * both->x[entry.second];
                       });

  layouts::reduce_rows(
      values.view(), both->minima, least{INFINITY, 0},
      [] __device__(least a, least b) { return b.value < a.value ? b : a; },
      [] __device__(float value, size_t /*row*/, unsigned i) { return least{value, i}; });

  layouts::check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  const dense found = *both;
  cudaFreeHost(both);
  return found.y[0] == 203 && found.y[1] == 0 && found.y[2] == 40 && found.minima[0].index == 1;
}
