#include "benchmarks/advice/race.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/common/units.hpp"

namespace layoutbench {
namespace {

using advice_list = std::vector<recommendation>;

class shape_race {
 public:
  shape_race(const shape_summary& data, const terms& asked, const names& simplest_first,
             const race_track& track)
      : data_(data), asked_(asked), simplest_first_(simplest_first), track_(track) {
    for (const case_results& each : track.cases()) timed_together_.push_back(each);
  }

  advice_list run() {
    advice_list advice = try_winners();
    // A miss throws doubt on the samples themselves, so it earns one fresh start.
    if (std::ranges::any_of(advice, [&](const auto& each) { return missed(each); })) {
      run_heat(advice);
      advice = try_winners();
    }
    for (recommendation& each : advice) {
      if (missed(each)) {
        withdraw(each, miss_reason(each));
      } else if (is_stale(each)) {
        withdraw(each, "The machine's speed changed while the contenders were timed.");
      }
    }
    return advice;
  }

 private:
  [[nodiscard]] advice_list decide() const {
    return advise(data_, track_.cases(), asked_, simplest_first_);
  }

  /// A winner that sat out the last heat may only have been timed at a better moment.
  [[nodiscard]] bool is_stale(const recommendation& advice) const {
    return advice.is_decided() && find_choice(timed_together_, advice) == nullptr;
  }

  [[nodiscard]] bool missed(const recommendation& advice) const {
    return advice.predicted_s && advice.measured_s &&
           misses(*advice.predicted_s, *advice.measured_s, asked_);
  }

  [[nodiscard]] bool is_open(const recommendation& advice) const {
    return !advice.is_decided() || is_stale(advice) || missed(advice);
  }

  static std::string miss_reason(const recommendation& advice) {
    return fmt::format("The parts of {} add up to {}, but its real life took {}.", label(advice),
                       format_seconds(advice.predicted_s.value_or(0)),
                       format_seconds(advice.measured_s.value_or(0)));
  }

  /// Settles what time allows, and runs each winner for real.
  advice_list try_winners() {
    advice_list advice = decide();
    while (std::ranges::any_of(advice, [&](const auto& each) { return is_open(each); }) &&
           track_.has_time()) {
      run_heat(advice);
      advice = decide();
    }
    const std::vector<case_results> cases = track_.cases();
    for (recommendation& each : advice) {
      if (!each.is_decided()) continue;
      const case_results& winner = *find_choice(cases, each);
      each.measured_s = track_.live(each, *winner.kernel(each.workload));
      if (winner.has(outcome::failed)) return try_winners();  // it is no longer ranked
    }
    return advice;
  }

  /// Spends the samples on the contenders, and on the parts of their lives that are in doubt.
  void run_heat(const advice_list& advice) {
    const std::vector<case_results> cases = track_.cases();
    heat next;
    bool needs_transfers = false;
    for (const recommendation& each : advice) {
      // The workloads share the transfers, so the contenders of all must take the same rounds.
      for (const candidate& choice : each.contenders) {
        if (find_choice(next.transfers, choice) == nullptr) next.transfers.push_back(choice);
      }
      if (!is_open(each)) continue;
      bool needs_kernels = missed(each);
      needs_transfers |= each.is_decided();
      next.starts_over |= missed(each);
      for (const candidate& choice : each.contenders) {
        const life& whole = *find_choice(each.ranking, choice);
        needs_kernels |= !each.is_decided() && whole.kernels_noise_s > 0.5 * whole.noise_s;
        needs_transfers |= whole.kernels_noise_s < 0.87 * whole.noise_s;  // the rest is over half
      }
      if (needs_kernels) add_kernels(each, cases, next);
    }
    if (!needs_transfers) next.transfers.clear();
    if (needs_transfers) {
      next.starts_over |= std::ranges::any_of(next.transfers, [&](const candidate& each) {
        return find_choice(timed_together_, each) == nullptr;
      });
      timed_together_ = next.transfers;
    }
    track_.run_heat(next);
  }

  /// In every recipe of each contender's layout, as they may share the measurement.
  static void add_kernels(const recommendation& advice, const std::vector<case_results>& cases,
                          heat& next) {
    for (const case_results& each : cases) {
      const result* kernel = each.kernel(advice.workload);
      if (kernel != nullptr &&
          std::ranges::count(advice.contenders, each.layout, &candidate::layout) > 0)
        next.kernels.push_back(kernel);
    }
  }

  const shape_summary& data_;
  const terms& asked_;
  const names& simplest_first_;
  const race_track& track_;
  std::vector<candidate> timed_together_;
};

}  // namespace

advice_list race(const shape_summary& data, const terms& asked, const names& simplest_first,
                 const race_track& track) {
  return shape_race(data, asked, simplest_first, track).run();
}

}  // namespace layoutbench
