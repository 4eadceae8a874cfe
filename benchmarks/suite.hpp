// Runs the cases through Google Benchmark and gathers them in a report.
#pragma once

#include "benchmarks/measure/bench.hpp"
#include "benchmarks/output/report.hpp"

namespace layoutbench {

struct suite_outcome {
  bool measured = false;            // false if the cases were only listed
  bool printed_by_library = false;  // --benchmark_format took over standard output
  std::string library_report;       // for --benchmark_out
  std::string fatal_error;
};

/// Fills in the ceilings, shapes, results, peers and advice. After SIGINT, SIGTERM or an error that
/// spoils the device it returns early, with `complete` false.
suite_outcome run_suite(const bench& run, std::vector<shape> shapes, report& found);

}  // namespace layoutbench
