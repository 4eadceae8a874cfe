// What can be said of two lives, given their noise.
#pragma once

#include "benchmarks/advice/recommendation.hpp"

namespace layoutbench {

/// The life that the advice is for, and how sure of it the advice must be.
struct terms {
  std::size_t passes = 1;  // after each upload
  std::size_t uploads = 1;
  double small_share = 0.10;  // of a life: the most that a tie may hide
  double miss_share = 0.15;   // the most that a real life may differ from its prediction
  double kernel_drift = 0;    // assumed of a kernel until it has been timed in three rounds

  /// Added to both shares: launches and calls to the driver vary by this much, however short.
  [[nodiscard]] double slack_s() const {
    return static_cast<double>(uploads) * (100e-6 + (1e-6 * static_cast<double>(passes)));
  }
};

/// By more than noise could explain.
bool is_slower(const life& a, const life& b);

/// The most that `a` may take longer than `b`.
double most_behind_s(const life& a, const life& b);

/// Whether `a` is known to take at most a little longer than `b`.
bool keeps_up(const life& a, const life& b, const terms& asked);

/// Whether neither is slower, and their difference is known to be small.
bool is_tie(const life& a, const life& b, const terms& asked);

bool misses(double predicted_s, double measured_s, const terms& asked);

/// When `rival` beats `leader`, above the `passes` that both were predicted for. Nothing unless
/// each pass gains it far more than noise.
std::optional<overtaking> overtakes(const life& rival, const life& leader, std::size_t passes);

}  // namespace layoutbench
