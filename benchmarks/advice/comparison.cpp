#include "benchmarks/advice/comparison.hpp"

#include <algorithm>
#include <cmath>

namespace layoutbench {
namespace {

double noise_between(const total_time& a, const total_time& b) {
  const double all = std::hypot(a.noise_s, b.noise_s);
  // Recipes that place the data alike share one kernel measurement, and so its error.
  if (a.layout != b.layout || a.kernels_s != b.kernels_s) return all;
  const double shared = std::hypot(a.kernels_noise_s, b.kernels_noise_s);
  return std::sqrt(std::max(0.0, (all - shared) * (all + shared)));
}

double pass_gain_s(const total_time& rival, const total_time& leader) {
  return leader.later_pass_s - rival.later_pass_s;
}

double pass_noise_between(const total_time& a, const total_time& b) {
  return std::hypot(a.pass_noise_s, b.pass_noise_s);
}

}  // namespace

double least_behind_s(const total_time& a, const total_time& b) {
  return a.total_s - b.total_s - noise_between(a, b);
}

double most_behind_s(const total_time& a, const total_time& b) {
  return a.total_s - b.total_s + noise_between(a, b);
}

bool is_tie(const total_time& a, const total_time& b, const terms& asked) {
  const total_time& faster = a.total_s < b.total_s ? a : b;
  const total_time& slower = a.total_s < b.total_s ? b : a;
  const double margin_s = asked.margin_s(faster);
  return least_behind_s(slower, faster) <= margin_s &&
         most_behind_s(slower, faster) <= 2 * margin_s;
}

bool misses(double predicted_s, double measured_s, const terms& asked) {
  return std::abs(measured_s - predicted_s) >
         (asked.miss_share * std::min(predicted_s, measured_s)) + asked.slack_s();
}

bool gains_on(const total_time& rival, const total_time& leader) {
  return pass_gain_s(rival, leader) > 3 * pass_noise_between(rival, leader);
}

std::optional<overtaking> overtakes(const total_time& rival, const total_time& leader,
                                    std::size_t passes) {
  const double behind_s = rival.total_s - leader.total_s;
  if (behind_s < 0 || !gains_on(rival, leader)) return std::nullopt;
  const double gain_s = pass_gain_s(rival, leader);
  const double gain_noise_s = pass_noise_between(rival, leader);
  const double noise_s = noise_between(rival, leader);
  const double most = (behind_s + noise_s) / (gain_s - gain_noise_s);
  constexpr double never = 1e15;
  if (most >= never) return std::nullopt;
  const auto after = [&](double further) {
    return passes + static_cast<std::size_t>(std::max(further, 0.0)) + 1;
  };
  return overtaking{rival, after(behind_s / gain_s),
                    after((behind_s - noise_s) / (gain_s + gain_noise_s)), after(most)};
}

}  // namespace layoutbench
