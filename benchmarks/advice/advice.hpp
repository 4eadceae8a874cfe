// Which layout and recipe to use, judged by the whole life of the data.
#pragma once

#include <cstddef>
#include <vector>

#include "benchmarks/advice/cases.hpp"
#include "benchmarks/advice/comparison.hpp"

namespace layoutbench {

/// One recommendation for each workload that has a candidate with every part of its life
/// measured and verified. `measured_s` and `code` are left for the caller.
///
/// The recommended candidate is the simplest that is within the margin of the fastest, so it need
/// not be the first of `ranking`. There is none where the noise is too large to tell which that is.
/// A layout that `simplest_first` lacks counts as the least simple.
std::vector<recommendation> advise(const shape_summary& data,
                                   const std::vector<case_results>& cases, const terms& asked,
                                   const names& simplest_first);

/// Leaves the advice with no winner, but with `why` and the contenders.
void withdraw(recommendation& advice, const std::string& why);

/// The fastest that is clearly slower than `winner` and no tie, or null.
const life* next_slower(const recommendation& advice, const life& winner);

/// The part of the life in which `winner` gains most on `loser`, with its name.
std::pair<std::string_view, double life::*> largest_gain(const life& winner, const life& loser);

/// "100 passes of reduce", and the uploads if there are several.
std::string work_of(const recommendation& advice);

/// "120 to 180".
std::string passes_range(const overtaking& rival);

}  // namespace layoutbench
