// Checked CUDA calls, and owners for what they create.
#pragma once

#include <cuda_runtime.h>

#include <initializer_list>
#include <memory>
#include <string>

#include "layouts/core/portable.cuh"
#include "layouts/host/error.hpp"
#include "layouts/memory/allocator.hpp"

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

namespace detail {

inline int current_device() {
  int number = 0;
  check(cudaGetDevice(&number), "cudaGetDevice");
  return number;
}

/// Makes a device the current one while it lives.
class device_guard {
 public:
  explicit device_guard(int device) : before_(current_device()), switched_(device != before_) {
    if (switched_)
      check(cudaSetDevice(device), "cudaSetDevice", {static_cast<std::size_t>(device)});
  }
  device_guard(const device_guard&) = delete;
  device_guard& operator=(const device_guard&) = delete;
  ~device_guard() {
    if (switched_) cudaSetDevice(before_);
  }

 private:
  int before_;
  bool switched_;
};

/// The CUDA context in which something was made. cudaDeviceReset ends it with all that it holds,
/// and to free any of that afterwards would crash, or free what has since taken its address.
class context {
 public:
  static context current() {
    context found;
    if (found.read()) return found;
    check(cudaSetDevice(current_device()), "cudaSetDevice");  // starts it on this thread
    found.read();
    return found;
  }

  // NOLINTNEXTLINE(bugprone-exception-escape): a handle shows that the look-up has succeeded
  bool is_alive() const noexcept {
    unsigned long long id = 0;
    return handle_ != nullptr && driver().get_id(handle_, &id) == 0 && id == id_;
  }
  bool operator==(const context&) const = default;

 private:
  // Looked up through the runtime, so that programs need not link the driver's library.
  struct driver_calls {
    int (*get_current)(void**) = find<decltype(get_current)>("cuCtxGetCurrent");
    int (*get_id)(void*, unsigned long long*) = find<decltype(get_id)>("cuCtxGetId");
  };

  template <class Function>
  static Function find(const char* name) {
    void* address = nullptr;
    constexpr unsigned cuda_12 = 12000;
    check(cudaGetDriverEntryPointByVersion(name, &address, cuda_12, cudaEnableDefault), name);
    return reinterpret_cast<Function>(address);
  }

  static const driver_calls& driver() {
    static const driver_calls calls;
    return calls;
  }

  bool read() { return driver().get_current(&handle_) == 0 && driver().get_id(handle_, &id_) == 0; }

  void* handle_ = nullptr;
  unsigned long long id_ = 0;
};

// A destructor cannot throw, and an error in one is sticky: the next checked call reports it.
struct destroy_handle {
  context made_in;

  void operator()(cudaEvent_t event) const noexcept {
    if (made_in.is_alive()) cudaEventDestroy(event);
  }
  void operator()(cudaStream_t stream) const noexcept {
    if (made_in.is_alive()) cudaStreamDestroy(stream);
  }
};

using unique_event = std::unique_ptr<CUevent_st, destroy_handle>;
using unique_stream = std::unique_ptr<CUstream_st, destroy_handle>;

inline unique_event make_event(unsigned flags = cudaEventDisableTiming) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "cudaEventCreateWithFlags");
  return {event, {context::current()}};
}

inline unique_stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
  return {stream, {context::current()}};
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

inline void fill_bytes(void* memory, int value, std::size_t bytes, stream_t stream) {
  check(cudaMemsetAsync(memory, value, bytes, stream), "cudaMemsetAsync", {bytes});
}

/// The graph into which the stream is being captured, or null.
inline cudaGraph_t capturing_graph(stream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  cudaGraph_t graph = nullptr;
  check(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph), "cudaStreamGetCaptureInfo");
  return status == cudaStreamCaptureStatusActive ? graph : nullptr;
}

/// Lets this thread allocate and ask about events while any thread captures a graph.
class beside_captures {
 public:
  beside_captures() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  beside_captures(const beside_captures&) = delete;
  beside_captures& operator=(const beside_captures&) = delete;
  ~beside_captures() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

/// For a kernel whose type is not known, given the addresses of its arguments.
inline void launch_untyped(const char* name, const void* kernel, std::size_t blocks,
                           unsigned threads, stream_t stream,
                           std::initializer_list<const void*> arguments,
                           std::size_t shared_bytes = 0) {
  if (blocks == 0) return;
  if (blocks > INT32_MAX) check(cudaErrorInvalidConfiguration, name, {blocks, threads});
  check(cudaLaunchKernel(kernel, static_cast<unsigned>(blocks), threads,
                         const_cast<void**>(arguments.begin()), shared_bytes, stream),
        name, {blocks, threads});
}

template <class... Parameters>
void launch_kernel(const char* name, void (*kernel)(Parameters...), std::size_t blocks,
                   unsigned threads, stream_t stream,
                   std::type_identity_t<Parameters>... arguments) {
  launch_untyped(name, reinterpret_cast<const void*>(kernel), blocks, threads, stream,
                 {&arguments...});
}

/// The shared memory that one block can have on the current device.
inline std::size_t most_shared_bytes() {
  int most = 0;
  check(cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, current_device()),
        "cudaDeviceGetAttribute");
  return most;
}

/// With dynamic shared memory, which may pass the 48 KiB that a kernel can declare.
template <class... Parameters>
void launch_sharing(const char* name, void (*kernel)(Parameters...), std::size_t blocks,
                    unsigned threads, std::size_t shared_bytes, stream_t stream,
                    std::type_identity_t<Parameters>... arguments) {
  // Always the most, since another thread may be about to launch the kernel with more than this.
  cudaFuncAttributes found{};
  check(cudaFuncGetAttributes(&found, kernel), name);
  const auto most = static_cast<int>(most_shared_bytes() - found.sharedSizeBytes);
  if (found.maxDynamicSharedSizeBytes < most)
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most), name);
  launch_untyped(name, reinterpret_cast<const void*>(kernel), blocks, threads, stream,
                 {&arguments...}, shared_bytes);
}

}  // namespace detail
}  // namespace layouts
