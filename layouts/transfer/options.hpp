// Choices for making an array and for moving its values.
#pragma once

#include "layouts/schedule/schedule.hpp"
#include "layouts/transfer/staging.hpp"

namespace layouts {

enum class recipe : std::uint8_t { textbook, tuned };

/// cudaMalloc promises 256 bytes, and spaces its allocations 512 apart.
inline constexpr std::size_t largest_alignment = 512;

struct transfer {
  stream_t stream = nullptr;
  layouts::staging* staging = nullptr;  // null for staging::of_this_thread()
};

struct options {
  layouts::recipe recipe = layouts::recipe::tuned;
  stream_t stream = nullptr;
  layouts::staging* staging = nullptr;
  /// Tuned pointer layouts put records a multiple of this many bytes apart; 0 leaves no gaps.
  std::size_t record_alignment = 0;
  /// Memory from a pool or a stream-ordered allocator goes back on `stream`.
  allocator memory = {};  // NOLINT(readability-redundant-member-init): or -Wextra warns callers
  /// For host rows; -1 is the current one. An array of device data is on that data's device.
  int device = -1;

  layouts::transfer transfer() const { return {stream, staging}; }
};

/// What an array asks its memory for.
struct footprint {
  std::size_t bytes;        // in its one allocation; the textbook's separate records come on top
  std::size_t table_bytes;  // pointers, offsets and lengths
  bool has_records;         // the recipes place the rows differently
};

namespace detail {

/// On the stream, or the threads, of a `transfer` or of `options`.
template <class How>
launch launch_on(const How& how) {
  return {.stream = how.stream, .staging = how.staging};
}

}  // namespace detail
}  // namespace layouts
