// A jagged array handed to an existing kernel that takes a raw int**, unchanged.
#include <layouts/double_pointer.cuh>
#include <vector>

#include "example.cuh"

__global__ void running_sums(int** rows, const unsigned* lengths) {
  int* row = rows[threadIdx.x];
  for (unsigned i = 1; i < lengths[threadIdx.x]; ++i) row[i] += row[i - 1];
}

bool example() {
  std::vector<std::vector<int>> rows{{1, 2, 3}, {}, {10, 20}};

  layouts::double_pointer<int> on_gpu(rows);
  running_sums<<<1, rows.size()>>>(on_gpu.view().pointers, on_gpu.view().lengths);
  on_gpu.download(rows);

  return rows == std::vector<std::vector<int>>{{1, 3, 6}, {}, {10, 30}};
}
