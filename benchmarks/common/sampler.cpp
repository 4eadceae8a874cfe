#include "benchmarks/common/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "benchmarks/common/interrupts.hpp"

namespace layoutbench {
namespace {

bool is_confident(const stopping_rule& rule, const std::vector<double>& samples) {
  constexpr std::size_t least_for_confidence = 10;
  return samples.size() >= std::max(rule.least, least_for_confidence) &&
         summarize(samples, "").noise.value_or(0) <= rule.noise;
}

/// Which limit one more sample would pass, or null.
const char* limit_reached(const stopping_rule& rule, std::size_t count, double spent_s) {
  if (count < rule.least) return nullptr;
  if (count >= rule.most) return "count";
  return spent_s + (spent_s / static_cast<double>(count)) > rule.cap_s ? "time" : nullptr;
}

/// How many of `count` sorted samples lie below the median's 95% confidence interval.
std::size_t below_interval(std::size_t count) {
  const auto n = static_cast<double>(count);
  return static_cast<std::size_t>(std::max(0.0, (n - 1.96 * std::sqrt(n) - 1) / 2));
}

}  // namespace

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
    const std::size_t outside = below_interval(count);
    found.noise = (sorted[count - 1 - outside] - sorted[outside]) / 2 / found.median_s;
  }
  return found;
}

std::optional<double> uncertainty(const timing& time) {
  if (time.noise) return time.noise;
  if (time.samples_s.size() < 3 || time.median_s <= 0) return std::nullopt;
  const auto [least, most] = std::ranges::minmax(time.samples_s);
  return (most - least) / time.median_s;
}

double uncertainty_among(const timing& time, const std::vector<timing>& alike) {
  std::vector<double> steps;
  for (const timing& each : alike) {
    const std::vector<double>& samples = each.samples_s;
    for (std::size_t i = 1; i < samples.size(); ++i) {
      if (samples[i] > 0 && samples[i - 1] > 0)
        steps.push_back(std::abs(std::log(samples[i] / samples[i - 1])));
    }
  }
  if (steps.empty() || time.median_s <= 0) return 0;
  // Of normal samples, the median step is 0.954 deviations, and the median of n is within
  // 2.46 / sqrt(n) deviations 95 times in 100.
  const double deviation = summarize(steps, "").median_s / 0.954;
  std::vector<double> sorted = time.samples_s;
  std::ranges::sort(sorted);
  return std::max(2.46 * deviation / std::sqrt(static_cast<double>(sorted.size())),
                  1 - (sorted[below_interval(sorted.size())] / time.median_s));
}

timing sample(const stopping_rule& rule, const std::function<double()>& take) {
  return sample_in_rounds({{rule, take}}).front();
}

std::vector<timing> sample_in_rounds(const std::vector<entrant>& entrants) {
  std::vector<timing> found(entrants.size());
  std::vector<double> spent_s(entrants.size());
  std::vector<std::size_t> running(entrants.size());
  std::iota(running.begin(), running.end(), 0);
  while (!running.empty()) {
    for (const std::size_t i : running) {
      stop_if_interrupted();
      const stopwatch watch;
      const std::optional<double> seconds = entrants[i].take();
      spent_s[i] += watch.seconds();
      seconds ? found[i].samples_s.push_back(*seconds) : found[i].samples_s.clear();
    }
    const bool all_confident = std::ranges::all_of(
        running, [&](std::size_t i) { return is_confident(entrants[i].rule, found[i].samples_s); });
    std::erase_if(running, [&](std::size_t i) {
      const std::vector<double>& samples = found[i].samples_s;
      if (samples.empty()) return true;
      const char* why = all_confident ? "confidence"
                                      : limit_reached(entrants[i].rule, samples.size(), spent_s[i]);
      if (why != nullptr) found[i] = summarize(samples, why);
      return why != nullptr;
    });
    // There and back, so that none is always the later, or always follows the same other.
    std::ranges::reverse(running);
  }
  return found;
}

}  // namespace layoutbench
