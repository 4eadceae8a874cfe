// Which layout and recipe to use, judged by the whole life of the data.
#pragma once

#include <cstddef>
#include <vector>

#include "benchmarks/advice/cases.hpp"
#include "benchmarks/advice/recommendation.hpp"

namespace layoutbench {

/// One recommendation for each workload that has a candidate with every part of its life
/// measured and verified. `measured_s` and `code` are left for the caller.
///
/// The recommended candidate is the simplest of those that tie with the fastest, so it need not be
/// the first of `ranking`. A layout that `simplest_first` lacks counts as the least simple.
std::vector<recommendation> advise(const shape_summary& data,
                                   const std::vector<case_results>& cases, std::size_t passes,
                                   const names& simplest_first);

}  // namespace layoutbench
