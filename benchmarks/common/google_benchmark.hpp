// All that the program asks of Google Benchmark: its filters, repetitions and reports.
#pragma once

#include "benchmarks/common/words.hpp"

namespace layoutbench {

/// One repetition of a case, timed by our own sampler.
struct repetition {
  std::size_t case_index = 0;
  std::size_t number = 0;
  double seconds = 0;
  std::size_t bytes = 0;
  std::string problem = "skipped: the run ended early";  // empty once it is measured
};

/// The repetitions that the flags ask for, in order: none after --benchmark_list_tests has printed
/// the cases. Throws usage_error if the filter matches no case.
std::vector<repetition> select_repetitions(const names& cases, names flags);

/// Whether these flags make the library print its own report to standard output.
bool library_prints(const names& flags);

/// Hands the library those repetitions, measured, and returns its report for --benchmark_out.
std::string report_repetitions(const names& cases, names flags,
                               const std::vector<repetition>& taken);

/// All of the host's last-level caches together.
std::size_t host_cache_bytes();

}  // namespace layoutbench
