// Events that point to tracks that point to hits, and other kinds of pointer in a struct.
#include <layouts/all.cuh>

#include "support.cuh"

using layouts::member;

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

void follows_three_levels() {
  float hits[] = {1, 2, 3, 4};
  Track tracks[] = {{2, hits}, {1, hits + 2}, {1, hits + 3}};
  Event events[] = {{2, tracks, 0}, {1, tracks + 2, 0}};

  layouts::deep_copy on_gpu(
      events, member{&Event::tracks, &Event::count}.with(member{&Track::hits, &Track::count}));
  layouts::transform_elements(on_gpu.view(&Track::hits), [] __device__(float x) { return 10 * x; });
  add_first_hits<<<1, 2>>>(on_gpu.data());
  on_gpu.download(events);
  EXPECT(events[0].first_hits == 40 && events[1].first_hits == 40 && hits[1] == 20);

  hits[3] = 7;
  on_gpu.upload(events);
  const device_vector<float> last_hits(3);
  layouts::for_each_row(on_gpu.const_view(&Track::hits), [out = last_hits.data()]
                        __device__(auto row, size_t track) { out[track] = row[row.size() - 1]; });
  EXPECT(last_hits.holds({20, 30, 7}));
}

struct Run {
  const char* name;
  Track best;          // held by value
  Track* calibration;  // whose hits are in device memory already
  float* result;       // in device memory already
};

__global__ void summarise(const Run* run) {
  if (run->name[0] == 'b') *run->result = run->best.hits[1] * run->calibration->hits[0];
}

void names_other_pointers(cudaStream_t stream) {
  float hits[] = {2, 3};
  const device_vector<float> gains{10};
  const device_vector<float> result(1);
  Track calibration{1, gains.data()};
  const Run run{"beam", {2, hits}, &calibration, result.data()};

  const layouts::deep_copy on_gpu(layouts::transfer{stream}, run, layouts::c_string(&Run::name),
                                  layouts::within{&Run::best, member{&Track::hits, &Track::count}},
                                  member{&Run::calibration, 1}.as_is(),
                                  layouts::leave{&Run::result});
  summarise<<<1, 1, 0, stream>>>(on_gpu.data());
  EXPECT(result.holds({30}));
}

bool example() {
  cudaStream_t stream = nullptr;
  layouts::check(cudaStreamCreate(&stream), "cudaStreamCreate");
  follows_three_levels();
  names_other_pointers(stream);
  cudaStreamDestroy(stream);
  return all_right;
}
