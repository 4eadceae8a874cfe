// Copying a tile's elements to shared memory, back to back, from any layout.
#pragma once

#include "layouts/device/bulk_copy.cuh"
#include "layouts/device/carries.cuh"
#include "layouts/device/tile_terms.cuh"

namespace layouts::detail {

/// A block's copy of neighbouring elements, which lands as far into a packet as it starts. It is
/// under way from construction until finish().
template <unsigned Threads>
class neighbour_copy {
 public:
  __device__ neighbour_copy(std::byte* buffer, const void* from, std::uint32_t bytes, bool in_bulk,
                            bool evict = false)
      : shift_(address_of(from) % packet_bytes), in_bulk_(in_bulk) {
    const packets<contiguous_row<const std::byte>> cut(
        {static_cast<const std::byte*>(from), bytes});
    std::byte* to = buffer + shift_;
    if (in_bulk_) {
      start_bulk_copy<Threads>(to + cut.head, cut.first_packet(), cut.count * packet_bytes, evict);
    } else {
      start_packet_copy<Threads>(to + cut.head, cut.first_packet(), cut.count * packet_bytes);
    }
    const std::uint32_t single =
        threadIdx.x < cut.head ? threadIdx.x : cut.tail() + (threadIdx.x - cut.head);
    if (single < bytes) {
      single_place_ = to + single;
      single_ = cut.row[single];
    }
  }

  /// Returns how far into the buffer the copy starts.
  __device__ std::uint32_t finish() const {
    if (single_place_ != nullptr) *single_place_ = single_;
    if (in_bulk_) finish_bulk_copy();
    return shift_;
  }

 private:
  std::uint32_t shift_;
  bool in_bulk_;
  std::byte* single_place_ = nullptr;  // one of the bytes outside whole packets
  std::byte single_{};
};

/// Starts copying the tile's elements to `buffer`, and returns how far into it they start.
template <class View, unsigned Threads>
__device__ std::uint32_t fetch(tile<View, Threads>& own, bool in_bulk, std::byte* buffer,
                               row_end* ends, bool evict) {
  using T = value_of<View>;
  const std::uint32_t bytes = own.elements() * sizeof(T);
  if constexpr (packable_view<View>) {
    if (own.view().packed()) {
      // The elements need not wait for the offsets.
      const neighbour_copy<Threads> copy(buffer, own.packed_elements(), bytes, true, evict);
      own.read_offsets(ends);
      return copy.finish();
    }
  }
  if (const T* neighbours = own.sum_lengths(ends)) {
    // Rows of separate allocations can be neighbours by chance.
    return neighbour_copy<Threads>(buffer, neighbours, bytes, in_bulk, evict).finish();
  }
  own.for_each_own([&](std::uint32_t k, const auto& place) {
    start_element_copy(reinterpret_cast<T*>(buffer) + k, place.element);
  });
  return 0;
}

/// A tile's elements in shared memory, at indices [begin, end) of `values`. Vectorisable types
/// start at the index that makes aligned runs aligned in memory.
template <class T>
struct staged_tile {
  T* values;
  std::uint32_t begin;
  std::uint32_t end;
};

/// All threads call it. It ends with a barrier.
template <class View, unsigned Threads>
__device__ auto stage(tile<View, Threads>& own, bool in_bulk, std::byte* buffer, row_end* ends,
                      bool evict = false) {
  using T = value_of<View>;
  std::uint32_t shift = 0;
  if constexpr (indirect<row_of<View>>) {
    stage_terms<tiling(sizeof(T)).size>(own, reinterpret_cast<T*>(buffer), ends, identity{});
  } else {
    shift = fetch(own, in_bulk, buffer, ends, evict);
  }
  finish_copies();
  __syncthreads();
  if constexpr (vectorisable<T>) {
    const std::uint32_t begin = shift / sizeof(T);
    return staged_tile<T>{reinterpret_cast<T*>(buffer), begin, begin + own.elements()};
  } else {
    return staged_tile<T>{reinterpret_cast<T*>(buffer + shift), 0, own.elements()};
  }
}

template <class View>
__device__ void prefetch_offsets(const View& view, std::size_t first, std::size_t last) {
  if constexpr (requires { view.offsets + 1; }) {
    if (view.offsets != nullptr) prefetch_to_l2(view.offsets + first, view.offsets + last);
  } else if constexpr (requires { view.views.first; }) {
    prefetch_offsets(view.views.first, first, last);
  }
}

/// A block loads nothing while it sums, so one of its threads asks for what later blocks will need:
/// their tables, and perhaps their values.
template <class View>
__device__ void prefetch_ahead(const View& view, const tile_table& tiles,
                               const carry_table& carries, std::size_t words,
                               [[maybe_unused]] bool values = true) {
  constexpr std::size_t tiles_ahead = 256;
  constexpr std::size_t batch = 16;
  if (blockIdx.x % batch == 0) {
    const auto tile = [&](std::size_t ahead) { return lesser(blockIdx.x + ahead, tiles.count); };
    prefetch_to_l2(tiles.starts + tile(1024), tiles.starts + tile(1024 + batch));
    const auto* first = const_cast<const std::uint64_t*>(carries.words);
    if (first != nullptr) prefetch_to_l2(first + tile(0) * words, first + tile(batch) * words);
  }
  if constexpr (flat_view<View>) {
    if (!view.packed() || blockIdx.x + tiles_ahead >= tiles.count) return;
    const position from = tiles.starts[blockIdx.x + tiles_ahead];
    const position to = tiles.starts[blockIdx.x + tiles_ahead + 1];
    // Of split records, any member may be unused.
    if constexpr (packable_view<View>) {
      if (values)
        prefetch_to_l2(view.values + tiles.origin + from.element,
                       view.values + tiles.origin + to.element);
    }
    prefetch_offsets(view, from.row, to.row);
  }
}

}  // namespace layouts::detail
