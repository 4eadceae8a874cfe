#include "benchmarks/advice/prediction.hpp"

#include <algorithm>
#include <cmath>

namespace layoutbench {
namespace {

// Separate runs differ by about this much, however well the samples of one run agree.
constexpr double kernel_noise_floor = 0.01;
constexpr double host_noise_floor = 0.03;
// For a part with too few samples to tell, and the least for one that was scaled up.
constexpr double assumed_noise = 0.10;
// A short pass is mostly its launch, whose cost drifts by this much.
constexpr double launch_noise_s = 0.4e-6;

double noise_of(const timing& time) { return uncertainty(time).value_or(assumed_noise); }

double relative_noise(const result& part) {
  double floor = part.phase == phase_kind::kernel ? kernel_noise_floor : host_noise_floor;
  if (part.extrapolated) floor = assumed_noise;
  return std::max(noise_of(part.time), floor);
}

/// Samples that were taken together cannot show a drift, so the rounds count once there are enough.
double pass_noise(const result& kernel, const terms& asked) {
  const double noise = kernel.visits_s.size() < 3
                           ? std::max(relative_noise(kernel), asked.kernel_drift)
                           : std::max(noise_of(summarize(kernel.visits_s, "")), kernel_noise_floor);
  if (asked.kernel_drift == 0 || !kernel.later_pass_s) return noise;
  // Where other work can take the cores, passes that were slower than a lone sample had lost them.
  return std::max(noise, 1 - (std::ranges::min(kernel.time.samples_s) / *kernel.later_pass_s));
}

/// Adds up one candidate's life, part by part.
class life_sum {
 public:
  life_sum(const case_results& measured, const result& kernel, std::size_t uploads)
      : measured_(measured), kernel_(kernel), uploads_(static_cast<double>(uploads)) {
    static_cast<candidate&>(whole_) = measured;
    whole_.device_bytes = measured.device_bytes();
    whole_.modelled_placement = kernel.modelled_placement;
  }

  void add_kernels(const terms& asked) {
    const double pass_s = kernel_.later_pass_s.value_or(kernel_.time.median_s);
    const double first_s = kernel_.first_pass_s.value_or(kernel_.time.median_s);
    const double noise = std::max(pass_noise(kernel_, asked), launch_noise_s / pass_s);
    whole_.later_pass_s = uploads_ * pass_s;
    whole_.pass_noise_s = whole_.later_pass_s * noise;
    whole_.kernels_s =
        add(uploads_ * (first_s + (static_cast<double>(asked.passes - 1) * pass_s)), noise);
    whole_.kernels_noise_s = whole_.kernels_s * noise;
  }

  void add_transfers() {
    whole_.allocate_s = add(find(phase_kind::allocate));
    whole_.upload_s = add(find(phase_kind::upload, true));
    const double output_s = kernel_.output_s.value_or(0);  // a kernel file may have rows as well
    double later_download_s = output_s;
    double later_noise = host_noise_floor;
    if (kernel_.in_place) {
      const result& later = find(phase_kind::download);
      later_download_s += later.time.median_s;
      later_noise = relative_noise(later);
      // The first upload's staging is smaller than that of a program which repeats its transfers.
      const timing& next = find(phase_kind::upload, true).next_download;
      const timing& download = next.samples_s.empty() ? later.time : next;
      whole_.download_s = add(download.median_s + output_s,
                              later.extrapolated ? relative_noise(later)
                                                 : std::max(noise_of(download), host_noise_floor));
    } else {
      whole_.download_s = add(output_s, host_noise_floor);
    }
    whole_.free_s = add(find(phase_kind::free, true));
    const result& upload = find(phase_kind::upload);
    whole_.upload_s += add((uploads_ - 1) * upload.time.median_s, relative_noise(upload));
    whole_.download_s += add((uploads_ - 1) * later_download_s, later_noise);
    whole_.repeated_s = whole_.allocate_s + (uploads_ * (upload.time.median_s + later_download_s)) +
                        whole_.kernels_s + find(phase_kind::free).time.median_s;
  }

  /// The output stays on the device, like the rows.
  void add_conversions() {
    const auto add_copy = [&](phase_kind way) {
      const result& copy = find(way);
      return add(uploads_ * copy.first_pass_s.value_or(copy.time.median_s), relative_noise(copy));
    };
    const result& allocation = find(phase_kind::allocate);
    whole_.allocate_s = add(allocation) + add(allocation.borrow_s.value_or(0), host_noise_floor);
    if (measured_.layout != borrowed_layout) {
      whole_.convert_in_s = add_copy(phase_kind::convert_in);
      if (kernel_.in_place) whole_.convert_back_s = add_copy(phase_kind::convert_back);
    }
    whole_.free_s = add(find(phase_kind::free));
    whole_.repeated_s = whole_.total_s;
    whole_.from_device = true;
  }

  [[nodiscard]] std::optional<life> total() const {
    return is_complete_ ? std::optional(whole_) : std::nullopt;
  }

 private:
  const result& find(phase_kind kind, bool first_call = false) {
    static const result missing;
    const result* part = measured_.phase(kind, first_call);
    if (part == nullptr) part = &missing;
    is_complete_ &= part->verified;
    return *part;
  }

  /// The parts are measured apart, so their errors add in quadrature.
  double add(double part_s, double noise) {
    whole_.total_s += part_s;
    whole_.noise_s = std::hypot(whole_.noise_s, part_s * noise);
    return part_s;
  }

  double add(const result& part) {
    whole_.extrapolated |= part.extrapolated;
    return add(part.time.median_s, relative_noise(part));
  }

  const case_results& measured_;
  const result& kernel_;
  double uploads_;
  life whole_;
  bool is_complete_ = true;
};

}  // namespace

std::optional<life> predict(const case_results& measured, std::string_view workload,
                            const terms& asked) {
  const result* kernel = measured.kernel(workload);
  if (kernel == nullptr || !kernel->verified || measured.has(outcome::failed)) return std::nullopt;
  life_sum sum(measured, *kernel, asked.uploads);
  sum.add_kernels(asked);
  kernel->from_device() ? sum.add_conversions() : sum.add_transfers();
  return sum.total();
}

}  // namespace layoutbench
