// Allocation, upload, passes, download and free in one go, as a program would run them.
#pragma once

#include "benchmarks/measure/converted_array.hpp"
#include "benchmarks/measure/fit.hpp"

namespace layoutbench {

/// The caller runs the passes between its construction and end().
class end_to_end_run {
 public:
  /// Starts the clock, and then allocates the array and fills it.
  end_to_end_run(const bench& run, dataset& data, const fit& layout);

  [[nodiscard]] any_array& array() const { return *array_; }
  [[nodiscard]] layouts::staging& staging() const { return *staging_; }

  /// Does a step that is no part of the total off the clock.
  void leave_out(const action& step);

  /// Between the passes of one upload and the next: hands back what they wrote, and fills the
  /// array anew.
  void renew(bool changed_rows, const action& fetch_output);

  /// Hands back what the passes wrote, frees the array, and returns the total wall time. Rows that
  /// were changed are then in the dataset's copy.
  double end(bool changed_rows, const action& fetch_output);

 private:
  const bench& run_;
  dataset& data_;
  host_rows& copy_;
  std::unique_ptr<layouts::staging> staging_;
  std::unique_ptr<any_array> array_;
  converted_array* converted_ = nullptr;  // the array, if the rows start on the device
  stopwatch watch_;
  double left_out_s_ = 0;
};

}  // namespace layoutbench
