#include "benchmarks/measure/interrupts.hpp"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <string_view>

#include "benchmarks/measure/bench.hpp"

namespace layoutbench {
namespace {

using clock = std::chrono::steady_clock;

std::atomic<clock::time_point> first_signal{};

void on_signal(int signal) {
  const clock::time_point now = clock::now();
  clock::time_point first{};
  if (first_signal.compare_exchange_strong(first, now)) {
    constexpr std::string_view note = "\nStopping. To quit without a report, signal again.\n";
    [[maybe_unused]] const auto written = write(STDERR_FILENO, note.data(), note.size());
  } else if (now - first > std::chrono::seconds(1)) {  // `timeout` and shells send two at once
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
}

}  // namespace

void catch_interrupts() {
  std::signal(SIGINT, on_signal);
  std::signal(SIGTERM, on_signal);
  if (std::signal(SIGHUP, on_signal) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // under nohup
  std::signal(SIGPIPE, SIG_IGN);
}

bool interrupted() { return first_signal.load() != clock::time_point{}; }

void stop_if_interrupted() {
  if (interrupted()) throw skipped("the run was interrupted");
}

}  // namespace layoutbench
