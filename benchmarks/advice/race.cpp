#include "benchmarks/advice/race.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "benchmarks/common/units.hpp"

namespace layoutbench {
namespace {

using advice_list = std::vector<recommendation>;

bool has_noisy_kernels(const total_time& whole) {
  constexpr double as_sure_as_they_get = 0.015;
  return whole.kernels_noise_s >
         std::max(0.5 * whole.noise_s, as_sure_as_they_get * whole.kernels_s);
}

bool has_noisy_transfers(const total_time& whole) {
  return whole.kernels_noise_s < 0.87 * whole.noise_s;  // the rest is over half, in quadrature
}

bool any_contender(const recommendation& advice, bool (*test)(const total_time&)) {
  return std::ranges::any_of(advice.contenders, [&](const candidate& each) {
    return test(*find_choice(advice.ranking, each));
  });
}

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
        each.missed = true;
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

  [[nodiscard]] const recommendation& opening_of(const recommendation& advice) const {
    return *std::ranges::find(opening_, advice.workload, &recommendation::workload);
  }

  /// Whether the heats have found the host faster or slower than the opening rounds did, by enough
  /// to matter between those that ran in them and those that sat out.
  [[nodiscard]] bool has_drifted(const recommendation& advice) const {
    std::vector<double> shifts_s;
    for (const total_time& now : advice.ranking) {
      const total_time* then = find_choice(opening_of(advice).ranking, now);
      if (then != nullptr && find_choice(timed_together_, now) != nullptr)
        shifts_s.push_back((now.total_s - now.kernels_s) - (then->total_s - then->kernels_s));
    }
    return !shifts_s.empty() &&
           std::abs(summarize(shifts_s, "").median_s) > asked_.margin_s(advice.ranking.front()) / 2;
  }

  /// One that sat out the last heat may only have been timed at a better or a worse moment.
  [[nodiscard]] bool is_stale(const candidate& choice, const recommendation& advice) const {
    return find_choice(timed_together_, choice) == nullptr && has_drifted(advice);
  }

  [[nodiscard]] bool is_stale(const recommendation& advice) const {
    return advice.is_decided() && is_stale(advice, advice);
  }

  [[nodiscard]] bool missed(const recommendation& advice) const {
    return advice.predicted_s && advice.measured_s &&
           misses(*advice.predicted_s, *advice.measured_s, asked_);
  }

  [[nodiscard]] bool is_open(const recommendation& advice) const {
    return !advice.is_firm || is_stale(advice) || missed(advice);
  }

  static std::string miss_reason(const recommendation& advice) {
    return fmt::format("The parts of {} add up to {}, but end to end it took {}.", label(advice),
                       format_seconds(advice.predicted_s.value_or(0)),
                       format_seconds(advice.measured_s.value_or(0)));
  }

  /// Settles what time allows, and runs each winner end to end.
  advice_list try_winners() {
    advice_list advice = decide();
    while (track_.has_time() && run_heat(advice)) advice = decide();
    const std::vector<case_results> cases = track_.cases();
    for (recommendation& each : advice) {
      if (!each.is_decided()) continue;
      const case_results& winner = *find_choice(cases, each);
      each.measured_s = track_.end_to_end(each, *winner.kernel(each.workload));
      if (winner.has(outcome::failed)) return try_winners();  // it is no longer ranked
    }
    return advice;
  }

  /// Spends the samples on the contenders of what is open, and on the parts of their totals that
  /// hold the noise. Returns false if there is nothing to measure.
  bool run_heat(const advice_list& advice) {
    heat next;
    for (const recommendation& each : advice) {
      if (is_open(each)) add_doubts(each, next);
    }
    if (!next.transfers.empty()) {
      // The workloads share the transfers, so the others' winners must keep step.
      for (const recommendation& each : advice) {
        if (each.is_decided()) add_transfers(each, each, next);
      }
      timed_together_ = next.transfers;
    }
    if (next.transfers.empty() && next.kernels.empty()) return false;
    track_.run_heat(next);
    return true;
  }

  void add_doubts(const recommendation& advice, heat& next) const {
    next.starts_over |= missed(advice);
    if (missed(advice) || any_contender(advice, has_noisy_kernels))
      add_kernels(advice, track_.cases(), next);
    if (missed(advice) || is_stale(advice) || any_contender(advice, has_noisy_transfers)) {
      for (const candidate& choice : advice.contenders) add_transfers(choice, advice, next);
    }
    // Those that a slow spell has put behind must not be left with its samples.
    if (!has_drifted(advice)) return;
    for (const candidate& choice : opening_of(advice).contenders)
      add_transfers(choice, advice, next);
  }

  void add_transfers(const candidate& choice, const recommendation& advice, heat& next) const {
    if (find_choice(next.transfers, choice) == nullptr) next.transfers.push_back(choice);
    next.starts_over |= is_stale(choice, advice);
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
  advice_list opening_ = decide();
  std::vector<candidate> timed_together_;
};

}  // namespace

advice_list race(const shape_summary& data, const terms& asked, const names& simplest_first,
                 const race_track& track) {
  return shape_race(data, asked, simplest_first, track).run();
}

}  // namespace layoutbench
