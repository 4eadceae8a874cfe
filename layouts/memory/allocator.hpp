// Where an array's device memory comes from.
#pragma once

#include <cstddef>
#include <memory>

struct CUstream_st;
struct CUmemPoolHandle_st;

namespace layouts {

/// cudaStream_t and cudaMemPool_t, without needing CUDA's headers.
using stream_t = CUstream_st*;
using pool_t = CUmemPoolHandle_st*;

/// cudaMalloc by default. Otherwise memory is taken and given back in the order of a stream.
class allocator {
 public:
  struct functions {
    virtual ~functions() = default;
    virtual void* allocate(std::size_t bytes, stream_t stream) = 0;
    virtual void free(void* memory, std::size_t bytes, stream_t stream) = 0;
  };

  allocator() = default;
  allocator(pool_t pool) : pool_(pool) {}

  /// take(bytes, stream) gives 256-byte alignment, as cudaMalloc does, and throws or gives null if
  /// it fails. give_back(memory, bytes, stream) frees.
  template <class Take, class GiveBack>
  allocator(Take take, GiveBack give_back) : own_(new pair<Take, GiveBack>(take, give_back)) {}

  bool is_stream_ordered() const { return pool_ != nullptr || own_; }
  pool_t pool() const { return pool_; }
  functions* own() const { return own_.get(); }

 private:
  template <class Take, class GiveBack>
  struct pair final : functions {
    Take take;
    GiveBack give_back;

    pair(const Take& first, const GiveBack& second) : take(first), give_back(second) {}
    void* allocate(std::size_t bytes, stream_t stream) override { return take(bytes, stream); }
    void free(void* memory, std::size_t bytes, stream_t stream) override {
      give_back(memory, bytes, stream);
    }
  };

  pool_t pool_ = nullptr;
  std::shared_ptr<functions> own_;
};

}  // namespace layouts
