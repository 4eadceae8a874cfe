#include "benchmarks/suite.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <iostream>

#include "benchmarks/advice/checked_advice.hpp"
#include "benchmarks/common/interrupts.hpp"
#include "benchmarks/measure/recorder.hpp"

namespace layoutbench {
namespace {

/// One line on a terminal, rewritten for each case; elsewhere a line for each shape.
class progress {
 public:
  progress() = default;
  progress(const progress&) = delete;
  progress& operator=(const progress&) = delete;
  ~progress() {
    if (on_terminal_) std::cerr << "\r\x1b[K";
  }

  void show(const test_case& which, const names& shape_names) {
    const std::string place = fmt::format("[{}/{}]", which.shape + 1, shape_names.size());
    if (on_terminal_) {
      std::cerr << fmt::format("\r\x1b[K{} {:.70}", place, which.name) << std::flush;
    } else if (which.shape != last_shape_) {
      std::cerr << fmt::format("{} measuring {}\n", place, shape_names[which.shape]);
    }
    last_shape_ = which.shape;
  }

 private:
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  std::size_t last_shape_ = SIZE_MAX;
};

}  // namespace

suite::suite(const bench& run, std::vector<shape> shapes)
    : run_(run), shapes_(std::move(shapes)), cases_(list_cases(run, shapes_)) {
  for (const test_case& each : cases_) outcome_.case_names.push_back(each.name);
  outcome_.repetitions = select_repetitions(outcome_.case_names, run.asked.benchmark_flags);
}

void suite::measure() {
  names shape_names;
  for (const shape& each : shapes_) shape_names.push_back(each.name);
  recorder record(run_, std::move(shapes_), outcome_.found, mutex_);
  std::vector<repetition>& all = outcome_.repetitions;
  for (const repetition& each : all) record.expect(cases_[each.case_index]);
  record.measure_ceilings();

  const auto goes_on = [&] { return !interrupted() && record.fatal_error().empty(); };
  progress shown;
  for (std::size_t i = 0; i < all.size() && goes_on(); ++i) {
    const test_case& which = cases_[all[i].case_index];
    shown.show(which, shape_names);
    const measurement taken = record.measure(which, all[i].number);
    // Advice from some of a shape's layouts would read as if it were from all.
    const bool ends_shape =
        i + 1 == all.size() || cases_[all[i + 1].case_index].shape != which.shape;
    std::vector<recommendation> advice;
    if (ends_shape && goes_on()) advice = checked_advice(run_, record);

    const std::scoped_lock lock(mutex_);
    all[i].seconds = taken.time.median_s;
    all[i].bytes = taken.bytes;
    all[i].problem =
        taken.status == outcome::ok ? "" : to_string(taken.status) + ": " + taken.reason;
    std::ranges::move(advice, std::back_inserter(outcome_.found.advice));
  }
  if (record.refused()) throw usage_error(record.fatal_error());
  const std::scoped_lock lock(mutex_);
  outcome_.fatal_error = record.fatal_error();
  outcome_.found.complete = goes_on();
}

suite_outcome suite::so_far() const {
  const std::scoped_lock lock(mutex_);
  return outcome_;
}

}  // namespace layoutbench
