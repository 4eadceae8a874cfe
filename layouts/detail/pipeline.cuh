// The tuned transfer, for every layout and element type. Threads pack rows into a ring of pinned
// buffers while earlier ones cross the link. Packed layouts receive them in place; for the others
// a kernel on a second stream places each batch, so padding and pointers never cross. The rows'
// lengths travel ahead in the same ring, and a kernel builds the tables from them.
#pragma once

#include <array>
#include <bit>

#include "layouts/detail/direct.hpp"
#include "layouts/detail/ring.hpp"

namespace layouts::detail {

inline constexpr std::size_t most_slots = 16;

struct link_buffers final : link_buffers_base {
  int device_number = device::current();
  unique_stream kernels = make_stream();
  unique_event hand_over = make_event();
  std::array<unique_event, most_slots> crossed;
  unique_memory<pinned> on_host;
  unique_memory<device> on_device;
  std::size_t host_bytes = 0;
  std::size_t device_bytes = 0;

  std::size_t bytes() const override { return host_bytes + device_bytes; }

  template <class Space>
  static void reserve(unique_memory<Space>& memory, std::size_t& held, std::size_t bytes) {
    if (bytes <= held) return;
    held = 0;
    memory.reset();
    memory = allocate_in<Space>(bytes);
    held = bytes;
  }

  static link_buffers& of(staging& owner) {
    auto* found = static_cast<link_buffers*>(owner.link().get());
    if (found == nullptr || found->device_number != device::current()) {
      owner.link() = std::make_unique<link_buffers>();
    }
    return static_cast<link_buffers&>(*owner.link());
  }
};

/// How a block of rows crosses the link: this header, then its lengths, as narrow as they allow.
struct block_header {
  std::size_t elements_before;
  std::size_t slots_before;
};

struct length_blocks {
  const std::byte* first;  // on the device
  std::size_t first_block;
  std::size_t count;
  unsigned width;

  LAYOUTS_HD std::size_t stride() const { return sizeof(block_header) + block_rows * width; }
};

struct layout_kernels {
  void (*link)(const transfer_job&, const length_blocks&, stream_t);
  void (*place)(const transfer_job&, position from, position to, std::byte* batch, stream_t);
};

class pipeline {
 public:
  pipeline(const transfer_job& job, const layout_kernels& layout)
      : job_(job), side_(job.side), layout_(layout), buffers_(link_buffers::of(job.staging)) {
    std::byte* flat = side_.rows.flat();
    const std::size_t payload = side_.shape.extent().elements * side_.element_bytes;
    if (flat != nullptr && payload > 0 && pinned::holds(flat) && pinned::holds(flat + payload - 1)) {
      pinned_rows_ = flat;
    }
    cut_into_batches();
    reserve_buffers();
  }

  void run() {
    const ring_job steps{job_.way,
                         table_batches_ + divide_up(side_.work(), batch_work()),
                         batch_pieces_,
                         slots_,
                         [this](std::size_t piece) { work_on(piece); },
                         [this](std::size_t batch) { start(batch); },
                         [this](std::size_t batch) { return has_passed(crossed(batch)); }};
    if (job_.way == direction::download && !packed()) {
      order(job_.stream, buffers_.kernels.get());
    }
    try {
      ring(steps).run(job_.staging.threads(), side_.work() * side_.element_bytes);
    } catch (...) {
      // Nothing may still be using the buffers. An error of these calls would hide the first one.
      cudaStreamSynchronize(job_.stream);
      cudaStreamSynchronize(buffers_.kernels.get());
      throw;
    }
  }

 private:
  // A batch starts in its slot at the same offset from this as in the data, to keep copies aligned.
  static constexpr std::size_t copy_alignment = 256;

  void cut_into_batches() {
    // Pinning a byte costs as much as moving twenty, so the ring is a small part of the transfer.
    constexpr std::size_t smallest_ring = 1 << 20;
    const std::size_t worth = std::bit_floor(side_.work() * side_.element_bytes / tuning.ring_share);
    const std::size_t ring_bytes =
        std::min(std::clamp(worth, smallest_ring, tuning.largest_ring), job_.staging.limit() / 2);
    slots_ = tuning.slots;
    slot_bytes_ = ring_bytes / slots_ / copy_alignment * copy_alignment;
    if (side_.element_bytes + copy_alignment > slot_bytes_) {
      slot_bytes_ = round_up(side_.element_bytes + copy_alignment, copy_alignment);
    }
    const std::size_t room = slot_bytes_ - copy_alignment;
    batch_pieces_ = std::max<std::size_t>(1, slot_bytes_ / std::max(tuning.piece, 2 * side_.element_bytes));
    piece_work_ = room / batch_pieces_ / side_.element_bytes;

    const extent& size = side_.shape.extent();
    lengths_.width = length_width(size.shortest, size.longest);
    // Smaller pieces than would fit, so that all threads share the lengths too.
    piece_blocks_ = std::min(room / batch_pieces_ / lengths_.stride(),
                             divide_up(side_.shape.blocks(), batch_pieces_));
    if (job_.builds_tables) table_batches_ = divide_up(side_.shape.blocks(), batch_blocks());
  }

  void reserve_buffers() {
    const auto slots_for = [&](bool values) {
      return slot_bytes_ * (values ? slots_ : std::min(slots_, table_batches_));
    };
    link_buffers::reserve(buffers_.on_host, buffers_.host_bytes, slots_for(pinned_rows_ == nullptr));
    link_buffers::reserve(buffers_.on_device, buffers_.device_bytes,
                          slots_for(!packed()));
    for (unique_event& event : std::span(buffers_.crossed).first(slots_)) {
      if (!event) event = make_event();
    }
  }

  bool packed() const { return job_.placed.memory.packed(); }
  std::size_t batch_work() const { return piece_work_ * batch_pieces_; }
  std::size_t batch_blocks() const { return piece_blocks_ * batch_pieces_; }
  std::size_t slot_start(std::size_t batch) const { return batch % slots_ * slot_bytes_; }
  cudaEvent_t crossed(std::size_t batch) const { return buffers_.crossed[batch % slots_].get(); }

  position batch_begin(std::size_t batch) const {
    return side_.locate((batch - table_batches_) * batch_work());
  }
  std::size_t values_start(std::size_t batch, position begin) const {
    return slot_start(batch) + begin.element * side_.element_bytes % copy_alignment;
  }

  void work_on(std::size_t piece) const {
    const std::size_t batch = piece / batch_pieces_;
    if (batch < table_batches_) return pack_lengths(batch, piece);
    const std::size_t done = (piece - table_batches_ * batch_pieces_) * piece_work_;
    const position from = side_.locate(done);
    const position to = side_.locate(done + piece_work_);
    if (pinned_rows_ != nullptr) return side_.check(from, to);
    const position begin = batch_begin(batch);
    side_.stream(job_.way, from, to,
                 buffers_.on_host.get() + values_start(batch, begin) +
                     (from.element - begin.element) * side_.element_bytes);
  }

  void pack_lengths(std::size_t batch, std::size_t piece) const {
    const std::size_t last = std::min((piece + 1) * piece_blocks_, side_.shape.blocks());
    block_lengths lengths;
    for (std::size_t block = piece * piece_blocks_; block < last; ++block) {
      std::byte* out =
          buffers_.on_host.get() + slot_start(batch) + block % batch_blocks() * lengths_.stride();
      const block_header header{side_.shape.elements_before(block), job_.design.slots_before(block)};
      std::memcpy(out, &header, sizeof(header));
      side_.shape.read(block, lengths);
      write_lengths(lengths.data(), side_.shape.rows_in(block), lengths_.width, out + sizeof(header));
    }
  }

  void start(std::size_t batch) {
    record(crossed(batch), batch < table_batches_ ? start_lengths(batch) : start_values(batch));
  }

  // These two return the stream on which the batch ends.

  stream_t start_lengths(std::size_t batch) {
    std::byte* arrived = buffers_.on_device.get() + slot_start(batch);
    const std::size_t first = batch * batch_blocks();
    const length_blocks blocks{arrived, first,
                               std::min(batch_blocks(), side_.shape.blocks() - first), lengths_.width};
    device::copy(arrived, buffers_.on_host.get() + slot_start(batch), blocks.count * blocks.stride(),
                 direction::upload, job_.stream);
    stream_t kernels = order(job_.stream, buffers_.kernels.get());
    layout_.link(job_, blocks, kernels);
    return kernels;
  }

  stream_t start_values(std::size_t batch) {
    const position from = batch_begin(batch);
    const position to = batch_begin(batch + 1);
    const std::size_t before = from.element * side_.element_bytes;
    const std::size_t bytes = (to.element - from.element) * side_.element_bytes;
    std::byte* on_host = pinned_rows_ != nullptr ? pinned_rows_ + before
                                                 : buffers_.on_host.get() + values_start(batch, from);
    if (packed()) {
      move_bytes<device>(job_.way, on_host, job_.placed.memory.base() + before, bytes, job_.stream);
      return job_.stream;
    }
    std::byte* on_device = buffers_.on_device.get() + values_start(batch, from);
    stream_t kernels = buffers_.kernels.get();
    if (job_.way == direction::upload) {
      device::copy(on_device, on_host, bytes, job_.way, job_.stream);
      layout_.place(job_, from, to, on_device, order(job_.stream, kernels));
      return kernels;
    }
    layout_.place(job_, from, to, on_device, kernels);
    device::copy(on_host, on_device, bytes, job_.way, order(kernels, job_.stream));
    return job_.stream;
  }

  /// Makes `later` wait for what `earlier` holds now.
  stream_t order(stream_t earlier, stream_t later) {
    record(buffers_.hand_over.get(), earlier);
    queue_behind(buffers_.hand_over.get(), later);
    return later;
  }

  const transfer_job& job_;
  const host_side& side_;
  const layout_kernels& layout_;
  link_buffers& buffers_;
  std::byte* pinned_rows_ = nullptr;
  length_blocks lengths_{};
  std::size_t slots_ = 0;
  std::size_t slot_bytes_ = 0;
  std::size_t batch_pieces_ = 0;
  std::size_t piece_work_ = 0;
  std::size_t piece_blocks_ = 0;
  std::size_t table_batches_ = 0;
};

}  // namespace layouts::detail
