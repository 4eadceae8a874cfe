// Whether any of millions of host buffers overlap, found on the device from the host's pointers in
// the uploaded structs. To sort them on the host would take several times as long as the upload.
#pragma once

#include <bit>
#include <span>

#include "layouts/deep_copy/host_levels.hpp"
#include "layouts/deep_copy/levels.cuh"

namespace layouts::detail {

/// Each is an address and its bytes, which are not 0.
using byte_ranges = std::vector<std::pair<std::uintptr_t, std::size_t>>;

inline bool sort_and_find_overlap(byte_ranges& ranges) {
  std::ranges::sort(ranges);
  const auto overlap = [](const auto& a, const auto& b) { return b.first - a.first < a.second; };
  return std::ranges::adjacent_find(ranges, overlap) != ranges.end();
}

/// It settles small copies on the host, and finds heavy sharing before memory is taken for every
/// buffer.
class overlap_sample {
 public:
  explicit overlap_sample(std::span<const std::byte> structs)
      : ranges_{{address_of(structs.data()), structs.size()}} {}

  /// Adds some of a level's buffers.
  bool overlaps_with(const host_levels& host, std::size_t number) {
    constexpr std::size_t sample_size = 4096;
    constexpr std::size_t sample_of_many = 256;
    const auto note = [&](const element_run& holders) {
      host.for_each_buffer(number, holders, [&](const std::byte* place, std::size_t bytes) {
        if (bytes > 0) ranges_.emplace_back(address_of(pointer_at(place)), bytes);
      });
    };
    const std::size_t buffers = host.buffers_in(number);
    const bool all = buffers <= sample_size;
    is_whole_ = is_whole_ && all;
    for (std::size_t i = 0; i < buffers; i += all ? buffers : buffers / sample_of_many)
      host.for_each_run(host.levels[number].parent, i, all ? buffers : 1, note);
    return sort_and_find_overlap(ranges_);
  }

  bool is_whole() const { return is_whole_; }

 private:
  byte_ranges ranges_;
  bool is_whole_ = true;
};

/// Two buffers overlap if one starts inside the other. The starts are hashed by the cell of the
/// host's memory that they fall in, and each buffer then looks through its own cells.
struct start_grid {
  static constexpr std::size_t cell_bytes = 128;
  static constexpr std::uint32_t none = UINT32_MAX;

  struct alignas(16) node {
    std::uintptr_t start;
    std::size_t next;
  };

  node* nodes;  // one for each buffer of each level
  std::uint32_t* heads;
  std::size_t head_mask;
  volatile unsigned* found;

  __device__ std::uint32_t& head(std::uintptr_t cell) const { return heads[mix(cell) & head_mask]; }

  /// Whether a start other than node `own` lies in [begin, end).
  __device__ bool has_other(std::uintptr_t begin, std::uintptr_t end, std::size_t own) const {
    // Heavy sharing makes long chains, and they need no walk once any thread has an answer.
    constexpr unsigned steps_between_looks = 64;
    unsigned steps = 0;
    for (std::uintptr_t cell = begin / cell_bytes; cell * cell_bytes < end; ++cell) {
      for (std::size_t i = head(cell); i != none;) {
        const node other = nodes[i];
        if (i != own && other.start >= begin && other.start < end) return true;
        if (++steps % steps_between_looks == 0 && *found != 0) return true;
        i = other.next;
      }
    }
    return false;
  }
};

struct insert_start {
  start_grid grid;
  device_level level;
  std::size_t first_node;
  std::uintptr_t structs_begin;
  std::uintptr_t structs_end;

  __device__ void operator()(std::size_t i) const {
    const gapped_bytes& buffers = level.buffers;
    const std::size_t bytes = (buffers.starts[i + 1] - buffers.starts[i]) * buffers.element_bytes;
    if (bytes == 0) return;
    const std::uintptr_t start = address_of(level.pointer(i));
    if (start < structs_end && structs_begin < start + bytes) *grid.found = 1;
    const auto own = static_cast<std::uint32_t>(first_node + i);
    grid.nodes[own] = {start, atomicExch(&grid.head(start / start_grid::cell_bytes), own)};
  }
};

/// A thread for each piece of the level's bytes, so that one large buffer is shared out too.
struct search_piece {
  static constexpr std::size_t bytes = start_grid::cell_bytes;

  start_grid grid;
  device_level level;
  std::size_t first_node;

  __device__ void operator()(std::size_t piece) const {
    const gapped_bytes& buffers = level.buffers;
    const std::size_t last = lesser((piece + 1) * bytes, level.bytes);
    std::size_t at = piece * bytes;
    for (std::size_t i = buffers.buffer_with(at / buffers.element_bytes); at < last; ++i) {
      if (buffers.starts[i] == buffers.starts[i + 1])
        i = buffers.buffer_with(at / buffers.element_bytes);
      const std::size_t end = lesser(buffers.starts[i + 1] * buffers.element_bytes, last);
      const std::uintptr_t shift =
          grid.nodes[first_node + i].start - buffers.starts[i] * buffers.element_bytes;
      if (grid.has_other(at + shift, end + shift, first_node + i)) *grid.found = 1;
      at = end;
    }
  }
};

/// The pointers in `levels` are still the host's. It waits for the stream, and works in `spare`
/// memory if that is enough.
template <class Byte>
bool any_overlap(std::span<const device_level> levels, std::span<const Byte> structs,
                 std::span<std::byte> spare, stream_t stream) {
  // Dependent types, so that only programs with a deep_copy compile the kernels.
  using space = std::conditional_t<sizeof(Byte) != 0, device, void>;
  std::size_t buffers = 0;
  for (const device_level& level : levels) buffers += level.buffers.count;
  if (buffers >= start_grid::none) return true;  // which only sends them the slow way

  const std::size_t heads = std::bit_ceil(buffers);
  const std::size_t bytes =
      buffers * sizeof(start_grid::node) + (heads + 1) * sizeof(std::uint32_t);
  const unique_memory<device> more = allocate_in<device>(bytes > spare.size() ? bytes : 0);
  auto* nodes = reinterpret_cast<start_grid::node*>(more ? more.get() : spare.data());
  auto* words = reinterpret_cast<std::uint32_t*>(nodes + buffers);
  const start_grid grid{nodes, words, heads - 1, words + heads};
  fill_bytes(words, 0xff, heads * sizeof(*words), stream);
  fill_bytes(words + heads, 0, sizeof(*words), stream);

  std::size_t first = 0;
  for (const device_level& level : levels) {
    const std::uintptr_t begin = address_of(structs.data());
    for_each_index<space>(level.buffers.count,
                          insert_start{grid, level, first, begin, begin + structs.size_bytes()},
                          {.stream = stream});
    first += level.buffers.count;
  }
  first = 0;
  for (const device_level& level : levels) {
    for_each_index<space>(divide_up(level.bytes, search_piece::bytes),
                          search_piece{grid, level, first}, {.stream = stream});
    first += level.buffers.count;
  }
  return device::read(words + heads, stream) != 0;
}

}  // namespace layouts::detail
