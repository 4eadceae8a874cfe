// All that the program asks of Google Benchmark: its filters, repetitions and reports.
#pragma once

#include <functional>

#include "benchmarks/common/words.hpp"

namespace layoutbench {

/// One repetition of a case, timed by our own sampler.
struct repetition {
  double seconds = 0;
  std::size_t bytes = 0;
  std::string problem;  // empty if it was measured
};

using case_runner = std::function<repetition(std::size_t case_index, std::size_t repetition)>;

struct library_run {
  std::size_t matched = 0;  // cases that passed the filter
  std::string file_report;  // for --benchmark_out
};

/// Whether these flags make the library print its own report to standard output.
bool library_prints(const names& flags);

/// Calls `run` for each repetition of each case that `flags` select, in order.
library_run run_with_library(const names& cases, names flags, bool with_file_report,
                             const case_runner& run);

/// All of the host's last-level caches together.
std::size_t host_cache_bytes();

}  // namespace layoutbench
