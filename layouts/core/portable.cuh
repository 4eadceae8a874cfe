// What lets one header compile for the host, for the device and under NVRTC.
#pragma once

#ifdef __CUDACC_RTC__
// NVRTC has no host headers, so inside this library `std` is libcu++.
#include <cuda/std/concepts>
#include <cuda/std/cstddef>
#include <cuda/std/cstdint>
#include <cuda/std/type_traits>

namespace layouts {
namespace std = ::cuda::std;
}

#define LAYOUTS_VIEWS_ONLY
#else
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#endif

#ifdef __CUDACC__
#define LAYOUTS_HD __host__ __device__
#else
#define LAYOUTS_HD
#endif

// Before a LAYOUTS_HD function that calls something which may be for one side only.
#ifdef __NVCC__
#define LAYOUTS_NO_SPACE_CHECK _Pragma("nv_exec_check_disable")
#else
#define LAYOUTS_NO_SPACE_CHECK
#endif

#ifdef __CUDA_ARCH__
#define LAYOUTS_UNROLL _Pragma("unroll")
#else
#define LAYOUTS_UNROLL
#endif

namespace layouts {

template <class Unsigned>
LAYOUTS_HD constexpr Unsigned divide_up(Unsigned n, std::type_identity_t<Unsigned> divisor) {
  return (n + divisor - 1) / divisor;
}

template <class Unsigned>
LAYOUTS_HD constexpr Unsigned round_up(Unsigned n, std::type_identity_t<Unsigned> multiple) {
  return divide_up(n, multiple) * multiple;
}

// std::min, std::max, std::bit_ceil and std::declval, which device code cannot call.

template <class Number>
LAYOUTS_HD constexpr Number lesser(Number a, std::type_identity_t<Number> b) {
  return b < a ? b : a;
}

template <class Number>
LAYOUTS_HD constexpr Number greater(Number a, std::type_identity_t<Number> b) {
  return a < b ? b : a;
}

LAYOUTS_HD constexpr unsigned log2_up(std::size_t n) {
  unsigned bits = 0;
  while (std::size_t{1} << bits < n) ++bits;
  return bits;
}

template <class T>
LAYOUTS_HD const T& some();

namespace detail {

/// A hash of 64 bits: the last steps of SplitMix64.
LAYOUTS_HD constexpr std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

LAYOUTS_HD inline std::uintptr_t address_of(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

/// Into the GPU's L2 cache. It is only a hint, so any address will do.
LAYOUTS_HD inline void prefetch_on_device([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

/// Room for values that need no default constructor and get no initial value.
template <class T, std::size_t Count = 1, std::size_t Alignment = alignof(T)>
union alignas(Alignment) uninitialized {
  T at[Count];

  LAYOUTS_HD uninitialized() {}  // NOLINT(modernize-use-equals-default): that would be deleted
  LAYOUTS_HD T& operator[](std::size_t i) { return at[i]; }
  LAYOUTS_HD const T& operator[](std::size_t i) const { return at[i]; }
};

}  // namespace detail
}  // namespace layouts
