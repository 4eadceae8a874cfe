#include "benchmarks/advice/comparison.hpp"

#include <algorithm>
#include <cmath>

namespace layoutbench {
namespace {

double noise_between(const life& a, const life& b) {
  const double all = std::hypot(a.noise_s, b.noise_s);
  // Recipes that place the data alike share one kernel measurement, and so its error.
  if (a.layout != b.layout || a.kernels_s != b.kernels_s) return all;
  const double shared = std::hypot(a.kernels_noise_s, b.kernels_noise_s);
  return std::sqrt(std::max(0.0, (all - shared) * (all + shared)));
}

}  // namespace

bool is_slower(const life& a, const life& b) { return a.total_s - b.total_s > noise_between(a, b); }

double most_behind_s(const life& a, const life& b) {
  return a.total_s - b.total_s + noise_between(a, b);
}

bool keeps_up(const life& a, const life& b, const terms& asked) {
  return most_behind_s(a, b) <=
         (asked.small_share * std::min(a.total_s, b.total_s)) + asked.slack_s();
}

bool is_tie(const life& a, const life& b, const terms& asked) {
  return !is_slower(a, b) && !is_slower(b, a) && keeps_up(a, b, asked) && keeps_up(b, a, asked);
}

bool misses(double predicted_s, double measured_s, const terms& asked) {
  return std::abs(measured_s - predicted_s) >
         (asked.miss_share * std::min(predicted_s, measured_s)) + asked.slack_s();
}

std::optional<overtaking> overtakes(const life& rival, const life& leader, std::size_t passes) {
  const double gain_s = leader.later_pass_s - rival.later_pass_s;
  const double gain_noise_s = std::hypot(leader.pass_noise_s, rival.pass_noise_s);
  // The gain divides, so its noise must be well below it for the range to mean anything.
  if (gain_s <= 3 * gain_noise_s) return std::nullopt;

  const double behind_s = rival.total_s - leader.total_s;
  const double noise_s = noise_between(rival, leader);
  const double most = (behind_s + noise_s) / (gain_s - gain_noise_s);
  constexpr double never = 1e15;
  if (most >= never) return std::nullopt;
  const auto after = [&](double further) {
    return passes + static_cast<std::size_t>(std::max(further, 0.0)) + 1;
  };
  // A rival that is ahead already, but within noise, wins once its lead has outgrown the noise.
  return overtaking{rival, after(behind_s >= 0 ? behind_s / gain_s : most),
                    after((behind_s - noise_s) / (gain_s + gain_noise_s)), after(most)};
}

}  // namespace layoutbench
