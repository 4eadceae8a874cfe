// Measures the cases of a shape one at a time, and enters each outcome in the report, whatever it
// is.
#pragma once

#include <map>
#include <mutex>

#include "benchmarks/measure/shape_run.hpp"

namespace layoutbench {

class recorder {
 public:
  /// It holds `changing` while it changes `found`, which is never for long.
  recorder(const bench& run, shape rows, findings& found, std::mutex& changing);

  /// Announces a case, so that its reference is made with its shape.
  void expect(const test_case& which);
  /// For the whole run.
  void measure_ceilings();

  /// A repetition adds its samples to the earlier ones. Returns this repetition alone.
  /// `which` must outlive the recorder.
  measurement measure(const test_case& which, std::size_t repetition);

  /// What cannot be measured this time keeps its earlier samples.
  void measure_again(const heat& wanted);

  /// Runs it and returns its wall time. A wrong result fails its kernel's entries.
  /// Nothing if it could not be run, or failed.
  std::optional<double> check_end_to_end(const end_to_end_case& planned);

  [[nodiscard]] const findings& found() const { return found_; }

  [[nodiscard]] const shape& rows() const { return shape_run_.get()->rows(); }

  /// Whether the fatal error is one of usage, which only measuring could show.
  [[nodiscard]] bool refused() const { return refused_; }
  /// Not empty once the device can measure nothing more.
  [[nodiscard]] const std::string& fatal_error() const { return fatal_error_; }

 private:
  template <class Entry>
  measurement enter(std::vector<Entry>& entries, Entry taken, const test_case& which,
                    std::size_t repetition);
  void take_again(std::size_t index, std::size_t repetition, bool starts_over);
  template <class Entry>
  void take(Entry& taken, const test_case& which, std::size_t repetition);
  template <class Entry>
  void set_against_limit(Entry& entry, const test_case& which) const;
  void attempt(measurement& taken, const action& work);
  [[nodiscard]] std::optional<double> ceiling_of(const test_case& which, bool in_place) const;

  const bench& run_;
  shape rows_;  // until the first case is measured
  findings& found_;
  std::mutex& changing_;
  std::vector<const workload_entry*> workloads_;
  std::vector<candidate> entrants_;
  std::map<std::size_t, const test_case*> cases_;  // of the shape's results, by their index
  std::size_t next_repetition_ = 0;
  std::shared_future<std::shared_ptr<shape_run>> shape_run_;
  std::string fatal_error_;
  bool refused_ = false;
};

}  // namespace layoutbench
