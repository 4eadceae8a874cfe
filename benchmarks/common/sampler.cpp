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
    const auto n = static_cast<double>(count);
    const auto outside = static_cast<std::size_t>(std::max(0.0, (n - 1.96 * std::sqrt(n) - 1) / 2));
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
