#include "benchmarks/common/interrupts.hpp"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <string_view>

#include "benchmarks/common/errors.hpp"

namespace layoutbench {
namespace {

std::atomic<long> first_signal_ms = 0;

void on_signal(int signal) {
  const long now_ms =
      std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
  long first_ms = 0;
  if (first_signal_ms.compare_exchange_strong(first_ms, now_ms)) {
    constexpr std::string_view note = "\nStopping. To quit without a report, signal again.\n";
    [[maybe_unused]] const auto written = write(STDERR_FILENO, note.data(), note.size());
  } else if (now_ms - first_ms > 1000) {  // `timeout` and shells send two at once
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
}

/// False if it was told to stop first.
bool sleeps_through(std::chrono::milliseconds time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, stop, time,
                                                 [&] { return stop.stop_requested(); });
}

}  // namespace

void catch_interrupts() {
  std::signal(SIGINT, on_signal);
  std::signal(SIGTERM, on_signal);
  if (std::signal(SIGHUP, on_signal) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // under nohup
  std::signal(SIGPIPE, SIG_IGN);
}

bool interrupted() { return first_signal_ms != 0; }

void stop_if_interrupted() {
  if (interrupted()) throw skipped("the run was interrupted");
}

interrupt_deadline::interrupt_deadline(std::function<int()> last_words)
    : watcher_([last_words = std::move(last_words)](const std::stop_token& stop) {
        using namespace std::chrono_literals;
        while (!interrupted()) {
          if (!sleeps_through(100ms, stop)) return;
        }
        if (sleeps_through(500ms, stop)) std::_Exit(last_words());
      }) {}

}  // namespace layoutbench
