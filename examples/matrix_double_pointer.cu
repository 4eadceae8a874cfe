// Structs that hold a float**, indexed by matrix, row and column.
#include <layouts/deep_copy.cuh>
#include <vector>

#include "example.cuh"

struct Matrix {
  unsigned rows;
  unsigned columns;
  float** at;
};

__global__ void double_all(Matrix* matrices) {
  const Matrix& matrix = matrices[blockIdx.x];
  if (threadIdx.y < matrix.rows && threadIdx.x < matrix.columns) {
    matrix.at[threadIdx.y][threadIdx.x] *= 2;
  }
}

bool example() {
  float top[] = {1, 2, 3};
  float bottom[] = {4, 5, 6};
  float only[] = {7};
  float* first[] = {top, bottom};
  float* second[] = {only};
  std::vector<Matrix> matrices{{2, 3, first}, {1, 1, second}};

  layouts::deep_copy on_gpu(matrices,
                            layouts::nested_member{&Matrix::at, &Matrix::rows, &Matrix::columns});
  double_all<<<on_gpu.size(), dim3(8, 8)>>>(on_gpu.data());
  on_gpu.download(matrices);

  return top[0] == 2 && bottom[2] == 12 && only[0] == 14;
}
