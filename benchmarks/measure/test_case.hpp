// The cases of a run, in the order in which they are measured.
#pragma once

#include "benchmarks/measure/bench.hpp"

namespace layoutbench {

/// A shape, and what is to be measured on it.
struct subject {
  bench run;
  shape rows;
};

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

/// Those of `wanted` that the workload can run under.
names schedules_among(names wanted, const workload_traits& traits);

/// Cases that share data are neighbours: by shape, then layout, then recipe.
std::vector<test_case> list_cases(const std::vector<subject>& subjects);

}  // namespace layoutbench
