// The cases of a run: measured one by one, with advice after each shape.
#pragma once

#include <mutex>

#include "benchmarks/common/google_benchmark.hpp"
#include "benchmarks/measure/test_case.hpp"
#include "benchmarks/output/report.hpp"

namespace layoutbench {

struct suite_outcome {
  report found;  // but for its context
  names case_names;
  std::vector<repetition> repetitions;
  std::string fatal_error;
};

class suite {
 public:
  /// Selects the cases. Throws usage_error if there are none.
  explicit suite(std::vector<subject> subjects);

  /// Whether the cases were only to be listed.
  [[nodiscard]] bool empty() const { return outcome_.repetitions.empty(); }

  /// Returns early after an interrupt, or an error that spoils the device.
  void measure();

  /// What has been found so far. Any thread may ask, at any time.
  [[nodiscard]] suite_outcome so_far() const;

 private:
  /// Returns whether the run goes on.
  bool measure_shape(std::span<repetition> repetitions,
                     const std::function<void(const test_case&)>& show);

  std::vector<subject> subjects_;
  std::vector<test_case> cases_;
  mutable std::mutex mutex_;  // for changes to the outcome
  suite_outcome outcome_;
};

}  // namespace layoutbench
