// The architectures that the including file is compiled for.
#pragma once

#include <vector>

namespace layoutbench {

/// As CMake writes them: 90 is compute capability 9.0. Empty unless nvcc compiles the file.
[[maybe_unused]] static std::vector<int> architectures_of_this_file() {
  std::vector<int> all;
#ifdef __CUDA_ARCH_LIST__
  for (const int each : {__CUDA_ARCH_LIST__}) all.push_back(each / 10);
#endif
  return all;
}

}  // namespace layoutbench
