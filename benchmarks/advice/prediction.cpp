#include "benchmarks/advice/prediction.hpp"

#include <algorithm>
#include <cmath>

namespace layoutbench {
namespace {

// Separate runs differ by about this much, however well the samples of one run agree.
constexpr double kernel_noise_floor = 0.01;
constexpr double host_noise_floor = 0.05;
// For a part with too few samples to tell, and the least for one that was scaled up.
constexpr double assumed_noise = 0.10;
// A short pass is mostly its launch, whose cost drifts by this much.
constexpr double launch_noise_s = 0.4e-6;

/// Too few samples for a confidence interval still show by their range that noise is high.
double noise_of(const timing& time) {
  if (time.noise) return *time.noise;
  if (time.samples_s.empty() || time.median_s <= 0) return assumed_noise;
  const auto [least, most] = std::ranges::minmax(time.samples_s);
  return std::max(assumed_noise, (most - least) / time.median_s);
}

double relative_noise(const result& part) {
  double floor = part.phase == phase_kind::kernel ? kernel_noise_floor : host_noise_floor;
  if (part.extrapolated) floor = assumed_noise;
  return std::max(noise_of(part.time), floor);
}

}  // namespace

std::optional<prediction> predict(const case_results& measured, std::string_view workload,
                                  std::size_t passes) {
  const result* kernel = measured.kernel(workload);
  if (kernel == nullptr || !kernel->verified || measured.has(outcome::failed)) return std::nullopt;

  prediction whole;
  static_cast<candidate&>(whole) = measured;
  whole.device_bytes = measured.device_bytes();
  whole.modelled_placement = kernel->modelled_placement;

  bool is_complete = true;
  const auto find = [&](phase_kind kind, bool first_call) -> const result& {
    static const result missing;
    const result* part = measured.phase(kind, first_call);
    if (part == nullptr) part = &missing;
    is_complete &= part->verified;
    return *part;
  };
  // The parts are measured apart, so their errors add in quadrature.
  const auto add = [&](double part_s, double noise) {
    whole.total_s += part_s;
    whole.noise_s = std::hypot(whole.noise_s, part_s * noise);
    return part_s;
  };
  const auto add_phase = [&](phase_kind kind, bool first_call) {
    const result& part = find(kind, first_call);
    whole.extrapolated |= part.extrapolated;
    return add(part.time.median_s, relative_noise(part));
  };

  whole.later_pass_s = kernel->later_pass_s.value_or(kernel->time.median_s);
  const double pass_noise = std::max(relative_noise(*kernel), launch_noise_s / whole.later_pass_s);
  whole.pass_noise_s = whole.later_pass_s * pass_noise;
  whole.allocate_s = add_phase(phase_kind::allocate, true);
  whole.upload_s = add_phase(phase_kind::upload, true);
  whole.kernels_s = add(kernel->first_pass_s.value_or(kernel->time.median_s) +
                            (static_cast<double>(passes - 1) * whole.later_pass_s),
                        pass_noise);
  double later_download_s = kernel->output_s.value_or(0);
  if (kernel->in_place) {
    const result& later = find(phase_kind::download, false);
    const double output_s = later_download_s;  // a kernel file may have results as well
    later_download_s += later.time.median_s;
    // The first upload's staging is smaller than that of a program which repeats its transfers.
    whole.download_s =
        add(find(phase_kind::upload, true).next_download_s.value_or(later.time.median_s) + output_s,
            relative_noise(later));
  } else {
    whole.download_s = add(later_download_s, host_noise_floor);
  }
  whole.free_s = add_phase(phase_kind::free, true);
  whole.repeated_s = whole.allocate_s + find(phase_kind::upload, false).time.median_s +
                     whole.kernels_s + later_download_s +
                     find(phase_kind::free, false).time.median_s;
  return is_complete ? std::optional(whole) : std::nullopt;
}

bool is_tie(const life& a, const life& b) {
  return std::abs(a.total_s - b.total_s) <= std::hypot(a.noise_s, b.noise_s);
}

std::optional<std::size_t> overtakes_at(const prediction& rival, const prediction& leader,
                                        std::size_t passes) {
  const double gain_s = leader.later_pass_s - rival.later_pass_s;
  const double gain_noise_s = std::hypot(leader.pass_noise_s, rival.pass_noise_s);
  if (gain_s <= gain_noise_s) return std::nullopt;

  // A rival that is ahead already, but within noise, wins once its lead has outgrown the noise.
  const double behind_s = rival.total_s - leader.total_s;
  const double further = behind_s >= 0 ? behind_s / gain_s
                                       : (std::hypot(leader.noise_s, rival.noise_s) + behind_s) /
                                             (gain_s - gain_noise_s);
  constexpr double never = 1e15;
  if (further >= never) return std::nullopt;
  return passes + static_cast<std::size_t>(std::max(further, 0.0)) + 1;
}

}  // namespace layoutbench
