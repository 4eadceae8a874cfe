// Checked CUDA calls, and owners for what they create. Included by spaces.cuh.
#pragma once

#include <cuda_runtime.h>
#include <sys/mman.h>

#include <optional>

#include "layouts/memory/spaces.hpp"

namespace layouts {

/// Throws unless `status` is success, naming the call and its sizes.
inline void check(cudaError_t status, const char* call,
                  std::initializer_list<std::size_t> sizes = {}) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would report this error again
  std::string arguments;
  for (const std::size_t size : sizes) {
    arguments += (arguments.empty() ? "" : ", ") + std::to_string(size);
  }
  const std::string message = call + ("(" + arguments + "): ") + cudaGetErrorString(status);
  if (status == cudaErrorMemoryAllocation) throw out_of_memory(message);
  throw error(message);
}

struct device {
  /// Only for estimates: the pitch in use is the one that each allocation returns.
  static constexpr std::size_t usual_pitch = 512;

  static void* allocate(std::size_t bytes, std::size_t /*alignment*/) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes), "cudaMalloc", {bytes});
    return memory;
  }
  static pitched_allocation allocate_pitched(std::size_t line_bytes, std::size_t lines) {
    const auto widest = static_cast<std::size_t>(attribute(cudaDevAttrMaxPitch));
    if (round_up(line_bytes, usual_pitch) > widest) {
      throw shape_error("a row of " + std::to_string(line_bytes) +
                        " bytes is past the largest pitch, " + std::to_string(widest));
    }
    pitched_allocation made{};
    check(cudaMallocPitch(&made.memory, &made.pitch, line_bytes, lines), "cudaMallocPitch",
          {line_bytes, lines});
    return made;
  }
  // A destructor cannot throw, and an error here is sticky: the next checked call reports it.
  static void free(void* memory) noexcept { cudaFree(memory); }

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

  static int current() {
    int number = 0;
    check(cudaGetDevice(&number), "cudaGetDevice");
    return number;
  }
  static int attribute(cudaDeviceAttr which) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, current()), "cudaDeviceGetAttribute");
    return value;
  }

 private:
  static cudaMemcpyKind kind(direction way) {
    return way == direction::upload ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
  }
};

/// Page-locked host memory, for allocate_in. Huge pages lock in under half of cudaHostAlloc's time.
struct pinned {
  static void* allocate(std::size_t bytes, std::size_t /*alignment*/) {
    constexpr std::size_t huge_page = 2 << 20;
    const std::size_t page = bytes < huge_page ? page_bytes : huge_page;
    unique_memory<host> memory = allocate_in<host>(bytes, page);
    madvise(memory.get(), round_up(bytes, page), MADV_HUGEPAGE);  // only a hint
    check(cudaHostRegister(memory.get(), bytes, cudaHostRegisterDefault), "cudaHostRegister",
          {bytes});
    return memory.release();
  }
  static void free(void* memory) noexcept {
    cudaHostUnregister(memory);
    host::free(memory);
  }

  static bool holds(const void* memory) {
    cudaPointerAttributes found{};
    check(cudaPointerGetAttributes(&found, memory), "cudaPointerGetAttributes");
    return found.type == cudaMemoryTypeHost;
  }
};

namespace detail {

struct destroy_handle {
  void operator()(cudaEvent_t event) const noexcept { cudaEventDestroy(event); }
  void operator()(cudaStream_t stream) const noexcept { cudaStreamDestroy(stream); }
};

using unique_event = std::unique_ptr<CUevent_st, destroy_handle>;
using unique_stream = std::unique_ptr<CUstream_st, destroy_handle>;

inline unique_event make_event(unsigned flags = cudaEventDisableTiming) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "cudaEventCreateWithFlags");
  return unique_event(event);
}

inline unique_stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
  return unique_stream(stream);
}

inline void record(cudaEvent_t event, stream_t stream) {
  check(cudaEventRecord(event, stream), "cudaEventRecord");
}

inline void queue_behind(cudaEvent_t event, stream_t stream) {
  check(cudaStreamWaitEvent(stream, event), "cudaStreamWaitEvent");
}

inline bool has_passed(cudaEvent_t event) {
  const cudaError_t status = cudaEventQuery(event);
  if (status == cudaErrorNotReady) return false;
  check(status, "cudaEventQuery");
  return true;
}

/// The number of the graph capture that the stream is in, if any.
inline std::optional<unsigned long long> capture_of(stream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  unsigned long long number = 0;
  check(cudaStreamGetCaptureInfo(stream, &status, &number), "cudaStreamGetCaptureInfo");
  return status == cudaStreamCaptureStatusNone ? std::nullopt : std::optional(number);
}

template <class... Parameters>
void launch_kernel(const char* name, void (*kernel)(Parameters...), std::size_t blocks,
                   unsigned threads, stream_t stream,
                   std::type_identity_t<Parameters>... arguments) {
  if (blocks == 0) return;
  if (blocks > INT32_MAX) check(cudaErrorInvalidConfiguration, name, {blocks, threads});
  void* addresses[] = {&arguments..., nullptr};
  check(cudaLaunchKernel(reinterpret_cast<const void*>(kernel), static_cast<unsigned>(blocks),
                         threads, addresses, 0, stream),
        name, {blocks, threads});
}

}  // namespace detail
}  // namespace layouts
