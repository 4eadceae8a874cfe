#include "benchmarks/common/sampler.hpp"

#include <algorithm>
#include <cmath>

#include "benchmarks/common/interrupts.hpp"

namespace layoutbench {

timing summarize(std::vector<double> samples_s, std::string stopped_by) {
  std::vector<double> sorted = samples_s;
  std::ranges::sort(sorted);
  const std::size_t count = sorted.size();
  timing found{std::move(samples_s),
               (sorted[(count - 1) / 2] + sorted[count / 2]) / 2,
               {},
               std::move(stopped_by)};
  // The interval lies between two order statistics, whatever the distribution. Below six samples
  // not even the extremes reach 95%.
  if (count >= 6 && found.median_s > 0) {
    const auto n = static_cast<double>(count);
    const auto outside = static_cast<std::size_t>(std::max(0.0, (n - 1.96 * std::sqrt(n) - 1) / 2));
    found.noise = (sorted[count - 1 - outside] - sorted[outside]) / 2 / found.median_s;
  }
  return found;
}

timing sample(const stopping_rule& rule, const std::function<double()>& take) {
  constexpr std::size_t least_for_confidence = 10;
  const stopwatch watch;
  std::vector<double> samples;
  while (true) {
    stop_if_interrupted();
    samples.push_back(take());
    if (samples.size() < rule.least) continue;
    if (samples.size() >= least_for_confidence) {
      timing so_far = summarize(samples, "confidence");
      if (so_far.noise.value_or(0) <= rule.noise) return so_far;
    }
    if (samples.size() >= rule.most) return summarize(samples, "count");
    // Stops if one more sample would pass the cap.
    const auto taken = static_cast<double>(samples.size());
    if (watch.seconds() * (taken + 1) / taken > rule.cap_s) return summarize(samples, "time");
  }
}

}  // namespace layoutbench
