// Host threads that start when work is large enough to pay for them.
#pragma once

#include <unistd.h>

#include <atomic>
#include <condition_variable>  // and with it steady_clock, at far less cost than <chrono>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "layouts/core/portable.cuh"
#include "layouts/host/cgroup.hpp"
#include "layouts/host/function_ref.hpp"

namespace layouts {

namespace detail {

/// A busy wait. Yielding now and then lets a thread that shares the core go on.
class spinner {
 public:
  /// Returns false once it has spun for so long that sleeping is better.
  bool pause() {
    if (++spins_ % 64 != 0) {
#ifdef __x86_64__
      asm volatile("pause");
#endif
      return true;
    }
    std::this_thread::yield();
    const auto now = std::chrono::steady_clock::now();
    if (spins_ == 64) deadline_ = now + spin_time;
    return now < deadline_;
  }

 private:
  // Long enough to bridge the allocation between a transfer's scan and its copy.
  static constexpr std::chrono::microseconds spin_time{1000};

  std::size_t spins_ = 0;
  std::chrono::steady_clock::time_point deadline_;
};

/// Whether this thread is running a pool's task.
inline thread_local bool inside_task = false;

/// A pool's threads and what they share, which a forked child must leave alone.
class helper_threads {
 public:
  using task = function_ref<void(bool)>;

  ~helper_threads() {
    stop();
    for (std::thread& helper : threads_) helper.join();
  }

  bool inherited() const { return !threads_.empty() && process_ != getpid(); }
  std::size_t size() const { return size_; }
  void park() { parked_ = true; }

  void stop() {
    {
      const std::scoped_lock lock(mutex_);
      stopping_ = true;
      ++round_;
    }
    wake_.notify_all();
  }

  /// The first new thread starts the others, so that the caller can get to work.
  void grow_to(std::size_t count) {
    if (count <= size_) return;
    process_ = getpid();
    threads_.emplace_back([this, seen = round_.load(), more = count - size_ - 1] {
      std::vector<std::thread> others = start(more, seen);
      serve(seen);
      for (std::thread& other : others) other.join();
    });
    size_ = count;
  }

  void run(std::size_t helpers, const task& work) {
    {
      const std::scoped_lock lock(mutex_);
      task_ = &work;
      parked_ = false;
      helpers_wanted_ = static_cast<std::ptrdiff_t>(helpers);
      ++round_;
    }
    wake_.notify_all();
    attempt(true);
    helpers_wanted_ = 0;
    for (spinner wait; busy_ > 0;) wait.pause();
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  std::vector<std::thread> start(std::size_t count, std::size_t seen) noexcept {
    std::vector<std::thread> started;
    try {
      while (started.size() < count && !stopping_)
        started.emplace_back([this, seen] { serve(seen); });
    } catch (...) {  // NOLINT(bugprone-empty-catch): tasks need no particular number of threads
    }
    return started;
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
    for (spinner wait; !parked_ && wait.pause();) {
      if (round_ != seen) return;
    }
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [&, this] { return round_ != seen; });
  }

  void attempt(bool is_caller) noexcept {
    inside_task = true;
    try {
      (*task_)(is_caller);
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
    inside_task = false;
  }

  pid_t process_ = 0;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::atomic<std::size_t> round_ = 0;
  std::atomic<std::ptrdiff_t> helpers_wanted_ = 0;
  std::atomic<int> busy_ = 0;
  std::atomic<bool> parked_ = false;
  std::atomic<bool> stopping_ = false;
  const task* task_ = nullptr;
  std::exception_ptr failure_;
  std::vector<std::thread> threads_;  // each of which has started some more
  std::size_t size_ = 0;
};

}  // namespace detail

class thread_pool {
 public:
  /// `limit` counts the calling thread; 0 means available_threads().
  explicit thread_pool(unsigned limit = 0) : limit_(limit) {}
  thread_pool(const thread_pool&) = delete;
  thread_pool& operator=(const thread_pool&) = delete;
  ~thread_pool() { delete &helpers(); }

  /// Tells the threads to end, and does not wait for them. Later tasks run on their caller alone.
  void stop() { helpers().stop(); }

  /// Threads stay awake for a moment after a task. This sends them to sleep now.
  void park() { helpers_->park(); }

  /// Threads started so far, beside the caller's.
  std::size_t started() const { return helpers_->size(); }

  /// Calls task(true) on this thread and task(false) on as many others as `bytes` of memory traffic
  /// pay for. A helper that wakes late is not waited for, so tasks must claim their work as they
  /// go. The first exception is rethrown here.
  void run(std::size_t bytes, detail::helper_threads::task task) {
    // Inside a task, the other threads are busy with the rest of it.
    if (bytes < 2 * bytes_per_woken_thread || detail::inside_task) return task(true);
    // To wait for a busy pool could deadlock, since its task may want a lock that this caller
    // holds.
    const std::unique_lock one_caller(caller_mutex_, std::try_to_lock);
    if (!one_caller) return task(true);
    const std::size_t wanted = bytes / bytes_per_woken_thread;
    // Smaller tasks pay for threads too, once they have added up.
    bytes_so_far_ += bytes;
    const std::size_t paid_for =
        lesser(wanted, greater(bytes, bytes_so_far_ / 8) / bytes_per_new_thread);
    if (paid_for > helpers().size() + 1) {
      if (limit_ == 0) limit_ = available_threads();
      helpers_->grow_to(lesser<std::size_t>(paid_for, limit_) - 1);
    }
    helpers_->run(wanted - 1, task);
  }

  /// Calls work(i) for each i below `count`.
  void for_each(std::size_t count, std::size_t bytes,
                detail::function_ref<void(std::size_t)> work) {
    std::atomic<std::size_t> next = 0;
    run(count < 2 ? 0 : bytes, [&](bool /*is_caller*/) {
      for (std::size_t i = next++; i < count; i = next++) work(i);
    });
  }

  /// Calls work(begin, end) on ranges that cover [0, count).
  void for_each_range(std::size_t count, std::size_t bytes,
                      detail::function_ref<void(std::size_t, std::size_t)> work) {
    const std::size_t ranges = lesser(count, bytes / bytes_per_woken_thread + 1);
    const std::size_t size = count / greater<std::size_t>(ranges, 1) + 1;
    for_each(divide_up(count, size), bytes,
             [&](std::size_t i) { work(i * size, lesser(count, (i + 1) * size)); });
  }

 private:
  static constexpr std::size_t bytes_per_new_thread = 1 << 20;
  static constexpr std::size_t bytes_per_woken_thread = 64 << 10;

  /// A forked child has none of its parent's threads, and would wait for them for ever.
  detail::helper_threads& helpers() {
    if (helpers_->inherited()) helpers_ = new detail::helper_threads;
    return *helpers_;
  }

  unsigned limit_;
  std::size_t bytes_so_far_ = 0;
  std::mutex caller_mutex_;
  detail::helper_threads* helpers_ = new detail::helper_threads;
};

}  // namespace layouts
