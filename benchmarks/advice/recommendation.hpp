// What the advice says. docs/report.md describes each field.
#pragma once

#include "benchmarks/measure/results.hpp"

namespace layoutbench {

/// One candidate's whole life: the parts add up to total_s.
struct life : candidate {
  double allocate_s = 0;
  double upload_s = 0;
  double kernels_s = 0;
  double download_s = 0;
  double convert_in_s = 0;  // these two take the transfers' place for rows that start on the device
  double convert_back_s = 0;
  double free_s = 0;
  double total_s = 0;
  double noise_s = 0;       // how far total_s may be off
  double later_pass_s = 0;  // what each further pass adds
  double repeated_s = 0;    // total_s for a program that keeps its staging
  std::size_t device_bytes = 0;
  bool from_device = false;
  bool extrapolated = false;
  bool modelled_placement = false;
};

/// Another candidate wins from this many passes on.
struct overtaking : candidate {
  std::size_t passes = 0;
};

struct recommendation : candidate {
  std::string shape;
  std::string workload;
  std::size_t passes = 0;
  double predicted_s = 0;
  std::optional<double> measured_s;
  std::vector<candidate> ties;
  std::optional<overtaking> break_even;
  std::string reason;
  std::vector<std::string> lines;  // the advice in plain words
  std::string code;                // C++ that uses the winner
  std::vector<life> ranking;       // fastest first
};

}  // namespace layoutbench
