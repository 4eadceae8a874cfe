// From vector<vector<float>> to a kernel and back.
#include <layouts/all.cuh>
#include <vector>

#include "example.cuh"

bool example() {
  std::vector<std::vector<float>> rows{{1, 2, 3}, {}, {4}};

  layouts::flattened<float> data(rows);
  layouts::transform_elements(data.view(), [] __device__(float x) { return 2 * x; });
  data.download(rows);

  return rows == std::vector<std::vector<float>>{{2, 4, 6}, {}, {8}};
}
