// Events that point to tracks that point to hits.
#include <layouts/deep_copy.cuh>

#include "example.cuh"

struct Track {
  int count;
  float* hits;
};

struct Event {
  int count;
  Track* tracks;
  float first_hits;
};

__global__ void add_first_hits(Event* events) {
  Event& event = events[threadIdx.x];
  for (int i = 0; i < event.count; ++i) event.first_hits += event.tracks[i].hits[0];
}

bool example() {
  float hits[] = {1, 2, 3, 4};
  Track tracks[] = {{2, hits}, {1, hits + 2}, {1, hits + 3}};
  Event events[] = {{2, tracks, 0}, {1, tracks + 2, 0}};

  using layouts::member;
  layouts::deep_copy on_gpu(
      events, member{&Event::tracks, &Event::count}.with(member{&Track::hits, &Track::count}));
  layouts::transform_elements(on_gpu.view(&Track::hits), [] __device__(float x) { return 10 * x; });
  add_first_hits<<<1, 2>>>(on_gpu.data());
  on_gpu.download(events);

  return events[0].first_hits == 40 && events[1].first_hits == 40 && hits[1] == 20;
}
