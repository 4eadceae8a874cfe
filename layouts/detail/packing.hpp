// Copies between host rows and a buffer in which they lie back to back.
#pragma once

#include <array>
#include <cstring>
#include <span>
#include <string>

#include "layouts/detail/host_copy.hpp"
#include "layouts/shape.hpp"

namespace layouts::detail {

/// The host's rows, together with the shape that they must have.
struct host_side {
  const layouts::shape& shape;
  const source& rows;
  std::size_t element_bytes;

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
    block_lengths lengths;
    std::array<segment, block_rows> segments;
    for (std::size_t row = from.row; row < end_row;) {
      const std::size_t count = std::min(end_row, round_up(row + 1, block_rows)) - row;
      shape.read(row / block_rows, lengths);
      rows.segments(row, count, segments.data());
      for (std::size_t i = 0; i < count; ++i) {
        const std::uint32_t expected = lengths[row % block_rows + i];
        if (segments[i].count != expected) refuse(row + i, segments[i].count, expected);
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

  /// Calls copy(host, bytes) for each part of a row in [from, to), in order.
  template <class Copy>
  void for_each_run(position from, position to, const Copy& copy) const {
    if (std::byte* flat = rows.flat()) {
      check(from, to);
      const std::size_t bytes = (to.element - from.element) * element_bytes;
      if (bytes > 0) copy(flat + from.element * element_bytes, bytes);
      return;
    }
    for_each_block(from, to, [&](std::size_t /*row*/, std::span<const segment> segments) {
      // Rows that were allocated in order lie in order, so what follows one in memory is needed
      // next. Others are fetched one by one, some rows ahead.
      constexpr std::size_t rows_ahead = 32;
      const auto span = reinterpret_cast<std::uintptr_t>(segments.back().host) -
                        reinterpret_cast<std::uintptr_t>(segments.front().host);
      const bool in_order = span < segments.size() * prefetch_distance;
      const auto prefetch_row = [&](std::size_t i) {
        if (in_order || i >= segments.size()) return;
        const std::size_t bytes =
            std::clamp(segments[i].count * element_bytes, line_bytes, 2 * line_bytes);
        for (const std::size_t at : {std::size_t{0}, line_bytes - 1, bytes - 1})
          prefetch(segments[i].host, at);
      };
      for (std::size_t i = 0; i < rows_ahead; ++i) prefetch_row(i);
      for (std::size_t i = 0; i < segments.size(); ++i) {
        prefetch_row(i + rows_ahead);
        if (segments[i].count == 0) continue;
        if (in_order) {
          prefetch(segments[i].host, prefetch_distance);
          prefetch(segments[i].host, prefetch_distance + line_bytes);
        }
        copy(segments[i].host, segments[i].count * element_bytes);
      }
    });
  }

  void check(position from, position to) const {
    for_each_block(from, to, [](std::size_t /*row*/, std::span<const segment> /*segments*/) {});
  }

  /// Plain copies, through the cache.
  void copy(direction way, position from, position to, std::byte* packed) const {
    const bool merging = way == direction::download && rows.merges();
    for_each_run(from, to, [&](std::byte* host, std::size_t bytes) {
      if (merging) {
        rows.merge(host, packed, bytes);
      } else {
        way == direction::upload ? copy_row(packed, host, bytes) : copy_row(host, packed, bytes);
      }
      packed += bytes;
    });
  }

  /// Packs a buffer that only the link will read, past the cache.
  void stream_out(position from, position to, std::byte* packed) const {
    line_stream out(packed);
    for_each_run(from, to,
                 [&](const std::byte* host, std::size_t bytes) { out.append(host, bytes); });
    out.finish();
  }

  /// Unpacks a buffer that the link will fill again.
  void stream_in(position from, position to, std::byte* packed) const {
    if (rows.merges()) return copy(direction::download, from, to, packed);
    for_each_run(from, to, [&](std::byte* host, std::size_t bytes) {
      if (bytes < long_run) {
        copy_row(host, packed, bytes);
      } else {
        stream_run(host, packed, bytes);
        hand_over(packed, bytes);
      }
      packed += bytes;
    });
    finish_streaming();
  }

 private:
  [[noreturn]] static void refuse(std::size_t row, std::size_t length, std::size_t expected) {
    throw shape_error("host row " + std::to_string(row) + " has " + std::to_string(length) +
                      " elements where the array has " + std::to_string(expected));
  }
};

}  // namespace layouts::detail
