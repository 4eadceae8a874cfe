#include "benchmarks/common/google_benchmark.hpp"

#include <benchmark/benchmark.h>
#include <sys/mman.h>
#include <unistd.h>

#include <fstream>
#include <functional>
#include <sstream>

#include "benchmarks/common/printable.hpp"

namespace layoutbench {
namespace {

/// Our tables take the place of the library's lines.
class silent_reporter final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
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
  for (std::string& flag : flags) {
    flag = printable(flag);
    arguments.push_back(flag.data());
  }
  auto count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
}

using case_runner = std::function<repetition(std::size_t case_index, std::size_t number)>;

class registered_case {
 public:
  registered_case(std::size_t index, const case_runner& run) : index_(index), run_(run) {}

  void operator()(benchmark::State& state) {
    const repetition taken = run_(index_, repetitions_);
    // The library aborts if only some repetitions report an error, so the first decides for all.
    if (repetitions_++ == 0) error_ = printable(taken.problem);
    if (!error_.empty()) return state.SkipWithError(error_.c_str());
    if (taken.problem.empty()) {
      seconds_ = taken.seconds;
    } else {
      state.SetLabel(printable(taken.problem));
    }
    while (state.KeepRunning()) state.SetIterationTime(seconds_);
    if (taken.bytes > 0) state.SetBytesProcessed(static_cast<std::int64_t>(taken.bytes));
  }

 private:
  std::size_t index_;
  const case_runner& run_;
  std::size_t repetitions_ = 0;
  double seconds_ = 0;
  std::string error_;
};

/// Returns how many cases passed the filter. The library escapes few bytes, so all text that it
/// gets is made printable.
std::size_t run_cases(const names& cases, const names& flags, const case_runner& run) {
  for (std::size_t index = 0; index < cases.size(); ++index) {
    benchmark::RegisterBenchmark(printable(cases[index]).c_str(), registered_case(index, run))
        ->UseManualTime()
        ->Iterations(1);
  }
  initialize_library(flags);
  silent_reporter silent;
  const std::size_t matched =
      benchmark::RunSpecifiedBenchmarks(library_prints(flags) ? nullptr : &silent);
  benchmark::ClearRegisteredBenchmarks();
  return matched;
}

}  // namespace

std::vector<repetition> select_repetitions(const names& cases, names flags) {
  std::erase_if(flags, [](const std::string& flag) {
    return !contains({"--benchmark_filter", "--benchmark_list_tests", "--benchmark_repetitions"},
                     flag.substr(0, flag.find('=')));
  });
  std::vector<repetition> selected;
  const std::size_t matched = run_cases(cases, flags, [&](std::size_t index, std::size_t number) {
    selected.push_back({index, number});
    return repetition{.seconds = 1, .problem = ""};
  });
  if (matched == 0) {
    throw usage_error(
        "nothing to measure: no case matches these shapes, workloads, schedules and filter");
  }
  return selected;
}

bool library_prints(const names& flags) {
  return std::ranges::any_of(
      flags, [](const std::string& flag) { return flag.starts_with("--benchmark_format="); });
}

std::string report_repetitions(const names& cases, names flags,
                               const std::vector<repetition>& taken) {
  const memory_file out;
  flags.push_back("--benchmark_out=" + out.path());
  auto next = taken.begin();
  run_cases(cases, flags, [&](std::size_t /*index*/, std::size_t /*number*/) { return *next++; });
  return out.text();
}

std::size_t host_cache_bytes() {
  // A processor may have several last-level caches, and a virtual machine may report none.
  const benchmark::CPUInfo& cpu = benchmark::CPUInfo::Get();
  std::size_t bytes = 8 << 20;
  for (const auto& cache : cpu.caches) {
    const int copies = std::max(1, cpu.num_cpus / std::max(1, cache.num_sharing));
    bytes =
        std::max(bytes, static_cast<std::size_t>(cache.size) * static_cast<std::size_t>(copies));
  }
  return bytes;
}

}  // namespace layoutbench
