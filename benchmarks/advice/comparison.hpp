// What can be said of two total times, given their noise.
#pragma once

#include "benchmarks/advice/recommendation.hpp"

namespace layoutbench {

/// The work that the advice is for, and how sure of it the advice must be.
struct terms {
  std::size_t passes = 1;  // after each upload
  std::size_t uploads = 1;
  double margin_share = 0.05;  // of a steady total: a lead that is not worth a less simple layout
  double miss_share = 0.15;    // the most that an end-to-end run may differ from its prediction
  double kernel_drift = 0;     // assumed of a kernel until it has been timed in three rounds
  std::optional<double> link_gbps;  // of a GPU

  /// Added to both shares: launches and calls to the driver vary by this much, however short.
  [[nodiscard]] double slack_s() const {
    return static_cast<double>(uploads) * (100e-6 + (1e-6 * static_cast<double>(passes)));
  }

  /// How far behind `best` another may be, and still be chosen for being simpler.
  [[nodiscard]] double margin_s(const total_time& best) const {
    return (margin_share * best.steady_s) + slack_s();
  }
};

/// The least and the most that `a` may take longer than `b`.
double least_behind_s(const total_time& a, const total_time& b);
double most_behind_s(const total_time& a, const total_time& b);

/// By more than noise could explain.
inline bool is_slower(const total_time& a, const total_time& b) { return least_behind_s(a, b) > 0; }

/// Whether their difference is known to be small: perhaps within the margin, and surely within two.
bool is_tie(const total_time& a, const total_time& b, const terms& asked);

bool misses(double predicted_s, double measured_s, const terms& asked);

/// Whether each pass gains `rival` far more than noise.
bool gains_on(const total_time& rival, const total_time& leader);

/// When `rival` beats `leader`, above the `passes` that both were predicted for. Nothing unless it
/// is behind now, and gains.
std::optional<overtaking> overtakes(const total_time& rival, const total_time& leader,
                                    std::size_t passes);

}  // namespace layoutbench
