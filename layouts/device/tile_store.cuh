// Writing a tile's elements from shared memory to any layout.
#pragma once

#include "layouts/device/tile_copy.cuh"

namespace layouts::detail {

/// Shared memory for stage(). Elements fill it from the front and row ends from the back; a tile's
/// work bounds their sum. Spare more elements fit after the last.
template <class T, unsigned Spare = 0>
struct tile_buffer {
  static constexpr std::size_t size =
      round_up((tiling(sizeof(T)).capacity() + Spare) * sizeof(T), packet_bytes) + packet_bytes;

  alignas(packet_bytes) std::byte bytes[size];

  __device__ row_end* ends(std::uint32_t rows) {
    return reinterpret_cast<row_end*>(bytes + size) - rows;
  }
};

/// The widest integer that any T is aligned for.
template <class T>
using unit_for =
    std::conditional_t<alignof(T) >= 4,
                       std::conditional_t<alignof(T) >= 8, std::uint64_t, std::uint32_t>,
                       std::conditional_t<alignof(T) == 2, std::uint16_t, std::uint8_t>>;

/// Calls store(i) for this worker's share of `count` units. The first lies `lead` units into a
/// cache line, so that is where its worker stands, and no warp's store straddles more lines than it
/// must.
template <unsigned Workers, class Store>
__device__ void store_aligned(std::uint32_t lead, std::uint32_t count, unsigned worker,
                              const Store& store) {
#pragma unroll 4
  for (std::uint32_t i = worker >= lead ? worker - lead : worker + Workers - lead; i < count;
       i += Workers)
    store(i);
}

/// This worker's part of a copy from shared memory to neighbouring elements.
template <unsigned Workers, class T>
__device__ void store_neighbours(T* to, const T* from, std::uint32_t count, unsigned worker) {
  using word = unit_for<T>;
  const auto* source = reinterpret_cast<const word*>(from);
  using words = packets<contiguous_row<word>>;
  const auto length = static_cast<std::uint32_t>(count * sizeof(T) / sizeof(word));
  const words cut({reinterpret_cast<word*>(to), length});
  if ((address_of(to) - address_of(from)) % packet_bytes != 0) {
    return store_aligned<Workers>(address_of(to) / sizeof(word) % warp_threads, cut.length, worker,
                                  [&](std::uint32_t i) { cut.row[i] = source[i]; });
  }
  constexpr std::uint32_t gpu_cache_line = 128;
  const std::uint32_t lead = address_of(cut.first_packet()) % gpu_cache_line / packet_bytes;
  store_aligned<Workers>(lead, cut.count, worker, [&](std::uint32_t p) {
    store_streaming(&cut.row[cut.index_of(p)], load_aligned<words::size>(source + cut.index_of(p)));
  });
  const std::uint32_t single = worker < cut.head ? worker : cut.tail() + (worker - cut.head);
  if (single < cut.length) cut.row[single] = source[single];
}

/// The inverse of stage(), for the tile's first `count` elements. All threads call it, after a
/// barrier.
template <class View, unsigned Threads>
__device__ void unstage(tile<View, Threads>& own, const value_of<View>* values, std::uint32_t count,
                        row_end* ends) {
  if constexpr (flat_view<View>) {
    if (own.view().packed()) {
      const auto to = own.packed_elements();
      if constexpr (packable_view<View>) {
        store_neighbours<Threads>(to, values, count, threadIdx.x);
      } else {
        store_aligned<Threads>(own.first_slot() % warp_threads, count, threadIdx.x,
                               [&](std::uint32_t k) { to[k] = values[k]; });
      }
      return;
    }
  }
  [[maybe_unused]] auto* neighbours = own.sum_lengths(ends);
  if constexpr (contiguous<row_of<View>>) {
    if (neighbours != nullptr)
      return store_neighbours<Threads>(neighbours, values, count, threadIdx.x);
  }
  own.for_each_own([&](std::uint32_t k, const auto& place) {
    if (k < count) *place.element = values[k];
  });
}

}  // namespace layouts::detail
