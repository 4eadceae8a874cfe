// Which layout and recipe to use, judged by the total time from allocating to freeing.
#pragma once

#include <cstddef>
#include <vector>

#include "benchmarks/advice/cases.hpp"
#include "benchmarks/advice/comparison.hpp"

namespace layoutbench {

/// One recommendation for each workload that has a candidate with every part of its total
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

/// The fastest plain `flattened` of the ranking, or null.
const total_time* fastest_flattened(const recommendation& advice);

/// How many times as long `other` takes as the winner, or 1 if that lead is not sure. Nothing
/// without both.
std::optional<double> lead_over(const recommendation& advice, const total_time* other);

/// The fastest over which the winner has a sure lead, or null.
const total_time* next_slower(const recommendation& advice);

/// The part of the total in which `winner` gains most on `loser`, with its name.
std::pair<std::string_view, double total_time::*> largest_gain(const total_time& winner,
                                                               const total_time& loser);

/// The first few, and how many more.
std::string list_some(names all, std::size_t most_named);

/// "100 passes of reduce", and the uploads if there are several.
std::string work_of(const recommendation& advice);

/// "120 to 180".
std::string passes_range(const overtaking& rival);

}  // namespace layoutbench
