// The advice on several shapes, on one screen.
#pragma once

#include "benchmarks/output/report.hpp"
#include "benchmarks/output/text.hpp"

namespace layoutbench {

/// A line for each shape and workload: the winner, its leads and why.
text_table summary_table(const report& run);

}  // namespace layoutbench
