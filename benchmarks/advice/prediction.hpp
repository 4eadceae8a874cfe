// A candidate's total time, predicted from its measured parts.
#pragma once

#include <optional>
#include <string_view>

#include "benchmarks/advice/cases.hpp"
#include "benchmarks/advice/comparison.hpp"

namespace layoutbench {

/// Nothing if any result of the case failed, or if a part of the total is missing or unverified.
/// `all` the cases that were timed with it show how steady the host was.
std::optional<total_time> predict(const case_results& measured,
                                  const std::vector<case_results>& all, std::string_view workload,
                                  const terms& asked);

}  // namespace layoutbench
