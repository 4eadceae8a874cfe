// Everything that a run found. docs/report.md describes the JSON form.
#pragma once

#include <string>
#include <vector>

#include "benchmarks/advice/recommendation.hpp"

namespace layoutbench {

inline constexpr int schema_version = 2;

struct report : findings {
  bool complete = false;
  run_context context;
  std::vector<recommendation> advice;
};

/// The report as strict JSON.
std::string to_json_text(const report& run);

}  // namespace layoutbench
