#include "benchmarks/advice/cases.hpp"

#include <algorithm>

#include "benchmarks/common/words.hpp"

namespace layoutbench {

bool case_results::has(outcome status) const {
  return std::ranges::find(results, status, &result::status) != results.end();
}

const result* case_results::phase(phase_kind kind, bool first_call) const {
  if (kind == phase_kind::allocate) first_call = false;  // it needs no staging
  const auto found = std::ranges::find_if(results, [&](const result* each) {
    return each->phase == kind && each->first_call == first_call && each->status == outcome::ok;
  });
  return found != results.end() ? *found : nullptr;
}

const result* case_results::kernel(std::string_view workload) const {
  const result* fastest = nullptr;
  for (const result* each : results) {
    if (each->workload != workload || each->status != outcome::ok) continue;
    if (each->schedule.empty() || each->schedule == "auto") return each;
    if (fastest == nullptr || each->time.median_s < fastest->time.median_s) fastest = each;
  }
  return fastest;
}

std::size_t case_results::device_bytes() const {
  std::size_t bytes = 0;
  for (const result* each : results) bytes = std::max(bytes, each->device_bytes.value_or(0));
  return bytes;
}

std::vector<case_results> cases_of(const findings& run, std::string_view shape) {
  std::vector<case_results> cases;
  for (const result& each : run.results) {
    if (each.shape != shape) continue;
    const candidate choice{.layout = each.layout, .recipe = each.recipe};
    case_results* found = find_choice(cases, choice);
    if (found == nullptr) found = &cases.emplace_back(case_results{choice, {}});
    found->results.push_back(&each);
  }
  return cases;
}

names workloads_of(const std::vector<case_results>& cases) {
  names workloads;
  for (const case_results& each : cases) {
    for (const result* taken : each.results) {
      if (taken->phase == phase_kind::kernel && taken->status == outcome::ok) {
        add_once(workloads, taken->workload);
      }
    }
  }
  return workloads;
}

}  // namespace layoutbench
