// The report as the terminal shows it.
#pragma once

#include <iosfwd>

#include "benchmarks/output/report.hpp"

namespace layoutbench {

/// The device and its limits, then each shape's ranking, peers and advice.
void print_report(std::ostream& out, const report& run);

}  // namespace layoutbench
