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

suite::suite(std::vector<subject> subjects)
    : subjects_(std::move(subjects)), cases_(list_cases(subjects_)) {
  for (const test_case& each : cases_) outcome_.case_names.push_back(each.name);
  outcome_.repetitions =
      select_repetitions(outcome_.case_names, subjects_.front().run.asked.benchmark_flags);
}

void suite::measure() {
  names shape_names;
  for (const subject& each : subjects_) shape_names.push_back(each.rows.name);
  progress shown;
  const auto show = [&](const test_case& which) { shown.show(which, shape_names); };
  const auto shape_of = [&](const repetition& each) { return cases_[each.case_index].shape; };
  for (std::size_t index = 0; index < subjects_.size(); ++index) {
    const std::span its_own = std::ranges::equal_range(outcome_.repetitions, index, {}, shape_of);
    if (!its_own.empty() && !measure_shape(its_own, show)) return;
  }
  const std::scoped_lock lock(mutex_);
  outcome_.found.complete = true;
}

bool suite::measure_shape(std::span<repetition> repetitions,
                          const std::function<void(const test_case&)>& show) {
  auto& [run, rows] = subjects_[cases_[repetitions.front().case_index].shape];
  recorder record(run, std::move(rows), outcome_.found, mutex_);
  for (const repetition& each : repetitions) record.expect(cases_[each.case_index]);
  if (outcome_.found.shapes.empty()) record.measure_ceilings();

  const auto goes_on = [&] { return !interrupted() && record.fatal_error().empty(); };
  for (repetition& each : repetitions) {
    if (!goes_on()) break;
    show(cases_[each.case_index]);
    const measurement taken = record.measure(cases_[each.case_index], each.number);
    const std::scoped_lock lock(mutex_);
    each.seconds = taken.time.median_s;
    each.bytes = taken.bytes;
    each.problem = taken.status == outcome::ok ? "" : to_string(taken.status) + ": " + taken.reason;
  }
  // Advice from some of a shape's layouts would read as if it were from all.
  std::vector<recommendation> advice;
  if (goes_on()) advice = checked_advice(run, record);
  if (record.refused()) throw usage_error(record.fatal_error());

  const std::scoped_lock lock(mutex_);
  std::ranges::move(advice, std::back_inserter(outcome_.found.advice));
  outcome_.fatal_error = record.fatal_error();
  return goes_on();
}

suite_outcome suite::so_far() const {
  const std::scoped_lock lock(mutex_);
  return outcome_;
}

}  // namespace layoutbench
