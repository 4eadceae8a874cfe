// Moving many packets at once. From Hopper on, one thread hands the job to the TMA. The PTX is
// written out because <cuda/ptx> adds a fifth to a small program's compile time.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "layouts/device/packets.cuh"

namespace layouts::detail {

#if __CUDA_ARCH__ >= 900

__device__ inline unsigned shared_address(const void* place) {
  return static_cast<unsigned>(__cvta_generic_to_shared(place));
}

/// The mbarrier on which the TMA counts the bytes that have arrived.
__device__ inline unsigned arrivals() {
  __shared__ std::uint64_t barrier;
  return shared_address(&barrier);
}

#endif

/// Starts a copy of one element to shared memory, past the registers where its size allows.
template <class T>
__device__ void start_element_copy(T* to, const T* from) {
  if constexpr (sizeof(T) == alignof(T) && sizeof(T) >= sizeof(unsigned) &&
                sizeof(T) <= packet_bytes) {
    __pipeline_memcpy_async(to, from, sizeof(T));
  } else {
    *to = *from;
  }
}

/// Waits for the element and packet copies that this thread has started.
__device__ inline void finish_copies() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
}

/// Starts a copy of aligned packets to shared memory. All threads call it.
template <unsigned Threads>
__device__ void start_packet_copy(std::byte* to, const std::byte* from, std::uint32_t bytes) {
#pragma unroll 4
  for (std::uint32_t at = threadIdx.x * packet_bytes; at < bytes; at += Threads * packet_bytes) {
    __pipeline_memcpy_async(to + at, from + at, packet_bytes);
  }
}

/// The same, once in a kernel, for packets that lie within one allocation. With `evict`, they are
/// the first to leave the L2 cache.
template <unsigned Threads>
__device__ void start_bulk_copy(std::byte* to, const std::byte* from, std::uint32_t bytes,
                                [[maybe_unused]] bool evict) {
#if __CUDA_ARCH__ >= 900
  if (threadIdx.x != 0) return;
  asm volatile(
      "mbarrier.init.shared::cta.b64 [%0], 1;\n"
      "fence.proxy.async.shared::cta;\n"
      "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(arrivals()),
      "r"(bytes)
      : "memory");
  if (bytes == 0) return;
  if (evict) {
    asm volatile(
        "{\n"
        ".reg .b64 policy;\n"
        "createpolicy.fractional.L2::evict_first.b64 policy, 1.0;\n"
        "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes.L2::cache_hint "
        "[%0], [%1], %2, [%3], policy;\n"
        "}" ::"r"(shared_address(to)),
        "l"(from), "r"(bytes), "r"(arrivals())
        : "memory");
    return;
  }
  // Not shared::cluster, which is a call into the driver on sm_120 and sm_121.
  asm volatile("cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
               :
               : "r"(shared_address(to)), "l"(from), "r"(bytes), "r"(arrivals())
               : "memory");
#else
  start_packet_copy<Threads>(to, from, bytes);
#endif
}

/// All threads call it, and then wait for their pipeline's copies and at a barrier.
__device__ inline void finish_bulk_copy() {
#if __CUDA_ARCH__ >= 900
  if (threadIdx.x != 0) return;
  asm volatile(
      "{\n"
      ".reg .pred arrived;\n"
      "again: mbarrier.try_wait.parity.shared::cta.b64 arrived, [%0], 0;\n"
      "@!arrived bra again;\n"
      "}" ::"r"(arrivals())
      : "memory");
#endif
}

/// Does nothing before Hopper.
__device__ inline void prefetch_to_l2([[maybe_unused]] const void* first,
                                      [[maybe_unused]] const void* last) {
#if __CUDA_ARCH__ >= 900
  // It takes whole packets, so those that lie partly outside are left out.
  const std::size_t begin = round_up(address_of(first), packet_bytes);
  const std::size_t end = address_of(last) / packet_bytes * packet_bytes;
  if (begin >= end) return;
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(begin),
               "r"(static_cast<unsigned>(end - begin)));
#endif
}

}  // namespace layouts::detail
