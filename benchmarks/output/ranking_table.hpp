// The tables of one shape's measurements.
#pragma once

#include <string>
#include <vector>

#include "benchmarks/advice/cases.hpp"
#include "benchmarks/output/report.hpp"
#include "benchmarks/output/text.hpp"

namespace layoutbench {

/// The workload that a shape is ranked by: the fastest kernel file, or else matvec, or reduce, or
/// the first.
std::string leading_workload(const std::vector<case_results>& cases);

/// A row for each case that has a measurement and no failure, best first. `totals` is the advice's
/// ranking for the leading workload, and may be empty. The `recommended` row comes first.
text_table ranking_table(const std::vector<case_results>& cases,
                         const std::vector<total_time>& totals, const candidate& recommended);

/// How each kernel file ran in each layout. It has no rows unless there is one.
text_table launch_table(const std::vector<case_results>& cases);

/// Each kernel under each schedule. It has no rows unless there are several schedules.
text_table schedule_table(const std::vector<case_results>& cases);

/// Each of the shape's peers that ran, beside our fastest result for the same job.
text_table peer_table(const std::vector<case_results>& cases, const std::vector<peer>& peers);

/// A line for each mark that these tables put on the report's results.
names mark_legend(const report& run);

}  // namespace layoutbench
