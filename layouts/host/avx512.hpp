// Choosing AVX-512 at run time, in a program that is built for any x86-64.
#pragma once

#ifdef __x86_64__
// For a function that runs only if has_avx512().
#define LAYOUTS_WITH_AVX512 [[gnu::target("avx512bw,bmi2")]]
#else
#define LAYOUTS_WITH_AVX512
#endif

namespace layouts::detail {

inline bool has_avx512() {
#if !defined(__x86_64__) || defined(__CUDA_ARCH__) || defined(__SANITIZE_ADDRESS__) || \
    defined(__SANITIZE_THREAD__)
  return false;  // sanitizers cannot see into assembly
#else
  return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("bmi2");
#endif
}

}  // namespace layouts::detail
