// The two memories that a layout can live in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <string>

#include "layouts/core/view.cuh"
#include "layouts/host/error.hpp"

struct CUstream_st;

namespace layouts {

/// cudaStream_t, without needing CUDA's headers.
using stream_t = CUstream_st*;

inline constexpr std::size_t page_bytes = 4096;  // of host memory

enum class direction : std::uint8_t { upload, download };

struct pitched_allocation {
  void* memory;
  std::size_t pitch;
};

/// Host memory, worked on by CPU threads. Streams mean nothing here.
struct host {
  static constexpr std::size_t usual_pitch = 64;  // a cache line

  static void* allocate(std::size_t bytes, std::size_t alignment) {
    void* memory = std::aligned_alloc(alignment, round_up(bytes, alignment));
    if (memory == nullptr)
      throw out_of_memory("aligned_alloc(" + std::to_string(bytes) + ") failed");
    return memory;
  }
  static pitched_allocation allocate_pitched(std::size_t line_bytes, std::size_t lines) {
    const std::size_t pitch = round_up(line_bytes, usual_pitch);
    return {allocate(pitch * lines, 256), pitch};
  }
  static void free(void* memory) noexcept { std::free(memory); }

  static void copy(void* to, const void* from, std::size_t bytes, direction /*way*/,
                   stream_t /*stream*/) {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }
  static void copy_lines(std::byte* to, std::size_t to_pitch, const std::byte* from,
                         std::size_t from_pitch, std::size_t line_bytes, std::size_t lines,
                         direction /*way*/, stream_t /*stream*/) {
    for (std::size_t line = 0; line < lines; ++line) {
      std::memcpy(to + line * to_pitch, from + line * from_pitch, line_bytes);
    }
  }
  static void wait(stream_t /*stream*/) {}
};

/// The current CUDA device's memory. It is defined only where nvcc compiles.
struct device;

template <class Space>
struct free_in {
  void operator()(void* memory) const noexcept { Space::free(memory); }
};

template <class Space>
using unique_memory = std::unique_ptr<std::byte, free_in<Space>>;

template <class Space>
unique_memory<Space> allocate_in(std::size_t bytes, std::size_t alignment = 256) {
  if (bytes == 0) return nullptr;
  return unique_memory<Space>(static_cast<std::byte*>(Space::allocate(bytes, alignment)));
}

/// Copies between ordinary host memory and `placed`, which is in Space, whichever the way.
template <class Space>
void move_bytes(direction way, void* on_host, void* placed, std::size_t bytes, stream_t stream) {
  if (way == direction::upload) return Space::copy(placed, on_host, bytes, way, stream);
  Space::copy(on_host, placed, bytes, way, stream);
}

}  // namespace layouts

#ifdef __CUDACC__
#include "layouts/memory/cuda.cuh"
#endif
