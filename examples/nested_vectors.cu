// Events of tracks of hits: a kernel indexes all three levels, and algorithms run at either one.
#include <layouts/all.cuh>
#include <vector>

#include "example.cuh"

using events = layouts::nested<layouts::flattened<float>>;

__global__ void double_first_track(events::view_type all) {
  const auto tracks = all[blockIdx.x];
  if (tracks.size() > 0 && threadIdx.x < tracks[0].size()) tracks[0][threadIdx.x] *= 2;
}

bool example() {
  std::vector<std::vector<std::vector<float>>> hits{{{1, 2}, {3}}, {}, {{4, 5, 6}}};
  const events data(hits);
  double_first_track<<<data.size(), 32>>>(data.view());

  // Two rows of device memory: for the three tracks, and for the three events.
  std::vector<std::vector<float>> sums{{0, 0, 0}, {0, 0, 0}};
  const layouts::flattened<float> out(sums);
  layouts::reduce_rows(data.inner().view(), out.view().values);
  layouts::reduce_rows(data.outer(), out.view().values + 3);

  data.download(hits);
  out.download(sums);
  return hits[0][0][1] == 4 && sums == std::vector<std::vector<float>>{{6, 3, 30}, {9, 0, 30}};
}
