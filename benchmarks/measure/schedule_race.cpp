#include "benchmarks/measure/schedule_race.hpp"

#include <algorithm>
#include <map>

#include "benchmarks/common/interrupts.hpp"

namespace layoutbench {

schedule_race race_schedules(const std::string& auto_schedule, std::vector<rival_schedule> rivals,
                             const std::function<double(const std::string&)>& time) {
  // Whatever disturbs a kernel slows it, so each counts with its fastest sample.
  std::map<std::string, double> seconds;
  const auto take = [&](const std::string& name) {
    stop_if_interrupted();
    const double sample_s = time(name);
    double& best_s = seconds.try_emplace(name, sample_s).first->second;
    best_s = std::min(best_s, sample_s);
  };
  const auto seconds_of_rival = [&](const rival_schedule& each) { return seconds.at(each.name); };
  const auto is_clearly_below = [](double a_s, double b_s) { return (1.03 * a_s) + 1e-6 < b_s; };

  take("auto");
  const double& auto_s = seconds.at("auto");
  std::erase_if(rivals, [&](const rival_schedule& each) {
    return each.name == auto_schedule || each.least_s > 4 * auto_s;
  });
  constexpr int rounds = 4;
  for (int round = 0; round < rounds && !rivals.empty(); ++round) {
    for (const rival_schedule& each : rivals) take(each.name);
    take("auto");
    const double best_s =
        std::min(auto_s, seconds_of_rival(std::ranges::min(rivals, {}, seconds_of_rival)));
    std::erase_if(rivals, [&](const rival_schedule& each) {
      return seconds_of_rival(each) > (1.1 * best_s) + 5e-6;
    });
  }

  // In their given order, so that two which are level do not take turns from run to run.
  schedule_race found{auto_schedule, auto_s, auto_schedule, auto_s};
  for (const rival_schedule& each : rivals) {
    if (!is_clearly_below(seconds_of_rival(each), found.winner_s)) continue;
    found.winner = each.name;
    found.winner_s = seconds_of_rival(each);
  }
  return found;
}

}  // namespace layoutbench
