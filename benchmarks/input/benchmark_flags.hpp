// Google Benchmark's flags. They are checked here because that library answers a bad value by
// printing its own help and exiting with status 0.
#pragma once

#include <string_view>

#include "benchmarks/input/options.hpp"

namespace layoutbench {

inline constexpr std::string_view benchmark_flag_prefix = "--benchmark_";

/// Records one --benchmark_NAME[=VALUE] in `asked`, or notes on standard error that it does not
/// apply. Throws usage_error.
void take_benchmark_flag(std::string_view argument, options& asked);

}  // namespace layoutbench
