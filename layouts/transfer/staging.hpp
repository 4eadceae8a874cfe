// What transfers keep between calls: threads, pinned memory and a buffer on the device.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <mutex>

#include "layouts/host/thread_pool.hpp"
#include "layouts/memory/spaces.hpp"

namespace layouts {

namespace detail {

/// The CUDA side of a staging, which only code compiled by nvcc can see into.
struct transfer_buffers_base {
  virtual ~transfer_buffers_base() = default;
  virtual std::size_t bytes() const = 0;
};

}  // namespace detail

struct staging_limits {
  std::size_t bytes = std::size_t{64} << 20;  // pinned and device memory together
  unsigned threads = 0;                       // with the caller's; 0 means available_threads()
};

/// Costs nothing until a transfer is large enough to need it, and frees everything when destroyed.
/// Transfers that share one take turns.
class staging {
 public:
  /// The smallest limit, and the smallest transfer that ever takes the pipeline.
  static constexpr std::size_t least_bytes = 256 << 10;
  /// From this size on, the pipeline pays for itself at once.
  static constexpr std::size_t most_direct_bytes = std::size_t{2} << 20;

  explicit staging(staging_limits limits = {}) : limit_(limits.bytes), threads_(limits.threads) {
    if (limit_ < least_bytes) {
      throw error("staging needs a limit of at least " + std::to_string(least_bytes) + " bytes");
    }
  }

  // The threads end while the buffers are freed.
  ~staging() { threads_.stop(); }

  /// The default: one for each host thread, alive as long as an array that has used it.
  static std::shared_ptr<staging> of_this_thread() {
    // Static destructors run after those of the main thread's thread_locals.
    thread_local bool thread_has_ended = false;
    struct last_used : std::weak_ptr<staging> {
      ~last_used() { thread_has_ended = true; }
    };
    if (thread_has_ended) return std::make_shared<staging>();
    thread_local last_used current;
    std::shared_ptr<staging> found = current.lock();
    if (!found) static_cast<std::weak_ptr<staging>&>(current) = found = std::make_shared<staging>();
    return found;
  }

  /// `given`, which its caller goes on owning, or the default if it is null.
  static std::shared_ptr<staging> or_default(staging* given) {
    return given == nullptr ? of_this_thread()
                            : std::shared_ptr<staging>(std::shared_ptr<void>(), given);
  }

  /// Pinning costs more than one transfer gains from it, so buffers grow as transfers add up. This
  /// says that many will follow: the next one takes all that it can use.
  void expect_reuse() { moved_ = endless; }

  /// Pinned and device memory held now.
  std::size_t bytes() const { return buffers_ ? buffers_->bytes() : 0; }
  std::size_t limit() const { return limit_; }
  thread_pool& threads() { return threads_; }

  // The rest is for the transfers.

  [[nodiscard]] std::unique_lock<std::mutex> take_turn() { return std::unique_lock(turn_); }

  /// Counts a transfer, and says whether it is better made in one plain copy.
  bool choose_direct(std::size_t bytes) {
    if (bytes < least_bytes) return true;
    return !buffers_ && bytes < lesser(most_direct_bytes, limit_) &&
           (moved_ += bytes) <= pays_for_set_up;
  }

  /// Counts a transfer, and returns the pinned memory that all so far have paid for.
  std::size_t pinning_budget(std::size_t bytes) { return (moved_ += bytes) / 16; }

  /// Pageable memory in which a direct or textbook transfer lays the data out.
  std::byte* image(std::size_t bytes) {
    if (bytes > image_bytes_) {
      image_bytes_ = 0;
      image_.reset();
      image_ = allocate_in<host>(bytes);
      image_bytes_ = bytes;
    }
    return image_.get();
  }

  /// Has the system map a new image's pages in one call, which beats a fault for each.
  void map_image([[maybe_unused]] std::size_t bytes) {
#ifdef MADV_POPULATE_WRITE
    if (bytes <= image_bytes_ || bytes < 8 * page_bytes) return;
    std::byte* first = image(bytes);
    const std::size_t ragged = -detail::address_of(first) % page_bytes;
    madvise(first + ragged, bytes - ragged, MADV_POPULATE_WRITE);  // only a hint
#endif
  }

  /// A textbook image is as large as its array. Past the limit it is kept only for expected reuse.
  void trim_image() {
    if (image_bytes_ <= limit_ || moved_ >= endless) return;
    image_bytes_ = 0;
    image_.reset();
  }

  std::unique_ptr<detail::transfer_buffers_base>& buffers() { return buffers_; }

 private:
  static constexpr std::size_t endless = SIZE_MAX / 2;
  static constexpr std::size_t pays_for_set_up = std::size_t{32} << 20;

  std::size_t limit_;
  std::size_t moved_ = 0;
  std::mutex turn_;
  thread_pool threads_;
  unique_memory<host> image_;
  std::size_t image_bytes_ = 0;
  std::unique_ptr<detail::transfer_buffers_base> buffers_;
};

}  // namespace layouts
