// What the kernel peers share.
#pragma once

#include <cublas_v2.h>
#include <cusparse.h>

#include "benchmarks/peers/peers.hpp"
#include "layouts/algorithms/all.cuh"
#include "layouts/flattened.cuh"

namespace layoutbench {

using layouts::check;
using layouts::device;

[[noreturn]] inline void fail(const std::string& call, const char* why, bool for_lack_of_memory) {
  if (for_lack_of_memory) throw layouts::out_of_memory(call + ": " + why);
  throw layouts::error(call + ": " + why);
}

inline void check(cusparseStatus_t status, const char* call) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  fail(call, cusparseGetErrorString(status), status == CUSPARSE_STATUS_ALLOC_FAILED);
}

inline void check(cublasStatus_t status, const char* call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  fail(call, cublasGetStatusString(status), status == CUBLAS_STATUS_ALLOC_FAILED);
}

template <class T>
std::shared_ptr<T> device_array(std::size_t count) {
  buffer memory = layouts::allocate_in<device>(std::max<std::size_t>(count, 1) * sizeof(T));
  return {memory, reinterpret_cast<T*>(memory.get())};
}

template <class T>
void clear(T* values, std::size_t count) {
  check(cudaMemsetAsync(values, 0, count * sizeof(T)), "cudaMemsetAsync", {count * sizeof(T)});
}

/// Makes a library object with `create`, and owns it.
template <class Handle, class Create, class Destroy>
std::shared_ptr<std::remove_pointer_t<Handle>> own(const char* call, Create create,
                                                   Destroy destroy) {
  Handle handle = nullptr;
  check(create(&handle), call);
  return {handle, destroy};
}

template <class T>
using rows_view = layouts::planned<layouts::flattened_view<T>, device>;

template <class T>
const rows_view<T>& rows_for(const peer_input& input) {
  if (input.shape.elements > INT32_MAX) throw skipped("it is called with 32-bit indices");
  return *static_cast<const rows_view<T>*>(input.flattened);
}

/// CUB sizes its scratch by a first call.
template <class Call>
action with_scratch(const char* name, const Call& call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes), name);
  return [=, scratch = device_array<std::byte>(bytes)]() mutable {
    check(call(scratch.get(), bytes), name);
  };
}

}  // namespace layoutbench
