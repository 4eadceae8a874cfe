// Copies between host rows and a buffer in which they lie back to back.
#pragma once

#include <array>
#include <span>
#include <string>

#include "layouts/structure/shape.hpp"
#include "layouts/transfer/short_rows.hpp"

namespace layouts::detail {

/// The host's rows, together with the shape that they must have.
struct host_side {
  const layouts::shape& shape;
  const source& rows;
  std::size_t element_bytes;
  bool lengths_checked = false;  // so the shape's are used, whatever the rows say by then

  /// How much of each element crosses the bus.
  std::size_t moved_bytes() const {
    return rows.chosen != nullptr ? rows.chosen->moved_bytes : element_bytes;
  }
  bool picks_members() const { return rows.chosen != nullptr && rows.chosen->pack != nullptr; }

  /// Work is split as if each row were this many elements longer.
  std::size_t row_weight() const { return divide_up<std::size_t>(8, element_bytes); }
  std::size_t work() const { return shape.work(row_weight()); }
  position locate(std::size_t done) const { return shape.locate(done, row_weight()); }
  static position begin() { return {0, 0, 0}; }
  position end() const { return end_of(shape.extent()); }

  /// Calls visit(first_row, segments) for all of [from, to), a block of rows at a time. Throws
  /// before it passes on a row of the wrong length.
  template <class Visit>
  void for_each_block(position from, position to, const Visit& visit) const {
    const std::size_t end_row = to.row + std::size_t{to.skip > 0};
    std::array<segment, block_rows> segments;
    for (std::size_t row = from.row; row < end_row;) {
      const std::size_t count = std::min(end_row, round_up(row + 1, block_rows)) - row;
      const block_lengths lengths = shape.lengths_in(row / block_rows);
      rows.segments(row, count, segments.data());
      for (std::size_t i = 0; i < count; ++i) {
        const std::uint32_t expected = lengths[row % block_rows + i];
        if (segments[i].count != expected && !lengths_checked)
          refuse(row + i, segments[i].count, expected);
        if (segments[i].host == nullptr && expected > 0) refuse_null(row + i);
        segments[i].count = expected;
      }
      if (row + count > to.row) segments[count - 1].count = to.skip;
      if (row == from.row) {
        segments[0] = {segments[0].host + from.skip * element_bytes, segments[0].count - from.skip,
                       from.skip};
      }
      visit(row, std::span<const segment>(segments.data(), count));
      row += count;
    }
  }

  /// Calls copy(host, bytes) for each part of a row in [from, to), in order. Parts shorter than
  /// `fetch_below` are prefetched whole, and longer ones only begun.
  template <class Copy>
  void for_each_run(position from, position to, std::size_t fetch_below, const Copy& copy) const {
    if (std::byte* flat = rows.flat()) {
      check(from, to);
      const std::size_t bytes = (to.element - from.element) * element_bytes;
      if (bytes > 0) copy(flat + from.element * element_bytes, bytes);
      return;
    }
    for_each_block(from, to, [&, this](std::size_t /*row*/, std::span<const segment> segments) {
      const row_prefetcher ahead(segments, element_bytes, fetch_below);
      for (std::size_t i = 0; i < segments.size(); ++i) {
        ahead.fetch_after(i);
        if (segments[i].count > 0) copy(segments[i].host, segments[i].count * element_bytes);
      }
    });
  }

  void check(position from, position to) const {
    if (lengths_checked) return;
    for_each_block(from, to, [](std::size_t /*row*/, std::span<const segment> /*segments*/) {});
  }

  void check_all(thread_pool& threads) const {
    const auto check_blocks = [&](std::size_t first, std::size_t last) {
      for (std::size_t block = first; block < last; ++block) {
        const auto row = static_cast<std::uint32_t>(block * block_rows);
        const auto count = static_cast<std::uint32_t>(shape.rows_in(block));
        if (!rows.surely_has(row, count, shape.lengths_in(block).data()))
          check({0, row, 0}, {0, row + count, 0});
      }
    };
    threads.for_each_range(shape.blocks(), rows.rows() * sizeof(std::uint32_t), check_blocks);
  }

  /// Plain copies, through the cache.
  void copy(direction way, position from, position to, std::byte* packed) const {
    if (picks_members()) {
      return for_each_run(from, to, prefetch_distance,
                          [&, this](std::byte* host, std::size_t bytes) {
                            rows.chosen->pack(way, host, packed, bytes / element_bytes);
                            packed += bytes / element_bytes * moved_bytes();
                          });
    }
    if (copy_if_short(way, from, to, packed)) return;
    if (way == direction::upload) return copy_out(from, to, packed);
    const bool merging = rows.merges();
    for_each_run(from, to, prefetch_distance, [&, this](std::byte* host, std::size_t bytes) {
      merging ? rows.merge(host, packed, bytes) : copy_row(host, packed, bytes);
      packed += bytes;
    });
  }

  /// Packs a buffer that only the bus will read, past the cache.
  void stream_out(position from, position to, std::byte* packed) const {
    if (picks_members()) return copy(direction::upload, from, to, packed);
    streaming_writer out(packed);
    for_each_run(from, to, long_run,
                 [&](const std::byte* host, std::size_t bytes) { out.append(host, bytes); });
    out.finish();
  }

  /// Unpacks a buffer that the bus will fill again, which is slow where it is still in this
  /// core's cache. `evict` moves shorter runs out too.
  void stream_in(position from, position to, std::byte* packed, bool evict) const {
    if (rows.merges() || picks_members()) return copy(direction::download, from, to, packed);
    if (copy_if_short(direction::download, from, to, packed)) return;
    for_each_run(from, to, long_run, [&](std::byte* host, std::size_t bytes) {
      if (bytes < long_run) {
        copy_row(host, packed, bytes);
      } else {
        stream_run(host, packed, bytes);
        if (evict || bytes >= lingering_run) demote(packed, bytes);
      }
      packed += bytes;
    });
    finish_streaming();
  }

 private:
  // The plain stores of shorter runs push a large buffer out of the cache by themselves.
  static constexpr std::size_t lingering_run = 2048;

  bool copy_if_short(direction way, position from, position to, std::byte* packed) const {
    const std::size_t mean =
        (to.element - from.element) * element_bytes / (std::size_t{to.row} - from.row + 1);
    if (mean > short_rows::longest_mean_bytes || rows.flat() != nullptr || rows.merges())
      return false;
    const short_rows copier(element_bytes, mean);
    for_each_block(from, to, [&](std::size_t /*row*/, std::span<const segment> segments) {
      packed = way == direction::upload ? copier.copy<direction::upload>(segments, packed)
                                        : copier.copy<direction::download>(segments, packed);
    });
    return true;
  }

  void copy_out(position from, position to, std::byte* packed) const {
    const std::size_t all = (to.element - from.element) * element_bytes;
    std::size_t done = 0;
    std::size_t claimed = 0;
    for_each_run(from, to, prefetch_distance, [&](const std::byte* host, std::size_t bytes) {
      // memcpy overwrites a long run's lines without reading them.
      if (bytes >= prefetch_distance) claimed = done + bytes;
      const std::size_t wanted = std::min(all, done + bytes + write_prefetch_distance);
      for (; claimed < wanted; claimed += cache_line_bytes) prefetch_for_write(packed + claimed);
      copy_row(packed + done, host, bytes);
      done += bytes;
    });
  }

  [[noreturn]] static void refuse_null(std::size_t row) {
    throw shape_error("host row " + std::to_string(row) + " has a size but a null pointer");
  }

  [[noreturn]] static void refuse(std::size_t row, std::size_t length, std::size_t expected) {
    throw shape_error("host row " + std::to_string(row) + " has " + std::to_string(length) +
                      " elements where the array has " + std::to_string(expected));
  }
};

}  // namespace layouts::detail
