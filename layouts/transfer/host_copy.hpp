// Ways to copy on the host that beat memcpy on rows. Off x86-64 they are all memcpy.
#pragma once

#ifdef __x86_64__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "layouts/host/avx512.hpp"

namespace layouts::detail {

inline constexpr std::size_t cache_line_bytes = 64;

/// The most that a server's core keeps in caches of its own.
inline constexpr std::size_t core_cache_bytes = 2 << 20;

/// A page ahead: the processor's own prefetcher stops at the end of each.
inline constexpr std::size_t prefetch_distance = 4096;

/// How far ahead of their use the lines of a staging buffer are asked for.
inline constexpr std::size_t write_prefetch_distance = 2048;

/// For hints alone: it may point outside any object.
inline const std::byte* address_after(const void* address, std::size_t ahead) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<const std::byte*>(reinterpret_cast<std::uintptr_t>(address) + ahead);
}

/// Into the L2 cache, which can have more reads under way than L1.
inline void prefetch(const void* address, std::size_t ahead = 0) {
  __builtin_prefetch(address_after(address, ahead), 0, 2);
  asm volatile("");  // or GCC drops calls to functions that only prefetch
}

/// Each line of bytes [first, last) from `address`.
inline void prefetch_range(const void* address, std::size_t first, std::size_t last) {
  for (; first < last; first += cache_line_bytes) prefetch(address, first);
}

/// A branch on a jagged row's length is often guessed wrong. So all rows up to some usual size, in
/// whole lines, get the same prefetches and the same moves. That size is at least this.
inline constexpr std::size_t least_usual_bytes = 2 * cache_line_bytes;

#ifdef __x86_64__

/// Takes a line from whoever has read it, so that a store to it need not wait.
inline void prefetch_for_write(const std::byte* line) {
  asm volatile("prefetchw %0" : : "m"(*line));
}

/// Makes the moves for `usual` bytes, and masks those past `bytes`.
LAYOUTS_WITH_AVX512 inline void copy_masked(std::byte* to, const std::byte* from, std::size_t bytes,
                                            std::size_t usual) {
  for (std::size_t done = 0; done < usual; done += cache_line_bytes) {
    std::size_t mask = std::min(bytes, cache_line_bytes);
    bytes -= mask;
    asm volatile(
        "bzhi %[mask], %[ones], %[mask]\n"
        "kmovq %[mask], %%k1\n"
        "vmovdqu8 (%[from],%[done]), %%zmm16%{%%k1%}%{z%}\n"
        "vmovdqu8 %%zmm16, (%[to],%[done])%{%%k1%}"
        : [mask] "+&r"(mask)
        : [to] "r"(to), [from] "r"(from), [done] "r"(done), [ones] "r"(~std::size_t{0})
        : "k1", "xmm16", "cc", "memory");
  }
}

/// Whole, aligned lines, written past the cache so that their old contents are not read first.
/// finish_streaming() must follow before another thread or the device reads them.
inline void stream_cache_lines(std::byte* to, const std::byte* from, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes; done += cache_line_bytes) {
    prefetch(from + done, prefetch_distance);
    for (std::size_t part = done; part < done + cache_line_bytes; part += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + part),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + part)));
    }
  }
}

inline void finish_streaming() { _mm_sfence(); }

/// Moves lines from this core's cache to the shared one, where the bus reaches them much sooner.
/// Processors without the instruction skip it.
inline void demote(const std::byte* first, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes; done += cache_line_bytes)
    asm volatile("cldemote %0" : : "m"(first[done]));
}

#else

inline void prefetch_for_write(const std::byte* line) { __builtin_prefetch(line, 1); }
inline void copy_masked(std::byte* to, const std::byte* from, std::size_t bytes,
                        std::size_t /*usual*/) {
  std::memcpy(to, from, bytes);
}
inline void stream_cache_lines(std::byte* to, const std::byte* from, std::size_t bytes) {
  std::memcpy(to, from, bytes);
}
inline void finish_streaming() {}
inline void demote(const std::byte* /*first*/, std::size_t /*bytes*/) {}

#endif

inline void copy_row(std::byte* to, const std::byte* from, std::size_t bytes) {
  if (bytes <= least_usual_bytes && has_avx512())
    return copy_masked(to, from, bytes, least_usual_bytes);
  std::memcpy(to, from, bytes);
}

/// Shorter runs gain nothing from streaming on their own.
inline constexpr std::size_t long_run = 512;

/// Streams a long run, with plain stores for its ragged ends.
inline void stream_run(std::byte* to, const std::byte* from, std::size_t bytes) {
  const std::size_t head = -reinterpret_cast<std::uintptr_t>(to) % cache_line_bytes;
  const std::size_t lines = (bytes - head) / cache_line_bytes * cache_line_bytes;
  std::memcpy(to, from, head);
  stream_cache_lines(to + head, from + head, lines);
  std::memcpy(to + head + lines, from + head + lines, bytes - head - lines);
}

/// Streams many runs of any size to consecutive addresses, gathering them into whole lines.
class streaming_writer {
 public:
  explicit streaming_writer(std::byte* to)
      : to_(to), ragged_(-reinterpret_cast<std::uintptr_t>(to) % cache_line_bytes) {}

  void append(const std::byte* from, std::size_t bytes) {
    if (bytes < long_run) {
      copy_row(&gathered_[held_], from, bytes);
      held_ += bytes;
      if (held_ >= flush_bytes) flush();
      return;
    }
    // Tops the gathered bytes up to a line's end, so that the rest can go straight from the source.
    const std::size_t top_up = (ragged_ - held_) % cache_line_bytes + cache_line_bytes;
    const std::size_t lines = (bytes - top_up) / cache_line_bytes * cache_line_bytes;
    copy_row(&gathered_[held_], from, top_up);
    held_ += top_up;
    flush();
    stream_cache_lines(to_, from + top_up, lines);
    to_ += lines;
    held_ = bytes - top_up - lines;
    if (held_ > 0) copy_row(gathered_.data(), from + top_up + lines, held_);
  }

  void finish() {
    std::memcpy(to_, gathered_.data(), held_);
    finish_streaming();
  }

 private:
  static constexpr std::size_t flush_bytes = 1024;

  void flush() {
    if (ragged_ > 0) std::memcpy(to_, gathered_.data(), ragged_);
    const std::size_t done = ragged_ + (held_ - ragged_) / cache_line_bytes * cache_line_bytes;
    stream_cache_lines(to_ + ragged_, &gathered_[ragged_], done - ragged_);
    std::memcpy(gathered_.data(), &gathered_[done], cache_line_bytes);
    to_ += done;
    held_ -= done;
    ragged_ = 0;
  }

  alignas(cache_line_bytes)
      std::array<std::byte, flush_bytes + long_run + cache_line_bytes> gathered_{};
  std::byte* to_;
  std::size_t ragged_;  // bytes before the first line boundary, until they are written
  std::size_t held_ = 0;
};

}  // namespace layouts::detail
