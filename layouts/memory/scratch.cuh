// Scratch memory for one launch, in which blocks pass carries to each other. Launches that could
// run at the same time never share it, and none reads what another left there.
#pragma once

#include <atomic>
#include <bit>
#include <mutex>

#include "layouts/device/carries.cuh"
#include "layouts/memory/spaces.hpp"

namespace layouts::detail {

/// Lends out a buffer from construction until the launches queued meanwhile have run or, if they
/// were captured, until their graph is gone. Buffers are small, and are kept for the next launch.
class scratch {
 public:
  scratch(std::size_t words, stream_t stream) : stream_(stream), graph_(capturing_graph(stream)) {
    if (graph_ == nullptr) check(cudaStreamGetId(stream, &stream_id_), "cudaStreamGetId");
    buffer_ = take(words);
    try {
      graph_ == nullptr ? next_ticket() : hand_to_graph(words);
    } catch (...) {
      buffer_->ticket = 0;
      buffer_->taken = false;
      throw;
    }
  }
  scratch(const scratch&) = delete;
  scratch& operator=(const scratch&) = delete;

  ~scratch() {
    if (graph_ != nullptr) return;
    buffer_->stream_id = stream_id_;
    if (cudaEventRecord(buffer_->last_use.get(), stream_) == cudaSuccess) buffer_->taken = false;
  }

  carry_table carries() const { return {buffer_->words(), ticket_}; }

 private:
  struct buffer {
    std::size_t size;
    buffer* next;
    unique_memory<device> memory = allocate_in<device>(size * sizeof(std::uint64_t));
    unique_event last_use = make_event();
    context made_in = context::current();
    unsigned long long stream_id = 0;
    std::uint32_t ticket = 0;  // the highest in it, or 0 if it may hold anything
    std::atomic<bool> taken = true;

    std::uint64_t* words() const { return reinterpret_cast<std::uint64_t*>(memory.get()); }
  };

  buffer* take(std::size_t words) const {
    // Never destroyed, so that launches from static destructors and late graphs find them.
    static std::mutex mutex;
    static buffer* all = nullptr;
    constexpr std::size_t fewest_words = 512;
    const beside_captures relaxed;
    const context here = context::current();
    const std::scoped_lock lock(mutex);
    for (buffer* each = all; each != nullptr; each = each->next) {
      if (each->taken || each->size < words || each->made_in != here) continue;
      if ((graph_ == nullptr && each->stream_id == stream_id_) ||
          has_passed(each->last_use.get())) {
        each->taken = true;
        return each;
      }
    }
    return all = new buffer{std::bit_ceil(greater(words, fewest_words)), all};
  }

  /// A ticket that is new to the buffer spares the launch a memset.
  void next_ticket() {
    if (buffer_->ticket == 0 || buffer_->ticket == UINT32_MAX) {
      fill_bytes(buffer_->words(), 0, buffer_->size * sizeof(std::uint64_t), stream_);
      buffer_->ticket = 0;
    }
    ticket_ = ++buffer_->ticket;
  }

  /// A graph repeats its ticket, so it clears the buffer each time.
  void hand_to_graph(std::size_t words) {
    buffer_->ticket = 0;
    ticket_ = 1;
    fill_bytes(buffer_->words(), 0, words * sizeof(std::uint64_t), stream_);
    const auto give_back = [](void* held) { static_cast<buffer*>(held)->taken = false; };
    cudaUserObject_t loan = nullptr;
    check(cudaUserObjectCreate(&loan, buffer_, give_back, 1, cudaUserObjectNoDestructorSync),
          "cudaUserObjectCreate");
    // A graph that may own nothing, as a conditional node's body, keeps the buffer for good.
    if (cudaGraphRetainUserObject(graph_, loan, 1, cudaGraphUserObjectMove) != cudaSuccess)
      cudaGetLastError();
  }

  stream_t stream_;
  cudaGraph_t graph_;
  unsigned long long stream_id_ = 0;
  buffer* buffer_ = nullptr;
  std::uint32_t ticket_ = 0;
};

/// Calls start(carries), with room for `words` if any row is long enough to split.
template <class Start>
void with_carries(const plan& known, std::size_t element_bytes, std::size_t words, stream_t stream,
                  const Start& start) {
  if (known.shape.longest <= tiling(element_bytes).slack) return start(carry_table{});
  const scratch memory(words, stream);
  start(memory.carries());
}

}  // namespace layouts::detail
