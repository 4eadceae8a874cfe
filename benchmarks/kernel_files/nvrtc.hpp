// Compiles CUDA C++ while the program runs. It needs the toolkit, but no GPU.
#pragma once

#include <map>
#include <string>

#include "benchmarks/common/words.hpp"

namespace layoutbench {

struct compiler_settings {
  int architecture = 0;  // 90 for sm_90
  names include_folders;
};

struct compiled_code {
  bool ok = false;
  std::string log;
  std::string ptx;
  std::string cubin;
  std::map<std::string, std::string> symbols;  // of each of `kernels`
};

/// The source may include the library, the toolkit's headers and the common standard ones.
/// `kernels` are C++ names, such as "sum<float>". Throws usage_error in a build without CUDA.
compiled_code compile(const std::string& source, const names& kernels,
                      const compiler_settings& settings);

}  // namespace layoutbench
