// Rows go up from each form that the host may have, and the basic algorithms work on them.
#include <layouts/all.cuh>
#include <vector>

#include "support.cuh"

struct Polyline {
  int id;
  std::vector<float> heights;
};

void takes_any_host_rows() {
  float values[] = {1, 2, 3, 4};
  float* pointers[] = {values, values + 3};
  const int lengths[] = {3, 1};
  const int offsets[] = {0, 3, 4};
  const std::vector<Polyline> lines{{7, {1, 2, 3}}, {9, {4}}};

  const layouts::pitched<float> a(layouts::rows_of(pointers, lengths, 2));
  const layouts::flattened<float> b(layouts::rows_of(lines, &Polyline::heights));
  const layouts::flattened<float> c(layouts::flat_rows(values, offsets, 2));

  const jagged<float> expected{{1, 2, 3}, {4}};
  EXPECT(downloaded(a) == expected && downloaded(b) == expected && downloaded(c) == expected);
  EXPECT(a.extent().rows == 2 && a.extent().elements == 4 && a.extent().longest == 3);
}

void uploads_often(cudaStream_t stream) {
  jagged<float> rows{{1, 2, 3}, {}, {4}};
  const layouts::shape shape = layouts::shape_of(rows);
  EXPECT(layouts::flattened<float>::footprint(shape).bytes >= 4 * sizeof(float));

  layouts::staging staging({.bytes = 16 << 20, .threads = 4});
  staging.expect_reuse();
  layouts::flattened<float> data(shape, {.stream = stream, .staging = &staging, .device = 0});
  for (const float first : {5.0F, 6.0F}) {
    rows[0][0] = first;
    data.upload(rows, {.stream = stream, .staging = &staging});
  }
  EXPECT(downloaded(data) == jagged<float>{{6, 2, 3}, {}, {4}} && data.device_number() == 0);

  bool refused = false;
  try {
    data.upload(jagged<float>{{1}, {2}, {3, 4}});
  } catch (const layouts::shape_error&) {
    refused = true;  // the lengths are not the array's
  }
  EXPECT(refused);
}

void reduces(cudaStream_t stream) {
  const layouts::flattened<float> data(jagged<float>{{1, -5, 3}, {}, {4}});
  const device_vector<float> results(3);
  float* out = results.data();

  layouts::reduce_rows(data.view(), out);  // sums
  EXPECT(results.holds({-1, 0, 4}));

  // The largest magnitude in each row, and 0 for an empty one.
  layouts::reduce_rows(
      data.view(), out, 0.0F, [] __device__(float a, float b) { return fmaxf(a, b); },
      [] __device__(float x) { return fabsf(x); });
  EXPECT(results.holds({5, 0, 4}));

  layouts::reduce_rows(data.view(), out, {.schedule = layouts::schedule::warp, .stream = stream});
  layouts::for_each_index<layouts::device>(3, [out] __device__(size_t i) { out[i] *= 10; });
  EXPECT(results.holds({-10, 0, 40}));
}

void visits() {
  const layouts::flattened<float> data(jagged<float>{{1, 1, 1}, {}, {4}});
  const device_vector<float> results(3);
  float* out = results.data();

  layouts::for_each_element(data.view(), [] __device__(float& x, size_t /*row*/, unsigned i) {
    x += static_cast<float>(i);
  });
  EXPECT(downloaded(data) == jagged<float>{{1, 2, 3}, {}, {4}});

  // Reads each row as the digits of a number.
  layouts::for_each_row(data.view(), [out] __device__(auto row, size_t number) {
    out[number] = layouts::fold(row, 0.0F, [](float sum, float digit) { return 10 * sum + digit; });
  });
  EXPECT(results.holds({123, 0, 4}));
}

template <class Rows>
__global__ void smooth(Rows rows) {
  const size_t n = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
  if (n >= rows.rows()) return;
  auto row = rows[layouts::row_for(rows, n)];
  for (unsigned i = 1; i < row.size(); ++i) row[i] = (row[i - 1] + row[i]) / 2;
}

void runs_your_kernel() {
  const jagged<float> rows{{7}, {}, {2, 4, 5}};

  const layouts::sorted_sliced<float> data(rows);
  smooth<<<(rows.size() + 255) / 256, 256>>>(data.view());
  EXPECT(downloaded(data) == jagged<float>{{7}, {}, {2, 3, 4}});
}

void works_on_the_host() {
  const jagged<float> rows{{1, 2, 3}, {}, {4}};

  const layouts::flattened<float, layouts::host> data(rows);
  layouts::transform_elements(data.view(), [](float x) { return 2 * x; });
  EXPECT(downloaded(data) == jagged<float>{{2, 4, 6}, {}, {8}});
}

bool example() {
  cudaStream_t stream = nullptr;
  layouts::check(cudaStreamCreate(&stream), "cudaStreamCreate");
  takes_any_host_rows();
  uploads_often(stream);
  reduces(stream);
  visits();
  runs_your_kernel();
  works_on_the_host();
  cudaStreamDestroy(stream);
  return all_right;
}
