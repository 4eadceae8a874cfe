// The two memories that a layout can live in.
#pragma once

#include <cstdlib>
#include <memory>
#include <string>

#include "layouts/core/plan.cuh"
#include "layouts/host/error.hpp"
#include "layouts/memory/allocator.hpp"
#include "layouts/memory/gpu_properties.hpp"

namespace layouts {

inline constexpr std::size_t page_bytes = 4096;  // of host memory

enum class direction : std::uint8_t { upload, download };

template <class Space>
using unique_memory = std::unique_ptr<std::byte, typename Space::deleter>;

/// Host memory, worked on by CPU threads. Streams, allocators and devices mean nothing here.
struct host {
  static constexpr std::size_t usual_pitch = 64;  // a cache line

  struct deleter {
    void operator()(std::byte* memory) const noexcept { std::free(memory); }
  };
  struct guard {
    explicit guard(int /*device*/) {}
  };

  static unique_memory<host> allocate(std::size_t bytes, std::size_t alignment,
                                      const allocator& /*from*/ = {}, stream_t /*stream*/ = {}) {
    void* memory = std::aligned_alloc(alignment, round_up(bytes, alignment));
    if (memory == nullptr)
      throw out_of_memory("aligned_alloc(" + std::to_string(bytes) + ") failed");
    return unique_memory<host>(static_cast<std::byte*>(memory));
  }
  static unique_memory<host> allocate_pitched(std::size_t line_bytes, std::size_t lines,
                                              std::size_t& pitch, const allocator& /*from*/,
                                              stream_t /*stream*/) {
    pitch = round_up(line_bytes, usual_pitch);
    return allocate(pitch * lines, 256);
  }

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
  template <class T>
  static T read(const T* value, stream_t /*stream*/) {
    return *value;
  }
  static void refuse_capture(stream_t /*stream*/, const char* /*what*/) {}
  static int current() { return 0; }
  static detail::gpu_properties properties(int /*device*/) { return {}; }
};

template <class Space>
unique_memory<Space> allocate_in(std::size_t bytes, std::size_t alignment = 256) {
  if (bytes == 0) return nullptr;
  return Space::allocate(bytes, alignment);
}

/// Copies between ordinary host memory and `placed`, which is in Space, whichever the way.
template <class Space>
void move_bytes(direction way, void* on_host, void* placed, std::size_t bytes, stream_t stream) {
  if (way == direction::upload) return Space::copy(placed, on_host, bytes, way, stream);
  Space::copy(on_host, placed, bytes, way, stream);
}

}  // namespace layouts

// `device` is defined only where nvcc compiles.
#ifdef __CUDACC__
#include "layouts/memory/device.cuh"
#endif
