// The cases of a run, in the order in which they are measured.
#pragma once

#include "benchmarks/measure/bench.hpp"

namespace layoutbench {

/// One line of the report, and one Google Benchmark.
struct test_case : candidate {
  std::size_t shape = 0;  // its index
  std::string peer;       // if set, there is no layout or recipe
  phase_kind phase = phase_kind::kernel;
  bool first_call = false;
  const workload_entry* workload = nullptr;
  std::string schedule;
  std::string name;
};

/// Those that were asked for and suit the element type and the shape.
std::vector<const workload_entry*> workloads_for(const bench& run, const shape_summary& rows);

/// Cases that share data are neighbours: by shape, then layout, then recipe.
std::vector<test_case> list_cases(const bench& run, const std::vector<shape>& shapes);

}  // namespace layoutbench
