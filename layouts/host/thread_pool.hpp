// Host threads that start when work is large enough to pay for them.
#pragma once

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace layouts {

namespace detail {

/// One step of a busy wait. Yielding now and then lets a thread that shares the core go on.
class spinner {
 public:
  void pause() {
    if (++spins_ % 64 == 0) return std::this_thread::yield();
#ifdef __x86_64__
    asm volatile("pause");
#endif
  }

 private:
  unsigned spins_ = 0;
};

}  // namespace detail

/// The CPUs that this process may run on.
inline unsigned available_threads() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0) {
    return std::max(1U, std::thread::hardware_concurrency());  // more CPUs than a cpu_set_t holds
  }
  return static_cast<unsigned>(CPU_COUNT(&allowed));
}

class thread_pool {
 public:
  /// `limit` counts the calling thread; 0 means available_threads().
  explicit thread_pool(unsigned limit = 0) : limit_(limit) {}
  thread_pool(const thread_pool&) = delete;
  thread_pool& operator=(const thread_pool&) = delete;

  ~thread_pool() {
    stop();
    for (std::thread& helper : helpers_) helper.join();
  }

  /// Tells the threads to end, and does not wait for them. Later tasks run on their caller alone.
  void stop() {
    {
      const std::scoped_lock lock(mutex_);
      stopping_ = true;
      ++round_;
    }
    wake_.notify_all();
  }

  /// Threads started so far, beside the caller's.
  std::size_t started() const { return helpers_.size(); }

  /// Calls task(true) on this thread and task(false) on as many others as `bytes` of memory traffic
  /// pay for. A helper that wakes late is not waited for, so tasks must claim their work as they
  /// go. The first exception is rethrown here.
  void run(std::size_t bytes, const std::function<void(bool)>& task) {
    if (bytes < 2 * bytes_per_woken_thread) return task(true);
    const std::scoped_lock one_caller(caller_mutex_);
    const std::size_t wanted = bytes / bytes_per_woken_thread;
    // Smaller tasks pay for threads too, once they have added up.
    bytes_so_far_ += bytes;
    grow(std::min(wanted, std::max(bytes, bytes_so_far_ / 8) / bytes_per_new_thread));
    {
      const std::scoped_lock lock(mutex_);
      task_ = &task;
      parked_ = false;
      helpers_wanted_ = static_cast<std::ptrdiff_t>(wanted) - 1;
      ++round_;
    }
    wake_.notify_all();
    attempt(true);
    helpers_wanted_ = 0;
    for (detail::spinner wait; busy_ > 0;) wait.pause();
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

  /// Threads stay awake for a moment after a task. This sends them to sleep now.
  void park() { parked_ = true; }

  /// Calls work(i) for each i below `count`.
  void for_each(std::size_t count, std::size_t bytes,
                const std::function<void(std::size_t)>& work) {
    std::atomic<std::size_t> next = 0;
    run(count < 2 ? 0 : bytes, [&](bool /*is_caller*/) {
      for (std::size_t i = next++; i < count; i = next++) work(i);
    });
  }

  /// Calls work(begin, end) on ranges that cover [0, count).
  void for_each_range(std::size_t count, std::size_t bytes,
                      const std::function<void(std::size_t, std::size_t)>& work) {
    const std::size_t ranges = std::min(count, bytes / bytes_per_woken_thread + 1);
    const std::size_t size = count / std::max<std::size_t>(ranges, 1) + 1;
    for_each((count + size - 1) / size, bytes,
             [&](std::size_t i) { work(i * size, std::min(count, (i + 1) * size)); });
  }

 private:
  static constexpr std::size_t bytes_per_new_thread = 1 << 20;
  static constexpr std::size_t bytes_per_woken_thread = 64 << 10;
  // Long enough to bridge the allocation between a transfer's scan and its copy.
  static constexpr std::chrono::microseconds spin_time{1000};

  void grow(std::size_t threads) {
    if (threads <= helpers_.size() + 1) return;
    if (limit_ == 0) limit_ = available_threads();
    while (helpers_.size() + 1 < std::min<std::size_t>(threads, limit_)) {
      helpers_.emplace_back([this, seen = round_.load()] { serve(seen); });
    }
  }

  void serve(std::size_t seen) {
    while (true) {
      await_round_after(seen);
      seen = round_;
      if (stopping_) return;
      ++busy_;  // before joining in, so that the caller cannot leave in between
      if (helpers_wanted_-- > 0) attempt(false);
      --busy_;
    }
  }

  void await_round_after(std::size_t seen) {
    const auto deadline = std::chrono::steady_clock::now() + spin_time;
    for (detail::spinner wait; !parked_ && std::chrono::steady_clock::now() < deadline;
         wait.pause()) {
      if (round_ != seen) return;
    }
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [&] { return round_ != seen; });
  }

  void attempt(bool is_caller) noexcept {
    try {
      (*task_)(is_caller);
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
  }

  unsigned limit_;
  std::size_t bytes_so_far_ = 0;
  std::mutex caller_mutex_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::atomic<std::size_t> round_ = 0;
  std::atomic<std::ptrdiff_t> helpers_wanted_ = 0;
  std::atomic<int> busy_ = 0;
  std::atomic<bool> parked_ = false;
  std::atomic<bool> stopping_ = false;
  const std::function<void(bool)>* task_ = nullptr;
  std::exception_ptr failure_;
  std::vector<std::thread> helpers_;
};

}  // namespace layouts
