// Where an array's device memory comes from.
#pragma once

#include <cstddef>
#include <functional>
#include <utility>

struct CUstream_st;
struct CUmemPoolHandle_st;

namespace layouts {

/// cudaStream_t and cudaMemPool_t, without needing CUDA's headers.
using stream_t = CUstream_st*;
using pool_t = CUmemPoolHandle_st*;

/// cudaMalloc by default. Otherwise memory is taken and given back in the order of a stream.
struct allocator {
  using allocate_function = std::function<void*(std::size_t bytes, stream_t)>;
  using free_function = std::function<void(void*, std::size_t bytes, stream_t)>;

  allocator() = default;
  allocator(pool_t from) : pool(from) {}
  /// `take` gives 256-byte alignment, as cudaMalloc does, and throws or gives null if it fails.
  allocator(allocate_function take, free_function give_back)
      : allocate(std::move(take)), free(std::move(give_back)) {}

  bool is_stream_ordered() const { return pool != nullptr || allocate; }

  pool_t pool = nullptr;
  allocate_function allocate;
  free_function free;
};

}  // namespace layouts
