// What NVRTC reads before a kernel file. It holds all that can come first, where the file's macros
// do not reach.
#pragma once

// Under nvcc the library brings these with it, so a file may use them without saying so.
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
using uint = unsigned;
using ushort = unsigned short;
using ulong = unsigned long;

#include "benchmarks/kernel_files/rtc/kernels.cuh"
#include "benchmarks/kernel_files/rtc/members.cuh"

namespace layoutbench::rtc {

struct absent {};

template <class T>
constexpr bool is_absent = cuda::std::is_same_v<T, absent>;

template <class View, class Function>
struct signature {
  static constexpr bool is_right = false;
  using result = absent;
};
template <class View>
struct signature<View, void (*)(View)> {
  static constexpr bool is_right = true;
  using result = absent;
};
template <class View, class Result>
  requires cuda::std::is_trivially_copyable_v<Result>
struct signature<View, void (*)(View, Result*)> {
  static constexpr bool is_right = true;
  using result = cuda::std::remove_cv_t<Result>;
};

/// What a file leaves out. With a using-directive after the file, `::name` finds one of these only
/// if the file has not declared that name itself.
namespace defaults {
using element = absent;
constexpr int threads_per_row = 1;
constexpr int threads_per_block = 0;
constexpr int shared_bytes_per_thread = 0;
constexpr float result_tolerance = 0;
__device__ absent make_element(absent);
__global__ void setup() {}
template <class>
__global__ void kernel() {}
}  // namespace defaults

/// It appears in the PTX only if the file calls row_for.
template <class View>
__device__ bool row_for_is_called;

}  // namespace layoutbench::rtc

namespace layouts {
template <class View>
__device__ __forceinline__ size_t noted_row_for(const View& rows, size_t n) {
  static_cast<void>(&layoutbench::rtc::row_for_is_called<View>);
  return row_for(rows, n);
}
}  // namespace layouts

#define row_for noted_row_for
