// Which limit binds the transfers, the link or the host, and how close they come to it.
#pragma once

#include "benchmarks/output/report.hpp"

namespace layoutbench {

/// A sentence on the tuned recipe's later transfers, of one shape or of all. Nothing for data so
/// small that it times the calls rather than the rates.
std::optional<std::string> transfer_limits(const report& run, std::string_view shape = "");

}  // namespace layoutbench
