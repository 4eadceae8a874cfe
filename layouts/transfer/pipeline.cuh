// The tuned transfer, for every layout and element type. Threads pack rows into a ring of pinned
// buffers while earlier ones cross the bus. Packed layouts receive them in place; for the others
// a kernel on a second stream places each batch, so padding and pointers never cross. The rows'
// lengths travel ahead in the same ring, and a kernel builds the tables from them.
#pragma once

#include <array>
#include <bit>
#include <numeric>

#include "layouts/transfer/direct.hpp"
#include "layouts/transfer/kernels.cuh"
#include "layouts/transfer/ring.hpp"

namespace layouts::detail {

inline constexpr std::size_t most_buffers = 8;

struct transfer_buffers final : transfer_buffers_base {
  context made_in = context::current();
  unique_stream kernels = make_stream();
  unique_event ordering = make_event();
  std::array<unique_event, most_buffers> crossed;
  unique_memory<pinned> on_host;
  unique_memory<device> on_device;
  std::size_t host_bytes = 0;
  std::size_t device_bytes = 0;

  ~transfer_buffers() override {
    if (made_in.is_alive()) drain();
  }

  /// An upload may leave its last batches under way. Any error of theirs is the stream's to report.
  void drain() const noexcept {
    for (const unique_event& event : crossed) {
      if (event) cudaEventSynchronize(event.get());
    }
  }

  std::size_t bytes() const override { return host_bytes + device_bytes; }

  void reserve_on_device(std::size_t bytes, std::size_t events) {
    if (bytes > device_bytes) {
      device_bytes = 0;
      on_device.reset();
      on_device = allocate_in<device>(bytes);
      device_bytes = bytes;
    }
    for (unique_event& event : std::span(crossed).first(events)) {
      if (!event) event = make_event();
    }
  }

  /// Most of the time to pin new pages goes on clearing them, which the threads do together by
  /// touching them. This one calls `meanwhile` first.
  void reserve_on_host(std::size_t bytes, thread_pool& threads, std::size_t work_bytes,
                       function_ref<void()> meanwhile) {
    if (bytes <= host_bytes) return meanwhile();
    host_bytes = 0;
    on_host.reset();
    unique_memory<host> pages = pinned::unlocked(bytes);
    std::atomic<std::size_t> claimed = 0;
    threads.run(work_bytes, [&](bool is_caller) {
      if (is_caller) meanwhile();
      for (std::size_t end = 0; end < bytes;) {
        std::size_t at = claimed.fetch_add(pinned::huge_page);
        for (end = lesser(at + pinned::huge_page, bytes); at < end; at += page_bytes)
          *static_cast<volatile std::byte*>(pages.get() + at) = {};
      }
    });
    on_host = pinned::lock(std::move(pages), bytes);
    host_bytes = bytes;
  }

  static transfer_buffers& of(staging& owner) {
    auto* found = static_cast<transfer_buffers*>(owner.buffers().get());
    if (found == nullptr || found->made_in != context::current()) {
      owner.buffers() = std::make_unique<transfer_buffers>();
    }
    return static_cast<transfer_buffers&>(*owner.buffers());
  }
};

class pipeline {
 public:
  pipeline(const transfer_job& job, const layout_kernels& layout)
      : job_(job), side_(job.side), layout_(layout), buffers_(transfer_buffers::of(job.staging)) {
    std::byte* flat = side_.rows.flat();
    const std::size_t payload = side_.shape.extent().elements * side_.moved_bytes();
    if (flat != nullptr && payload > 0 && !side_.picks_members() && pinned::holds(flat) &&
        pinned::holds(flat + payload - 1)) {
      pinned_rows_ = flat;
    }
    buffers_.drain();
    cut_into_batches();
    reserve_buffers();
  }

  void run() {
    const auto work = [this](std::size_t piece) { work_on(piece); };
    const auto send = [this](std::size_t batch) { start(batch); };
    const auto has_crossed = [this](std::size_t batch) { return has_passed(crossed(batch)); };
    const ring_job steps{job_.way,      table_batches_ + value_batches_,
                         batch_pieces_, ring_size_,
                         work,          send,
                         has_crossed,   job_.mode.waits || pinned_rows_ != nullptr};
    if (job_.way == direction::download && !packed()) {
      order(job_.stream, buffers_.kernels.get());
    }
    try {
      ring turning(steps);
      // The host checks a download's target while the first batches cross.
      if (job_.way == direction::download && pinned_rows_ == nullptr) turning.start();
      job_.before_writing();
      turning.run(job_.staging.threads(), work_bytes());
      if (!steps.waits_for_last) order(buffers_.kernels.get(), job_.stream);
    } catch (...) {
      // Nothing may still be using the buffers. An error of these calls would hide the first one.
      cudaStreamSynchronize(job_.stream);
      cudaStreamSynchronize(buffers_.kernels.get());
      throw;
    }
  }

 private:
  // A batch starts in its buffer at the same offset from this as in the data, to keep copies
  // aligned.
  static constexpr std::size_t copy_alignment = 256;
  // Each copy costs the bus a few microseconds, which large batches hide.
  static constexpr std::size_t smallest_buffer = 256 << 10;
  static constexpr std::size_t largest_buffer = 4 << 20;
  static constexpr std::size_t most_pieces = 32;
  static constexpr std::size_t smallest_piece = 32 << 10;
  // A batch waits on the device only until its kernel has run.
  static constexpr std::size_t device_buffers = 3;

  /// The pinned memory that transfers have paid for so far. The device's buffers need the rest.
  std::size_t affordable_ring() const {
    const std::size_t budget = std::bit_floor(job_.staging.pinning_budget(work_bytes()));
    // Growing means pinning it all again, so it waits for a large step.
    const std::size_t ring = budget >= 4 * buffers_.host_bytes ? budget : buffers_.host_bytes;
    return std::min(std::max(ring, most_buffers * smallest_buffer), job_.staging.limit() / 2);
  }

  void cut_into_batches() {
    const std::size_t ring = affordable_ring();
    const std::size_t wanted =
        std::clamp(std::bit_floor(work_bytes() / most_buffers), smallest_buffer, largest_buffer);
    buffer_bytes_ = round_up(std::max(std::min(wanted, std::bit_floor(ring / (device_buffers + 1))),
                                      side_.moved_bytes() + copy_alignment),
                             copy_alignment);
    ring_size_ = std::clamp(ring / buffer_bytes_, device_buffers + 1, most_buffers);
    const std::size_t room = buffer_bytes_ - copy_alignment;
    batch_pieces_ = std::max<std::size_t>(
        1, buffer_bytes_ /
               std::max({buffer_bytes_ / most_pieces, smallest_piece, 2 * side_.moved_bytes()}));
    piece_work_ = room / batch_pieces_ / side_.moved_bytes();
    if (job_.mode.values) value_batches_ = divide_up(side_.work(), batch_work());
    // Short rows are bound by the host and long ones by the bus. Batches that stride through the
    // data mix the two, so that neither waits for the other. A coprime stride meets each once.
    batch_stride_ = value_batches_ * 3 / 8;
    while (std::gcd(batch_stride_, value_batches_) > 1) ++batch_stride_;

    const extent& size = side_.shape.extent();
    lengths_.width = length_width(size.shortest, size.longest);
    lengths_.longest = size.longest;
    // Smaller pieces than would fit, so that all threads share the lengths too.
    piece_windows_ =
        std::min(room / batch_pieces_ / lengths_.stride(), divide_up(windows(), batch_pieces_));
    if (job_.builds_tables) table_batches_ = divide_up(windows(), batch_windows());
  }

  void reserve_buffers() {
    const auto bytes_for = [&](bool values, std::size_t buffers) {
      return buffer_bytes_ * (values ? buffers : std::min(buffers, table_batches_));
    };
    buffers_.reserve_on_host(
        bytes_for(pinned_rows_ == nullptr, ring_size_), job_.staging.threads(), work_bytes(),
        [&] { buffers_.reserve_on_device(bytes_for(!packed(), device_buffers), ring_size_); });
  }

  bool packed() const { return job_.placed.memory.packed() && side_.rows.chosen == nullptr; }
  std::size_t windows() const { return side_.shape.extent().windows(); }
  std::size_t work_bytes() const { return side_.work() * side_.moved_bytes(); }
  std::size_t batch_work() const { return piece_work_ * batch_pieces_; }
  std::size_t batch_windows() const { return piece_windows_ * batch_pieces_; }
  std::byte* host_buffer(std::size_t batch) const {
    return buffers_.on_host.get() + batch % ring_size_ * buffer_bytes_;
  }

  /// `filler` waits until the buffer's last batch has left it.
  std::byte* device_buffer(std::size_t batch, stream_t filler) const {
    if (batch >= device_buffers) queue_behind(crossed(batch - device_buffers), filler);
    return buffers_.on_device.get() + batch % device_buffers * buffer_bytes_;
  }

  cudaEvent_t crossed(std::size_t batch) const {
    return buffers_.crossed[batch % ring_size_].get();
  }

  std::size_t work_before(std::size_t batch) const {
    return (batch - table_batches_) * batch_stride_ % value_batches_ * batch_work();
  }
  std::size_t lead_in(position begin) const {
    return begin.element * side_.moved_bytes() % copy_alignment;
  }

  void work_on(std::size_t piece) const {
    const std::size_t batch = piece / batch_pieces_;
    if (batch < table_batches_) return pack_lengths(batch, piece);
    const std::size_t done = work_before(batch) + piece % batch_pieces_ * piece_work_;
    const position from = side_.locate(done);
    const position to = side_.locate(done + piece_work_);
    if (pinned_rows_ != nullptr) return side_.check(from, to);
    const position begin = side_.locate(work_before(batch));
    std::byte* packed =
        host_buffer(batch) + lead_in(begin) + (from.element - begin.element) * side_.moved_bytes();
    if (job_.way == direction::download) {
      return side_.stream_in(from, to, packed, lingers_in_cores(ring_size_));
    }
    const std::size_t batches_left = table_batches_ + value_batches_ - batch;
    if (lingers_in_cores(std::min(ring_size_, batches_left)))
      return side_.stream_out(from, to, packed);
    side_.copy(job_.way, from, to, packed);
  }

  /// Whether so many batches are too few to push the first of them out of the cores' own caches,
  /// where the bus reaches it slowly. That holds for a small ring, and for an upload's end.
  bool lingers_in_cores(std::size_t batches) const {
    return batches * buffer_bytes_ < (job_.staging.threads().started() + 1) * core_cache_bytes;
  }

  void pack_lengths(std::size_t batch, std::size_t piece) const {
    const std::size_t last = std::min((piece + 1) * piece_windows_, windows());
    for (std::size_t window = piece * piece_windows_; window < last; ++window) {
      std::byte* out = host_buffer(batch) + window % batch_windows() * lengths_.stride();
      const window_start before = job_.design.start_of(window);
      std::memcpy(out, &before, sizeof(before));
      side_.shape.for_each_block_in(window, [&](std::size_t block, const block_lengths& lengths) {
        write_lengths(lengths, lengths_.width,
                      out + sizeof(before) + block * block_rows * lengths_.width);
      });
    }
  }

  void start(std::size_t batch) const {
    record(crossed(batch), batch < table_batches_ ? start_lengths(batch) : start_values(batch));
  }

  // These two return the stream on which the batch ends.

  stream_t start_lengths(std::size_t batch) const {
    std::byte* arrived = device_buffer(batch, job_.stream);
    sent_windows sent = lengths_;
    sent.bytes = arrived;
    sent.first = batch * batch_windows();
    const std::size_t count = std::min(batch_windows(), windows() - sent.first);
    device::copy(arrived, host_buffer(batch), count * sent.stride(), direction::upload,
                 job_.stream);
    stream_t kernels = order(job_.stream, buffers_.kernels.get());
    launch_untyped("link_kernel", layout_.link, count, team_threads, kernels,
                   {job_.placed.view.bytes(), &job_.placed.shape, &job_.placed.tiles, &sent});
    return kernels;
  }

  stream_t start_values(std::size_t batch) const {
    const position from = side_.locate(work_before(batch));
    const position to = side_.locate(work_before(batch) + batch_work());
    const std::size_t before = from.element * side_.moved_bytes();
    const std::size_t bytes = (to.element - from.element) * side_.moved_bytes();
    std::byte* on_host =
        pinned_rows_ != nullptr ? pinned_rows_ + before : host_buffer(batch) + lead_in(from);
    if (packed()) {
      move_bytes<device>(job_.way, on_host, job_.placed.memory.base() + before, bytes, job_.stream);
      return job_.stream;
    }
    stream_t kernels = buffers_.kernels.get();
    const bool upload = job_.way == direction::upload;
    std::byte* on_device = device_buffer(batch, upload ? job_.stream : kernels) + lead_in(from);
    if (upload) {
      device::copy(on_device, on_host, bytes, job_.way, job_.stream);
      place(from, to, on_device, order(job_.stream, kernels));
      return kernels;
    }
    // Joining leaves a struct's padding as it was, with bytes of some earlier batch.
    if (job_.placed.memory.is_split() && bytes > 0) fill_bytes(on_device, 0, bytes, kernels);
    place(from, to, on_device, kernels);
    device::copy(on_host, on_device, bytes, job_.way, order(kernels, job_.stream));
    return job_.stream;
  }

  void place(position from, position to, std::byte* batch, stream_t stream) const {
    const tiling cut(job_.design.layout().element_bytes);
    tile_table tiles = job_.placed.tiles;
    // A tile's start may have moved back past `to`, so one more tile is needed at the end.
    const std::size_t first = cut.work_before(from.element, from.row) / cut.size;
    const std::size_t last =
        std::min(cut.work_before(to.element, to.row) / cut.size + 2, tiles.count);
    const bool upload = job_.way == direction::upload;
    tiles.starts += first;
    const void* kernel = side_.rows.chosen != nullptr ? side_.rows.chosen->place : layout_.place;
    launch_untyped("place_kernel", kernel, from.element == to.element ? 0 : last - first,
                   tile_threads, stream,
                   {job_.placed.view.bytes(), &tiles, &upload, &batch, &from.element, &to.element});
  }

  /// Makes `later` wait for what `earlier` holds now.
  stream_t order(stream_t earlier, stream_t later) const {
    record(buffers_.ordering.get(), earlier);
    queue_behind(buffers_.ordering.get(), later);
    return later;
  }

  const transfer_job& job_;
  const host_side& side_;
  const layout_kernels& layout_;
  transfer_buffers& buffers_;
  std::byte* pinned_rows_ = nullptr;
  sent_windows lengths_{};
  std::size_t ring_size_ = 0;
  std::size_t buffer_bytes_ = 0;
  std::size_t batch_pieces_ = 0;
  std::size_t piece_work_ = 0;
  std::size_t piece_windows_ = 0;
  std::size_t table_batches_ = 0;
  std::size_t value_batches_ = 0;
  std::size_t batch_stride_ = 0;
};

inline void transfer_tuned(device /*space*/, const transfer_job& job,
                           const layout_kernels& kernels) {
  // An image holds whole elements, and pointers only to packed records.
  const bool has_image = job.side.rows.chosen == nullptr && job.design.layout().copy != nullptr &&
                         (job.placed.memory.packed() || !job.placed.memory.has_records());
  if (has_image && job.staging.choose_direct(image_bytes(job.design))) {
    if (job.side.rows.flat() == nullptr) job.staging.map_image(image_bytes(job.design));
    return transfer_directly<device>(job);
  }
  pipeline(job, kernels).run();
}

}  // namespace layouts::detail
