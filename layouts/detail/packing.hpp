// Copies between host rows and a buffer in which they lie back to back.
#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <array>
#include <cstring>
#include <span>
#include <string>

#include "layouts/shape.hpp"

namespace layouts::detail {

/// memcpy that bypasses the cache, so the destination's old contents are not read first.
/// finish_streaming() must follow before another thread or the device reads it.
inline void stream_bytes(std::byte* to, const std::byte* from, std::size_t bytes) {
#ifdef __SSE2__
  constexpr std::size_t line = 64;
  std::size_t done = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % line);
  std::memcpy(to, from, done);
  for (; done + line <= bytes; done += line) {
    if (tuning.wide) __builtin_prefetch(from + done + 1024);
    for (std::size_t part = done; part < done + line; part += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + part),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + part)));
    }
  }
  std::memcpy(to + done, from + done, bytes - done);
#else
  std::memcpy(to, from, bytes);
#endif
}

inline void finish_streaming() {
#ifdef __SSE2__
  _mm_sfence();
#endif
}

/// The host's rows, together with the shape that they must have.
struct host_side {
  const layouts::shape& shape;
  const source& rows;
  std::size_t element_bytes;

  /// Work is split as if each row were this many elements longer.
  std::size_t row_weight() const { return divide_up<std::size_t>(8, element_bytes); }
  std::size_t work() const { return shape.work(row_weight()); }
  position locate(std::size_t done) const { return shape.locate(done, row_weight()); }
  position begin() const { return {0, 0, 0}; }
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
    const std::size_t ahead = tuning.ahead;
    const int lines = tuning.prefetch_lines;
    for_each_block(from, to, [&](std::size_t /*row*/, std::span<const segment> segments) {
      // Heap rows lie anywhere, so the processor cannot guess the next one.
      const auto prefetch = [&](std::size_t i) {
        if (i >= segments.size()) return;
        for (int line = 0; line < lines; ++line) {
          __builtin_prefetch(segments[i].host + lesser<std::size_t>(64 * line, segments[i].count * element_bytes));
        }
      };
      for (std::size_t i = 0; i < ahead; ++i) prefetch(i);
      for (std::size_t i = 0; i < segments.size(); ++i) {
        prefetch(i + ahead);
        if (segments[i].count > 0) copy(segments[i].host, segments[i].count * element_bytes);
      }
    });
  }

  void check(position from, position to) const {
    for_each_block(from, to, [](std::size_t /*row*/, std::span<const segment> /*segments*/) {});
  }

  /// Plain copies, for a buffer that the CPU goes on to use.
  void copy(direction way, position from, position to, std::byte* packed) const {
    for_each_run(from, to, [&](std::byte* host, std::size_t bytes) {
      move_bytes<layouts::host>(way, host, packed, bytes, nullptr);
      packed += bytes;
    });
  }

  /// Streaming copies, for a buffer that only crosses the link.
  void stream(direction way, position from, position to, std::byte* packed) const {
    if ((way == direction::upload ? tuning.pack_mode : tuning.unpack_mode) == 0) return copy(way, from, to, packed);
    way == direction::upload ? stream_out(from, to, packed) : stream_in(from, to, packed);
    finish_streaming();
  }

 private:
  [[noreturn]] static void refuse(std::size_t row, std::size_t length, std::size_t expected) {
    throw shape_error("host row " + std::to_string(row) + " has " + std::to_string(length) +
                      " elements where the array has " + std::to_string(expected));
  }

  // Streaming stores want whole cache lines, so short rows are gathered first.
  void stream_out(position from, position to, std::byte* packed) const {
    alignas(64) std::array<std::byte, 32768> gathered;
    const std::size_t room = tuning.gather, stream_from = std::min(tuning.stream_from, room);
    std::size_t held = 0;
    const auto send = [&](const std::byte* bytes, std::size_t count) {
      stream_bytes(packed, bytes, count);
      packed += count;
    };
    for_each_run(from, to, [&](const std::byte* host, std::size_t bytes) {
      if (bytes >= stream_from || held + bytes > room) send(gathered.data(), std::exchange(held, 0));
      if (bytes >= stream_from) return send(host, bytes);
      std::memcpy(&gathered[held], host, bytes);
      held += bytes;
    });
    send(gathered.data(), held);
  }

  void stream_in(position from, position to, const std::byte* packed) const {
    const std::size_t stream_from = tuning.stream_from;
    for_each_run(from, to, [&](std::byte* host, std::size_t bytes) {
      if (bytes >= stream_from) {
        stream_bytes(host, packed, bytes);
      } else {
        std::memcpy(host, packed, bytes);
      }
      packed += bytes;
    });
  }
};

}  // namespace layouts::detail
