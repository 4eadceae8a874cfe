// The pipeline's ring buffer. All threads fill or empty the same few buffers, a small piece each,
// while the calling thread alone drives the bus. It knows nothing of CUDA.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "layouts/host/thread_pool.hpp"
#include "layouts/memory/spaces.hpp"

namespace layouts::detail {

/// Batch b uses buffer b % buffers, and is made of the pieces from b * batch_pieces on.
struct ring_job {
  direction way;
  std::size_t batches;
  std::size_t batch_pieces;
  std::size_t buffers;
  function_ref<void(std::size_t piece)> work;         // on any thread
  function_ref<void(std::size_t batch)> start;        // starts the batch across the bus
  function_ref<bool(std::size_t batch)> has_crossed;  // asked in order, and must not block
  bool waits_for_last = true;  // or an upload ends once its last batch has started
};

class ring {
 public:
  explicit ring(const ring_job& job) : job_(job), pieces_done_(job.batches) {}

  /// Starts a download's first batches ahead of run(), which alone touches the host's rows.
  void start() { drive(); }

  /// `bytes` is the job's memory traffic, which sets the number of threads.
  void run(thread_pool& threads, std::size_t bytes) {
    threads.run(bytes, [this](bool is_caller) {
      try {
        for (spinner wait; !over_;) {
          if (is_caller) drive();
          if (work_on_a_piece()) {
            wait = {};
          } else if (!wait.pause() && !is_caller) {
            sleep_until_needed();  // the stream's earlier work may take any time
            wait = {};
          }
        }
      } catch (...) {
        over_ = true;
        wake_sleepers();
        throw;
      }
    });
  }

 private:
  void sleep_until_needed() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return over_ || next_piece_ < open_batches_ * job_.batch_pieces; });
  }

  void wake_sleepers() {
    const std::scoped_lock lock(mutex_);
    changed_.notify_all();
  }

  bool work_on_a_piece() {
    std::size_t piece = next_piece_.load(std::memory_order_relaxed);
    do {
      if (piece >= open_batches_ * job_.batch_pieces) return false;
    } while (!next_piece_.compare_exchange_weak(piece, piece + 1));
    job_.work(piece);
    ++pieces_done_[piece / job_.batch_pieces];
    return true;
  }

  // The two ways differ only in who waits for whom: a buffer is filled, then emptied.
  void drive() {
    const bool upload = job_.way == direction::upload;
    const auto with_free_buffers = [&](std::size_t emptied) {
      return lesser(job_.batches, emptied + job_.buffers);
    };
    while (worked_ < job_.batches && pieces_done_[worked_] == job_.batch_pieces) ++worked_;
    while (true) {
      while (crossed_ < started_ && job_.has_crossed(crossed_)) ++crossed_;
      const std::size_t open = upload ? with_free_buffers(crossed_) : crossed_;
      if (open != open_batches_) {
        open_batches_ = open;
        wake_sleepers();
      }
      if (started_ == (upload ? worked_ : with_free_buffers(worked_))) break;
      job_.start(started_++);
    }
    if (worked_ == job_.batches && (crossed_ == job_.batches || !job_.waits_for_last)) {
      over_ = true;
      wake_sleepers();
    }
  }

  const ring_job& job_;
  std::vector<std::atomic<std::size_t>> pieces_done_;
  alignas(64) std::atomic<std::size_t> next_piece_ = 0;
  alignas(64) std::atomic<std::size_t> open_batches_ = 0;
  std::atomic<bool> over_ = false;
  // The calling thread's alone.
  alignas(64) std::size_t worked_ = 0;
  std::size_t started_ = 0;
  std::size_t crossed_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace layouts::detail
