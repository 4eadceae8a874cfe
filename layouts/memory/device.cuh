// Device memory and pinned host memory. Included by spaces.hpp.
#pragma once

#include <sys/mman.h>

#include <atomic>

#include "layouts/memory/cuda.cuh"
#include "layouts/memory/spaces.hpp"

namespace layouts {

namespace detail {

inline cudaPointerAttributes attributes_of(const void* memory) {
  cudaPointerAttributes found{};
  check(cudaPointerGetAttributes(&found, memory), "cudaPointerGetAttributes");
  return found;
}

}  // namespace detail

/// A CUDA device's memory. These calls are for the current device.
struct device {
  /// cudaMallocPitch's own may differ.
  static constexpr std::size_t usual_pitch = 512;

  using guard = detail::device_guard;

  struct deleter {
    detail::context made_in;
    allocator from = {};  // NOLINT(readability-redundant-member-init): or -Wextra warns
    std::size_t bytes = 0;
    stream_t stream = nullptr;
    int device = 0;

    void operator()(std::byte* memory) const noexcept try {
      if (!made_in.is_alive()) return;
      if (!from.is_stream_ordered()) return static_cast<void>(cudaFree(memory));
      const guard own(device);
      if (from.own() != nullptr) return from.own()->free(memory, bytes, stream);
      cudaFreeAsync(memory, stream);
    } catch (...) {  // NOLINT(bugprone-empty-catch): a destructor cannot throw
    }
  };
  using memory = std::unique_ptr<std::byte, deleter>;

  static memory allocate(std::size_t bytes, std::size_t alignment, const allocator& from = {},
                         stream_t stream = nullptr) {
    void* taken = nullptr;
    if (from.own() != nullptr) {
      taken = from.own()->allocate(bytes, stream);
      if (taken == nullptr)
        throw out_of_memory("the allocator has no " + std::to_string(bytes) + " bytes");
    } else if (from.pool() != nullptr) {
      check(cudaMallocFromPoolAsync(&taken, bytes, from.pool(), stream), "cudaMallocFromPoolAsync",
            {bytes});
    } else {
      check(cudaMalloc(&taken, bytes), "cudaMalloc", {bytes});
    }
    memory owned(static_cast<std::byte*>(taken),
                 {detail::context::current(), from, bytes, stream, current()});
    if (detail::address_of(taken) % alignment != 0)
      throw error("the allocator must align memory to " + std::to_string(alignment) + " bytes");
    return owned;
  }

  static memory allocate_pitched(std::size_t line_bytes, std::size_t lines, std::size_t& pitch,
                                 const allocator& from, stream_t stream) {
    const auto widest = static_cast<std::size_t>(attribute(cudaDevAttrMaxPitch));
    pitch = round_up(line_bytes, usual_pitch);
    if (pitch > widest) {
      throw shape_error("a row of " + std::to_string(line_bytes) +
                        " bytes is past the largest pitch, " + std::to_string(widest));
    }
    if (from.is_stream_ordered()) return allocate(pitch * lines, 256, from, stream);
    void* taken = nullptr;
    check(cudaMallocPitch(&taken, &pitch, line_bytes, lines), "cudaMallocPitch",
          {line_bytes, lines});
    return {static_cast<std::byte*>(taken), {detail::context::current()}};
  }

  static void copy(void* to, const void* from, std::size_t bytes, direction way, stream_t stream) {
    if (bytes == 0) return;
    check(cudaMemcpyAsync(to, from, bytes, kind(way), stream), "cudaMemcpyAsync", {bytes});
  }
  static void copy_lines(std::byte* to, std::size_t to_pitch, const std::byte* from,
                         std::size_t from_pitch, std::size_t line_bytes, std::size_t lines,
                         direction way, stream_t stream) {
    check(cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, line_bytes, lines, kind(way), stream),
          "cudaMemcpy2DAsync", {line_bytes, lines});
  }
  static void wait(stream_t stream) {
    check(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
  }

  /// One value, after the stream's earlier work.
  template <class T>
  static T read(const T* on_device, stream_t stream) {
    T value;
    copy(&value, on_device, sizeof(T), direction::download, stream);
    wait(stream);
    return value;
  }

  /// For work in which the host has a part, since a graph would replay only the device's.
  static void refuse_capture(stream_t stream, const char* what) {
    if (detail::capturing_graph(stream) == nullptr) return;
    throw error(std::string("a CUDA graph cannot capture ") + what +
                "; do it before or after the capture");
  }

  static int current() { return detail::current_device(); }
  static int attribute(cudaDeviceAttr which, int number = current()) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, number), "cudaDeviceGetAttribute");
    return value;
  }

  /// Asked once for each device, since the driver is slow to tell the clocks.
  static const detail::gpu_properties& properties(int number) {
    struct known {
      int number;
      detail::gpu_properties gpu;
      known* next;
    };
    static std::atomic<known*> all = nullptr;  // never freed: static destructors may launch
    for (const known* each = all; each != nullptr; each = each->next) {
      if (each->number == number) return each->gpu;
    }
    auto* added = new known{number, ask_properties(number), all};
    while (!all.compare_exchange_weak(added->next, added)) {
    }
    return added->gpu;
  }

  /// The device that kernels should read `memory` on. Throws if none can.
  static int holding(const void* memory, const char* what) {
    const cudaPointerAttributes found = detail::attributes_of(memory);
    if (found.type == cudaMemoryTypeUnregistered) {
      throw error(std::string(what) + " are not on a device; for host memory, make an array of " +
                  "layouts::flat_rows or layouts::rows_of");
    }
    return found.type == cudaMemoryTypeDevice ? found.device : current();
  }

 private:
  static detail::gpu_properties ask_properties(int number) {
    const auto ask = [&](cudaDeviceAttr which) { return attribute(which, number); };
    detail::gpu_properties gpu{
        .architecture =
            10 * ask(cudaDevAttrComputeCapabilityMajor) + ask(cudaDevAttrComputeCapabilityMinor),
        .multiprocessors = ask(cudaDevAttrMultiProcessorCount),
        .cache_bytes = static_cast<std::size_t>(ask(cudaDevAttrL2CacheSize))};
    // The clocks are in kHz, and the memory moves data twice a cycle. Where a GPU tells none of
    // this, the defaults stay.
    const double cycles_per_us = ask(cudaDevAttrClockRate) / 1e3;
    const double bytes_per_us =
        ask(cudaDevAttrMemoryClockRate) / 1e3 * 2 * ask(cudaDevAttrGlobalMemoryBusWidth) / 8;
    if (cycles_per_us > 0) gpu.cycles_per_us = cycles_per_us;
    if (bytes_per_us > 0) gpu.bytes_per_us = bytes_per_us;
    return gpu;
  }

  static cudaMemcpyKind kind(direction way) {
    return way == direction::upload ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
  }
};

/// Page-locked host memory, for allocate_in.
struct pinned {
  struct deleter {
    detail::context made_in;
    bool registered = false;  // or else from cudaHostAlloc

    void operator()(std::byte* memory) const noexcept {
      if (made_in.is_alive()) registered ? cudaHostUnregister(memory) : cudaFreeHost(memory);
      if (registered) std::free(memory);
    }
  };
  using memory = std::unique_ptr<std::byte, deleter>;

  static constexpr std::size_t huge_page = 2 << 20;

  static memory allocate(std::size_t bytes, std::size_t /*alignment*/) {
    return lock(unlocked(bytes), bytes);
  }

  /// Huge pages lock in under half of cudaHostAlloc's time, where the system allows that at all.
  static unique_memory<host> unlocked(std::size_t bytes) {
    const std::size_t page = bytes < huge_page ? page_bytes : huge_page;
    unique_memory<host> pages = allocate_in<host>(bytes, page);
    madvise(pages.get(), round_up(bytes, page), MADV_HUGEPAGE);  // only a hint
    return pages;
  }

  /// It may give other memory, so the pages' contents are lost.
  static memory lock(unique_memory<host> pages, std::size_t bytes) {
    const cudaError_t status = cudaHostRegister(pages.get(), bytes, cudaHostRegisterDefault);
    if (status == cudaSuccess) return {pages.release(), {detail::context::current(), true}};
    if (status == cudaErrorMemoryAllocation) check(status, "cudaHostRegister", {bytes});
    cudaGetLastError();
    return from_driver(bytes);
  }

  static memory from_driver(std::size_t bytes) {
    void* taken = nullptr;
    check(cudaHostAlloc(&taken, bytes, cudaHostAllocDefault), "cudaHostAlloc", {bytes});
    return {static_cast<std::byte*>(taken), {detail::context::current(), false}};
  }

  static bool holds(const void* memory) {
    return detail::attributes_of(memory).type == cudaMemoryTypeHost;
  }
};

}  // namespace layouts
