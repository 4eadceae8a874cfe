// Arrays with the same row lengths, used together: the values and the columns of a sparse matrix.
#include <cmath>
#include <layouts/all.cuh>

#include "support.cuh"

struct entry {
  float value;
  int column;
};

void joins_host_columns(const jagged<float>& values, const jagged<int>& columns) {
  layouts::flattened<layouts::soa<entry>> matrix(layouts::shape_of(values));
  matrix.upload(values, layouts::fields<&entry::value>);
  matrix.upload(columns, layouts::fields<&entry::column>);

  const entry found = downloaded(matrix)[0][1];
  EXPECT(found.value == 1 && found.column == 2);
}

void multiplies(const layouts::flattened<float>& values, const layouts::flattened<int>& columns) {
  const device_vector<float> vector{1, 10, 100};
  const device_vector<float> product(3);
  const float* x = vector.data();
  float* y = product.data();

  layouts::reduce_rows(layouts::zip(values.view(), columns.view()), y, 0.0F, layouts::plus{},
                       [x]
                       __device__(layouts::zipped<float, int> e) { return e.first * x[e.second]; });
  EXPECT(product.holds({103, 0, 40}));
}

struct least {
  float value;
  unsigned index;
  bool operator==(const least&) const = default;
};

void finds_each_minimum(const layouts::flattened<float>& values) {
  const device_vector<least> minima(3);
  layouts::reduce_rows(
      values.view(), minima.data(), least{INFINITY, 0},
      [] __device__(least a, least b) { return b.value < a.value ? b : a; },
      [] __device__(float value, size_t /*row*/, unsigned i) { return least{value, i}; });
  EXPECT(minima.holds({{1, 1}, {INFINITY, 0}, {4, 0}}));
}

bool example() {
  const jagged<float> values{{3, 1}, {}, {4}};
  const jagged<int> columns{{0, 2}, {}, {1}};
  joins_host_columns(values, columns);

  const layouts::flattened<float> on_device(values);
  multiplies(on_device, layouts::flattened<int>(columns));
  finds_each_minimum(on_device);
  return all_right;
}
