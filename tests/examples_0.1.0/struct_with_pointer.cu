// One struct with a pointer member, passed to a kernel.
#include <layouts/deep_copy.cuh>
#include <span>

#include "example.cuh"

struct Signal {
  float gain;
  unsigned length;
  float* samples;
};

__global__ void amplify(const Signal* signal) {
  if (threadIdx.x < signal->length) signal->samples[threadIdx.x] *= signal->gain;
}

bool example() {
  float samples[] = {1, 2, 3};
  Signal signal{10, 3, samples};

  const std::span one(&signal, 1);
  layouts::deep_copy on_gpu(one, layouts::member{&Signal::samples, &Signal::length});
  amplify<<<1, 32>>>(on_gpu.data());
  on_gpu.download(one);

  return samples[0] == 10 && samples[2] == 30 && signal.samples == samples;
}
