// What the advice says. docs/report.md describes each field.
#pragma once

#include "benchmarks/measure/results.hpp"

namespace layoutbench {

/// One candidate's time from allocating to freeing: the parts add up to total_s.
struct total_time : candidate {
  double allocate_s = 0;
  double upload_s = 0;
  double kernels_s = 0;
  double download_s = 0;
  double convert_in_s = 0;  // these two take the transfers' place for rows that start on the device
  double convert_back_s = 0;
  double free_s = 0;
  double total_s = 0;
  double steady_s = 0;         // total_s, but no longer for a host that is slow or busy
  double noise_s = 0;          // how far total_s may be off
  double kernels_noise_s = 0;  // and how far kernels_s
  double later_pass_s = 0;     // what one more pass after every upload adds
  double pass_noise_s = 0;
  double repeated_s = 0;  // total_s for a program that keeps its staging
  std::size_t device_bytes = 0;
  std::optional<schedule_race> race;  // of its kernel
  bool from_device = false;
  bool extrapolated = false;
  bool modelled_placement = false;

  /// The schedule that its kernel must ask for, if that is not the one which `auto` picks.
  [[nodiscard]] std::optional<std::string> faster_schedule() const {
    return race && race->beats_auto() ? std::optional(race->winner) : std::nullopt;
  }
};

/// Another candidate wins from this many passes on.
struct overtaking : candidate {
  std::size_t passes = 0;
  std::size_t least_passes = 0;  // the range that noise leaves
  std::size_t most_passes = 0;
};

/// Its layout and recipe are empty where the run was too noisy to tell.
struct recommendation : candidate {
  std::string shape;
  std::string workload;
  std::size_t passes = 0;
  std::size_t uploads = 1;
  std::optional<double> predicted_s;
  std::optional<double> measured_s;
  std::vector<candidate> ties;
  std::vector<candidate> contenders;  // not known to be over the margin behind; fastest first
  bool is_firm = false;  // the noise does not reach across the margin, so more samples are no use
  bool missed =
      false;  // the winner was withdrawn, as its end-to-end time was not the predicted one
  std::optional<overtaking> break_even;
  std::string reason;
  std::vector<std::string> lines;   // the advice in plain words
  std::string code;                 // C++ that uses the winner
  std::vector<total_time> ranking;  // fastest first

  [[nodiscard]] bool is_decided() const { return !layout.empty(); }
};

}  // namespace layoutbench
