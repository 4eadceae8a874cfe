// What the words in the tables mean, said once in a run.
#pragma once

#include <iosfwd>

#include "benchmarks/output/report.hpp"

namespace layoutbench {

/// The steps that a total time is made of, such as "allocate, upload, 100 passes of reduce, ...".
std::string steps_of(const recommendation& advice, const std::string& work);

/// For the tables of each shape.
void print_legend(std::ostream& out, const report& run);

/// For the table that has a line for each shape and workload.
void print_summary_legend(std::ostream& out, const report& run);

}  // namespace layoutbench
