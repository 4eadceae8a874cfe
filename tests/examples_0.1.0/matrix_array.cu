// An array of Matrix structs, each of another size, all processed by one kernel.
#include <layouts/deep_copy.cuh>
#include <vector>

#include "example.cuh"

struct Matrix {
  int width;
  int height;
  float* elements;
};

__global__ void add_row_number(Matrix* matrices) {
  const Matrix matrix = matrices[blockIdx.x];
  for (int i = static_cast<int>(threadIdx.x); i < matrix.width * matrix.height; i += 32) {
    const int row = i / matrix.width;
    matrix.elements[i] += static_cast<float>(row);
  }
}

bool example() {
  float small[2 * 2] = {1, 2, 3, 4};
  float wide[3 * 2] = {1, 1, 1, 1, 1, 1};
  std::vector<Matrix> matrices{{2, 2, small}, {3, 2, wide}};

  const auto size = [](const Matrix& matrix) { return matrix.width * matrix.height; };
  layouts::deep_copy on_gpu(matrices, layouts::member{&Matrix::elements, size});
  add_row_number<<<on_gpu.size(), 32>>>(on_gpu.data());
  on_gpu.download(matrices);

  return small[1] == 2 && small[3] == 5 && wide[2] == 1 && wide[3] == 2;
}
