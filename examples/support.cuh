// What the longer examples share: plain device memory, and a check that names its line.
#pragma once

#include <cstdio>
#include <initializer_list>
#include <layouts/all.cuh>
#include <vector>

#include "example.cuh"

using std::size_t;

template <class T>
using jagged = std::vector<std::vector<T>>;

inline bool all_right = true;

inline void expect(bool holds, const char* condition, int line) {
  if (holds) return;
  std::printf("line %d: expected %s\n", line, condition);
  all_right = false;
}
#define EXPECT(...) expect(__VA_ARGS__, #__VA_ARGS__, __LINE__)

template <class Array>
auto downloaded(const Array& data) {
  jagged<typename Array::value_type> rows;
  data.download(rows);
  return rows;
}

/// Stands for any device memory of your own, such as a thrust::device_vector or a tensor.
template <class T>
class device_vector {
 public:
  /// All its bits are set, so that a result which nobody wrote shows.
  explicit device_vector(size_t count) : count_(count) {
    layouts::check(cudaMalloc(&data_, bytes()), "cudaMalloc");
    layouts::check(cudaMemset(data_, 0xff, bytes()), "cudaMemset");
  }
  device_vector(std::initializer_list<T> values) : device_vector(values.size()) {
    layouts::check(cudaMemcpy(data_, values.begin(), bytes(), cudaMemcpyDefault), "cudaMemcpy");
  }
  device_vector(const device_vector&) = delete;
  device_vector& operator=(const device_vector&) = delete;
  ~device_vector() { cudaFree(data_); }

  T* data() const { return data_; }
  size_t size() const { return count_; }

  bool holds(const std::vector<T>& expected) const {
    std::vector<T> found(count_);
    layouts::check(cudaMemcpy(found.data(), data_, bytes(), cudaMemcpyDefault), "cudaMemcpy");
    return found == expected;
  }

 private:
  size_t bytes() const { return count_ * sizeof(T); }

  T* data_ = nullptr;
  size_t count_;
};
