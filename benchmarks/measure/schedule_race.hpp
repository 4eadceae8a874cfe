// Finds the schedule that is fastest on this GPU, with few samples.
#pragma once

#include <functional>
#include <vector>

#include "benchmarks/measure/results.hpp"

namespace layoutbench {

struct rival_schedule {
  std::string name;
  double least_s = 0;  // what its longest row alone is expected to take
};

/// Races `rivals` against "auto", which picks `auto_schedule` and wins unless one is clearly
/// faster. `time` takes one sample under the schedule of that name.
schedule_race race_schedules(const std::string& auto_schedule, std::vector<rival_schedule> rivals,
                             const std::function<double(const std::string&)>& time);

}  // namespace layoutbench
