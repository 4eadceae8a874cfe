#include "benchmarks/suite.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <iostream>

#include "benchmarks/advice/checked_advice.hpp"
#include "benchmarks/common/google_benchmark.hpp"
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

suite_outcome run_suite(const bench& run, std::vector<shape> shapes, report& found) {
  const std::vector<test_case> cases = list_cases(run, shapes);
  names shape_names;
  for (const shape& each : shapes) shape_names.push_back(each.name);
  recorder record(run, std::move(shapes), found);
  for (const test_case& each : cases) record.expect(each);

  suite_outcome ending;
  ending.printed_by_library = library_prints(run.asked.benchmark_flags);
  if (ending.printed_by_library && run.asked.json == "-") {
    throw usage_error("--json - and --benchmark_format both want standard output");
  }
  const auto goes_on = [&] { return !interrupted() && record.fatal_error().empty(); };
  std::optional<std::size_t> last_shape;
  // Advice from some of a shape's layouts would read as if it were from all.
  const auto finish_shape = [&] {
    if (last_shape && goes_on()) add_checked_advice(run, record, found.advice);
  };
  progress shown;
  const case_runner measure = [&](std::size_t index, std::size_t number) -> repetition {
    const test_case& which = cases[index];
    if (!std::exchange(ending.measured, true)) record.measure_ceilings();
    if (last_shape != which.shape) finish_shape();
    last_shape = which.shape;
    if (!goes_on()) return {.problem = "skipped: the run ended early"};
    shown.show(which, shape_names);
    const measurement taken = record.measure(which, number);
    return {taken.time.median_s, taken.bytes,
            taken.status == outcome::ok ? "" : to_string(taken.status) + ": " + taken.reason};
  };

  names case_names;
  for (const test_case& each : cases) case_names.push_back(each.name);
  catch_interrupts();
  const auto [matched, file_report] = run_with_library(case_names, run.asked.benchmark_flags,
                                                       !run.asked.benchmark_out.empty(), measure);
  if (matched == 0) {
    throw usage_error(
        "nothing to measure: no case matches these shapes, workloads, schedules and filter");
  }
  finish_shape();
  ending.library_report = file_report;
  ending.fatal_error = record.fatal_error();
  found.complete = goes_on();
  return ending;
}

}  // namespace layoutbench
