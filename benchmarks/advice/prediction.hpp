// The whole life of the data, predicted from its measured parts, and how two lives compare.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "benchmarks/advice/cases.hpp"
#include "benchmarks/advice/recommendation.hpp"

namespace layoutbench {

struct prediction : life {
  double pass_noise_s = 0;  // how far later_pass_s may be off
};

/// Nothing if any result of the case failed, or if a part of the life is missing or unverified.
std::optional<prediction> predict(const case_results& measured, std::string_view workload,
                                  std::size_t passes);

/// Whether noise could explain the difference between the totals.
bool is_tie(const life& a, const life& b);

/// The fewest passes, above the `passes` that both were predicted for, at which `rival` beats
/// `leader`. Nothing unless each pass gains it more than noise.
std::optional<std::size_t> overtakes_at(const prediction& rival, const prediction& leader,
                                        std::size_t passes);

}  // namespace layoutbench
