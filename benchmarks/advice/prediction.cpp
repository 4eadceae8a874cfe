#include "benchmarks/advice/prediction.hpp"

#include <algorithm>
#include <cmath>

namespace layoutbench {
namespace {

// Two placements of the same work differ by about this much, however well their samples agree.
constexpr double noise_floor = 0.01;
// For a part with too few samples to tell, and the least for one that was scaled up.
constexpr double assumed_noise = 0.10;
// A short pass is mostly its launch, whose cost drifts by this much.
constexpr double launch_noise_s = 0.4e-6;

double noise_of(const timing& time) {
  return std::max(uncertainty(time).value_or(assumed_noise), noise_floor);
}

/// Of the rounds in which a kernel was timed, beside those of the other layouts.
double noise_of_rounds(const result& kernel, const std::vector<case_results>& all) {
  std::vector<timing> alike;
  for (const case_results& each : all) {
    if (const result* theirs = each.kernel(kernel.workload)) alike.push_back({theirs->visits_s});
  }
  return std::max(uncertainty_among(summarize(kernel.visits_s, ""), alike), noise_floor);
}

/// Samples that were taken together cannot show a drift, so the rounds count once there are enough.
double pass_noise(const result& kernel, const std::vector<case_results>& all, const terms& asked) {
  const double noise = kernel.visits_s.size() < 3
                           ? std::max(noise_of(kernel.time), asked.kernel_drift)
                           : noise_of_rounds(kernel, all);
  if (!kernel.later_pass_s) return noise;
  // Passes that were slower than lone samples were held up: on the CPU they lost their cores, and
  // on a GPU the thread that launches them lost its own.
  // A pass that was timed alone also has its launches and a wait in it.
  const double launch_and_wait_s = kernel.later_pass_s == kernel.first_pass_s ? 100e-6 : 15e-6;
  const double undisturbed_s = asked.kernel_drift == 0
                                   ? (1.1 * kernel.time.median_s) + launch_and_wait_s
                                   : std::ranges::min(kernel.time.samples_s);
  return std::max(noise, 1 - (undisturbed_s / *kernel.later_pass_s));
}

/// Adds up one candidate's total, part by part.
class total_sum {
 public:
  total_sum(const case_results& measured, const std::vector<case_results>& all,
            const result& kernel, std::size_t uploads)
      : measured_(measured), all_(all), kernel_(kernel), uploads_(static_cast<double>(uploads)) {
    static_cast<candidate&>(whole_) = measured;
    whole_.device_bytes = measured.device_bytes();
    whole_.modelled_placement = kernel.modelled_placement;
    whole_.race = kernel.race;
  }

  void add_kernels(const terms& asked) {
    const double pass_s = kernel_.later_pass_s.value_or(kernel_.time.median_s);
    const double first_s = kernel_.first_pass_s.value_or(kernel_.time.median_s);
    const double noise = std::max(pass_noise(kernel_, all_, asked), launch_noise_s / pass_s);
    whole_.later_pass_s = uploads_ * pass_s;
    whole_.pass_noise_s = whole_.later_pass_s * noise;
    whole_.kernels_s =
        add(uploads_ * (first_s + (static_cast<double>(asked.passes - 1) * pass_s)), noise);
    whole_.kernels_noise_s = whole_.kernels_s * noise;
  }

  void add_transfers(const terms& asked) {
    const result& first_upload = find(phase_kind::upload, true);
    const result& upload = find(phase_kind::upload);
    whole_.allocate_s = add(find(phase_kind::allocate));
    whole_.upload_s = add(first_upload) + add(upload, uploads_ - 1);
    // One timing serves all layouts, so its error cannot set them apart.
    whole_.download_s = add(uploads_ * kernel_.output_s.value_or(0), 0);
    whole_.repeated_s = whole_.allocate_s + (uploads_ * upload.time.median_s) + whole_.kernels_s +
                        whole_.download_s + find(phase_kind::free).time.median_s;
    if (kernel_.in_place) {
      const result& later = find(phase_kind::download);
      // The first upload's staging is smaller than that of a program which repeats its transfers.
      whole_.download_s +=
          first_upload.next_download.samples_s.empty()
              ? add(later, uploads_)
              : add(first_upload, 1, &result::next_download) + add(later, uploads_ - 1);
      whole_.repeated_s += uploads_ * later.time.median_s;
    }
    whole_.free_s = add(find(phase_kind::free, true));

    whole_.steady_s = whole_.total_s;
    if (!asked.link_gbps) return;
    // About what first calls take on a quiet host.
    constexpr double link_times = 3;
    const double bytes = uploads_ * static_cast<double>(upload.bytes) * (kernel_.in_place ? 2 : 1);
    whole_.steady_s = std::min(whole_.total_s,
                               whole_.kernels_s + (link_times * bytes / (*asked.link_gbps * 1e9)));
  }

  /// The output stays on the device, like the rows.
  void add_conversions() {
    const auto add_copy = [&](phase_kind way) {
      const result& copy = find(way);
      return add(uploads_ * copy.first_pass_s.value_or(copy.time.median_s), noise_of(copy.time));
    };
    const result& allocation = find(phase_kind::allocate);
    whole_.allocate_s = add(allocation) + add(allocation.borrow_s.value_or(0), noise_floor);
    if (measured_.layout != borrowed_layout) {
      whole_.convert_in_s = add_copy(phase_kind::convert_in);
      if (kernel_.in_place) whole_.convert_back_s = add_copy(phase_kind::convert_back);
    }
    whole_.free_s = add(find(phase_kind::free));
    whole_.repeated_s = whole_.steady_s = whole_.total_s;
    whole_.from_device = true;
  }

  [[nodiscard]] std::optional<total_time> total() const {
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

  /// A part that the host's clock timed.
  double add(const result& part, double times = 1, timing result::* which = &result::time) {
    whole_.extrapolated |= part.extrapolated;
    const timing& time = part.*which;
    double noise = noise_of(time);
    if (time.samples_s.size() >= 3) {
      // A few samples may agree by luck, but not those of all the layouts.
      std::vector<timing> alike;
      for (const case_results& each : all_) {
        const result* theirs = each.phase(part.phase, part.first_call);
        if (theirs != nullptr && each.recipe == measured_.recipe) alike.push_back(theirs->*which);
      }
      noise = std::max(uncertainty_among(time, alike), noise_floor);
    }
    return add(times * time.median_s, part.extrapolated ? std::max(noise, assumed_noise) : noise);
  }

  const case_results& measured_;
  const std::vector<case_results>& all_;
  const result& kernel_;
  double uploads_;
  total_time whole_;
  bool is_complete_ = true;
};

}  // namespace

std::optional<total_time> predict(const case_results& measured,
                                  const std::vector<case_results>& all, std::string_view workload,
                                  const terms& asked) {
  const result* kernel = measured.kernel(workload);
  if (kernel == nullptr || !kernel->verified || measured.has(outcome::failed)) return std::nullopt;
  total_sum sum(measured, all, *kernel, asked.uploads);
  sum.add_kernels(asked);
  kernel->from_device() ? sum.add_conversions() : sum.add_transfers(asked);
  return sum.total();
}

}  // namespace layoutbench
