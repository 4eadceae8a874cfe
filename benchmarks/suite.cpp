#include "benchmarks/suite.hpp"

#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <sstream>

#include "benchmarks/common/interrupts.hpp"
#include "benchmarks/measure/recorder.hpp"

namespace layoutbench {
namespace {

/// Our tables take the place of the library's lines.
class silent_reporter final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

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

/// A file in memory for --benchmark_out, which the library would otherwise empty at the start.
class memory_file {
 public:
  memory_file() = default;
  memory_file(const memory_file&) = delete;
  memory_file& operator=(const memory_file&) = delete;
  ~memory_file() { close(descriptor_); }

  [[nodiscard]] std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }
  [[nodiscard]] std::string text() const {
    std::ostringstream all;
    all << std::ifstream(path()).rdbuf();
    return all.str();
  }

 private:
  int descriptor_ = memfd_create("benchmark_out", 0);
};

void initialize_library(names flags) {
  static std::string program = "layoutbench";  // the library keeps the pointer
  std::vector<char*> arguments{program.data()};
  for (std::string& flag : flags) arguments.push_back(flag.data());
  auto count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
}

/// Gives the library one repetition of a case, whose time is our sampler's median.
class registered_case {
 public:
  using step = std::function<measurement(const test_case&, std::size_t repetition)>;

  registered_case(const test_case& which, const step& measure) : which_(which), measure_(measure) {}

  void operator()(benchmark::State& state) {
    const measurement taken = measure_(which_, repetition_);
    const std::string problem = to_string(taken.status) + ": " + taken.reason;
    // The library aborts if only some repetitions report an error, so the first decides for all.
    if (repetition_++ == 0 && taken.status != outcome::ok) error_ = problem;
    if (!error_.empty()) return state.SkipWithError(error_.c_str());
    if (taken.status == outcome::ok) {
      seconds_ = taken.time.median_s;
    } else {
      state.SetLabel(problem);
    }
    while (state.KeepRunning()) state.SetIterationTime(seconds_);
    if (taken.bytes > 0) state.SetBytesProcessed(static_cast<std::int64_t>(taken.bytes));
  }

 private:
  const test_case& which_;
  const step& measure_;
  std::size_t repetition_ = 0;
  double seconds_ = 0;
  std::string error_;
};

}  // namespace

suite_outcome run_suite(const bench& run, std::vector<shape> shapes, report& found) {
  const std::vector<test_case> cases = list_cases(run, shapes);
  names shape_names;
  for (const shape& each : shapes) shape_names.push_back(each.name);
  recorder record(run, std::move(shapes), found);
  for (const test_case& each : cases) record.expect(each);

  suite_outcome ending;
  progress shown;
  const registered_case::step measure = [&](const test_case& which, std::size_t repetition) {
    if (!std::exchange(ending.measured, true)) record.measure_ceilings();
    if (interrupted() || !record.fatal_error().empty()) {
      measurement left_out;
      left_out.status = outcome::skipped;
      left_out.reason = "the run ended early";
      return left_out;
    }
    shown.show(which, shape_names);
    return record.measure(which, repetition);
  };
  for (const test_case& each : cases) {
    benchmark::RegisterBenchmark(each.name.c_str(), registered_case(each, measure))
        ->UseManualTime()
        ->Iterations(1);
  }

  const memory_file out;
  names flags = run.asked.benchmark_flags;
  if (!run.asked.benchmark_out.empty()) flags.push_back("--benchmark_out=" + out.path());
  initialize_library(flags);
  ending.printed_by_library = std::ranges::any_of(
      flags, [](const std::string& flag) { return flag.starts_with("--benchmark_format="); });
  if (ending.printed_by_library && run.asked.json == "-") {
    throw usage_error("--json - and --benchmark_format both want standard output");
  }
  silent_reporter silent;
  catch_interrupts();
  const std::size_t matched =
      benchmark::RunSpecifiedBenchmarks(ending.printed_by_library ? nullptr : &silent);
  benchmark::ClearRegisteredBenchmarks();
  if (matched == 0) {
    throw usage_error(
        "nothing to measure: no case matches these shapes, workloads, schedules and filter");
  }
  // Advice from some of a shape's layouts would read as if it were from all.
  if (!interrupted() && record.fatal_error().empty()) record.finish();
  ending.library_report = out.text();
  ending.fatal_error = record.fatal_error();
  found.complete = !interrupted() && ending.fatal_error.empty();
  return ending;
}

}  // namespace layoutbench
