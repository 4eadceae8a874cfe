// A shape's results, sorted by the layout and recipe that they belong to.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "benchmarks/measure/results.hpp"

namespace layoutbench {

/// All that was measured of one layout and recipe on one shape. Points into the report.
struct case_results : candidate {
  std::vector<const result*> results;

  [[nodiscard]] bool has(outcome status) const;

  /// A phase other than a kernel, as a first or a later transfer. One allocation serves as both.
  /// Null unless it is ok.
  [[nodiscard]] const result* phase(phase_kind kind, bool first_call) const;

  /// The workload under `auto` or no schedule, or else under the fastest. Null unless one is ok.
  [[nodiscard]] const result* kernel(std::string_view workload) const;

  /// 0 if no result states it.
  [[nodiscard]] std::size_t device_bytes() const;
};

/// In the order of their first results.
std::vector<case_results> cases_of(const findings& run, std::string_view shape);

/// The workloads that have an ok result on the shape, in the order of their first results.
names workloads_of(const std::vector<case_results>& cases);

/// The one of `items` that has the layout and recipe of `choice`, or null.
template <class Items>
auto* find_choice(Items& items, const candidate& choice) {
  const auto found =
      std::ranges::find_if(items, [&](const candidate& each) { return each == choice; });
  return found == items.end() ? nullptr : &*found;
}

/// A kernel's workload, or else the phase.
inline std::string job_name(const measurement& taken) {
  return taken.phase == phase_kind::kernel ? taken.workload : to_string(taken.phase);
}

/// "flattened (tuned)".
inline std::string label(const candidate& choice) {
  return choice.layout + " (" + choice.recipe + ")";
}

}  // namespace layoutbench
