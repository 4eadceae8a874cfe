// What the tests on the device share.
#pragma once

#include "tests/library/properties.cuh"

namespace tests {

using layouts::check;
using layouts::device;
using word = std::uint32_t;

inline lengths with_long_rows() { return {3, 70'000, 0, 9, 30'000, 1}; }

inline std::vector<word> sums_of(const nested<word>& rows) {
  std::vector<word> sums;
  for (const auto& row : rows) sums.push_back(std::accumulate(row.begin(), row.end(), 0U));
  return sums;
}

inline std::size_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
  return free;
}

/// Plain device memory, as another library would own it.
template <class T>
class on_device {
 public:
  explicit on_device(const std::vector<T>& values)
      : memory_(layouts::allocate_in<device>(values.size() * sizeof(T))) {
    device::copy(memory_.get(), values.data(), values.size() * sizeof(T),
                 layouts::direction::upload, nullptr);
    device::wait(nullptr);
  }
  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(memory_.get()); }

 private:
  layouts::unique_memory<device> memory_;
};

/// What `work` queues on a stream, to be launched on others.
class graph {
 public:
  explicit graph(const std::function<void(cudaStream_t)>& work) {
    const auto stream = layouts::detail::make_stream();
    check(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal),
          "cudaStreamBeginCapture");
    work(stream.get());
    cudaGraph_t captured = nullptr;
    check(cudaStreamEndCapture(stream.get(), &captured), "cudaStreamEndCapture");
    check(cudaGraphInstantiate(&runnable_, captured), "cudaGraphInstantiate");
    check(cudaGraphDestroy(captured), "cudaGraphDestroy");
  }
  graph(const graph&) = delete;
  graph& operator=(const graph&) = delete;
  ~graph() { cudaGraphExecDestroy(runnable_); }

  void launch() const { check(cudaGraphLaunch(runnable_, stream_.get()), "cudaGraphLaunch"); }

 private:
  cudaGraphExec_t runnable_ = nullptr;
  layouts::detail::unique_stream stream_ = layouts::detail::make_stream();
};

template <class View>
std::vector<word> device_sums(const View& rows, const layouts::launch& how = {}) {
  output<word, device> sums(rows.rows());
  layouts::reduce_rows(rows, sums.data(), how);
  device::wait(how.stream);
  return sums.fetch();
}

inline void synchronize() { check(cudaDeviceSynchronize(), "cudaDeviceSynchronize"); }

}  // namespace tests
