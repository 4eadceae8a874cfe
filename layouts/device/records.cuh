// Replacing neighbouring structs by way of shared memory. A thread that stored its own would write
// parts of sectors, at a fraction of the speed.
#pragma once

#include "layouts/device/bulk_copy.cuh"

namespace layouts::detail {

/// One access moves a smaller one whole.
template <class T>
concept staged_record = sizeof(T) != sizeof(word_for<T>) && !vectorisable<T> && sizeof(T) <= 512;

/// A block's structs: about 16 KiB, in whole sectors.
template <class T>
inline constexpr std::uint32_t staged_records = (16 << 10) / sizeof(T) / 32 * 32;

/// Where the n-th word lies in shared memory. Structs of an even number of words would meet in the
/// same banks, so the packets of each line of banks change places.
template <class T>
__device__ std::uint32_t swizzled(std::uint32_t n) {
  constexpr std::uint32_t in_line = 8;
  constexpr std::uint32_t words = sizeof(T) / sizeof(word_for<T>);
  constexpr std::uint32_t meeting = lesser(words & -words, in_line);
  return n ^ n / (words * in_line / meeting) % meeting;
}

/// All threads call it, for staged_records<T> that start at a whole packet.
template <unsigned Threads, class T, class Transform>
__device__ void transform_records(T* records, const Transform& transform) {
  constexpr std::uint32_t count = staged_records<T> * sizeof(T) / packet_bytes;
  constexpr std::uint32_t words = sizeof(T) / sizeof(word_for<T>);
  __shared__ uint4 buffer[count];
  const auto for_each_packet = [&](const auto& move) {
#pragma unroll
    for (std::uint32_t first = 0; first < count; first += Threads) {
      const std::uint32_t p = first + threadIdx.x;
      if (first + Threads <= count || p < count)
        move(buffer + swizzled<T>(p), reinterpret_cast<uint4*>(records) + p);
    }
  };
  for_each_packet([](uint4* staged, const uint4* packet) { start_element_copy(staged, packet); });
  finish_copies();
  __syncthreads();
  auto* staged = reinterpret_cast<word_for<T>*>(buffer);
#pragma unroll 1
  for (std::uint32_t first = threadIdx.x * words; first < staged_records<T> * words;
       first += Threads * words) {
    words_of<T> own;
#pragma unroll
    for (std::uint32_t i = 0; i < words; ++i) own.at[i] = staged[swizzled<T>(first + i)];
    auto record = same_bytes<uninitialized<T>>(own);
    record[0] = transform(record[0]);
    own = same_bytes<words_of<T>>(record);
#pragma unroll
    for (std::uint32_t i = 0; i < words; ++i) staged[swizzled<T>(first + i)] = own.at[i];
  }
  __syncthreads();
  for_each_packet([](const uint4* from, uint4* packet) { store_word(packet, *from); });
}

}  // namespace layouts::detail
