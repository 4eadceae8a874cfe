// Any bytes are either refused or read as lengths that are within the limits and read back alike.
#include <cstdlib>
#include <sstream>

#include "benchmarks/input/lengths_file.hpp"
#include "benchmarks/input/options.hpp"
#include "layouts/core/limits.cuh"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace layoutbench;
  constexpr std::size_t max_rows = 500;
  for (const auto kind : {number_kind::unstated, number_kind::offsets}) {
    std::istringstream in(std::string(data, size));
    std::vector<std::uint32_t> lengths;
    try {
      lengths = read_lengths(in, kind, max_rows).lengths;
    } catch (const usage_error&) {
      continue;
    }
    std::stringstream plain;
    for (const std::uint32_t length : lengths) {
      if (length > layouts::max_row_length) std::abort();
      plain << length << '\n';
    }
    if (read_lengths(plain, number_kind::lengths, max_rows).lengths != lengths) std::abort();
  }
  return 0;
}
