// Measures the contenders again until the advice holds, or gives up and says why. Each further
// measurement is a heat, in which only those that could still win take part.
#pragma once

#include <functional>

#include "benchmarks/advice/advice.hpp"

namespace layoutbench {

/// All that a race needs of the machine.
struct race_track {
  /// The shape's results as they stand.
  std::function<std::vector<case_results>()> cases;
  std::function<void(const heat&)> run_heat;
  std::function<bool()> has_time;  // for another heat
  /// Runs the winner end to end, unless it cannot. A wrong result fails the winner's case.
  std::function<std::optional<double>(const recommendation&, const result& kernel)> end_to_end;
};

/// Advice with `measured_s`, but without `code`.
std::vector<recommendation> race(const shape_summary& data, const terms& asked,
                                 const names& simplest_first, const race_track& track);

}  // namespace layoutbench
