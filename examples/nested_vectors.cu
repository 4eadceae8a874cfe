// Events of tracks of hits: a kernel indexes all three levels, and algorithms run at either one.
#include <layouts/all.cuh>
#include <vector>

#include "support.cuh"

template <class Events>
__global__ void double_first_track(Events events) {
  if (blockIdx.x >= events.rows()) return;
  const auto tracks = events[blockIdx.x];
  if (tracks.size() > 0 && threadIdx.x < tracks[0].size()) tracks[0][threadIdx.x] *= 2;
}

template <class Events>
__global__ void find_events(Events events, size_t* of_tracks) {
  of_tracks[threadIdx.x] = events.parent_of(threadIdx.x);
}

bool example() {
  const device_vector<float> track_sums(3);
  const device_vector<float> event_sums(3);

  std::vector<std::vector<std::vector<float>>> events{{{1, 2}, {4}}, {}, {{4, 5, 6}}};
  layouts::nested<layouts::flattened<float>> data(events);
  layouts::reduce_rows(data.inner().view(), track_sums.data());
  layouts::reduce_rows(data.outer(), event_sums.data());
  EXPECT(track_sums.holds({3, 4, 15}) && event_sums.holds({7, 0, 15}));

  // The largest of the tracks' sums in each event.
  const device_vector<float> largest(3);
  layouts::reduce_rows(data.by_parent(track_sums.data()), largest.data(), 0.0F,
                       [] __device__(float a, float b) { return fmaxf(a, b); });
  EXPECT(largest.holds({4, 0, 15}));

  const device_vector<size_t> of_tracks(3);
  find_events<<<1, 3>>>(data.view(), of_tracks.data());
  EXPECT(of_tracks.holds({0, 0, 2}));

  events[0][0][1] = 10;
  data.upload(events);
  const layouts::nested<layouts::padded<float>> padded(data);
  double_first_track<<<padded.size(), 32>>>(padded.view());
  padded.download(events);
  EXPECT(events == std::vector<jagged<float>>{{{2, 20}, {4}}, {}, {{8, 10, 12}}});
  return all_right;
}
