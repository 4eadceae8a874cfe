// Replacing neighbouring structs by way of shared memory. A thread that stored its own would write
// parts of sectors, at a fraction of the speed.
#pragma once

#include "layouts/device/bulk_copy.cuh"

namespace layouts::detail {

/// One access moves the others whole, or they fill whole lines by themselves.
template <class T>
concept staged_record = sizeof(T) != sizeof(word_for<T>) && !vectorisable<T> && sizeof(T) <= 512;

/// A block's structs: about 16 KiB, in whole sectors.
template <class T>
inline constexpr std::uint32_t staged_records = (16 << 10) / sizeof(T) / 32 * 32;

/// All threads call it, for staged_records<T> that start at a whole packet.
template <unsigned Threads, class T, class Transform>
__device__ void transform_records(T* records, const Transform& transform) {
  constexpr std::uint32_t count = staged_records<T> * sizeof(T) / packet_bytes;
  // An odd number of words from one struct to the next spreads a warp's accesses over the banks.
  constexpr std::uint32_t gap = sizeof(T) % (2 * packet_bytes) == 0 ? 1 : 0;
  __shared__ uint4 buffer[count + gap * staged_records<T>];
  const auto for_each_packet = [&](const auto& move) {
#pragma unroll
    for (std::uint32_t first = 0; first < count; first += Threads) {
      const std::uint32_t p = first + threadIdx.x;
      if (first + Threads <= count || p < count)
        move(buffer + p + gap * (p * packet_bytes / sizeof(T)),
             reinterpret_cast<uint4*>(records) + p);
    }
  };
  for_each_packet([](uint4* staged, const uint4* packet) { start_element_copy(staged, packet); });
  finish_copies();
  __syncthreads();
  for (std::uint32_t i = threadIdx.x; i < staged_records<T>; i += Threads) {
    auto& words = *reinterpret_cast<words_of<T>*>(reinterpret_cast<std::byte*>(buffer) +
                                                  i * (sizeof(T) + gap * packet_bytes));
    auto record = same_bytes<uninitialized<T>>(words_of<T>(words));
    record[0] = transform(record[0]);
    words = same_bytes<words_of<T>>(record);
  }
  __syncthreads();
  for_each_packet([](const uint4* staged, uint4* packet) { store_word(packet, *staged); });
}

}  // namespace layouts::detail
