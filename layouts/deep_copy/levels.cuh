// A level's buffers on the device, where no two share memory, and the kernels over their pointers.
#pragma once

#include <numeric>

#include "layouts/array/array.cuh"

namespace layouts::detail {

/// In elements. A gap is whole packets, and so keeps any alignment that the sizes have.
constexpr std::size_t gap_between(std::size_t element_bytes) {
  return packet_bytes / std::gcd(packet_bytes, element_bytes);
}

/// Buffers in order, with a gap after each, so that a pointer to one's end is not the next one's
/// start.
template <class T>
struct gapped_view {
  using value_type = T;
  static constexpr const char* name = "gapped";
  static constexpr std::size_t gap = gap_between(sizeof(T));

  T* values;
  std::size_t* starts;  // rows() + 1 of them
  std::size_t count;

  LAYOUTS_HD std::size_t rows() const { return count; }
  LAYOUTS_HD contiguous_row<T> operator[](std::size_t row) const {
    return {values + starts[row] + row * gap,
            static_cast<std::uint32_t>(starts[row + 1] - starts[row])};
  }

  static gapped_view allocate(const extent& shape, arena& memory) {
    return {memory.values<T>(shape.elements + shape.rows * gap),
            memory.table<std::size_t>(shape.rows + 1), shape.rows};
  }

  LAYOUTS_HD void link(const row_place& row, const table_writer& tables) const {
    if (row.index == 0) tables.store(starts, 0);
    tables.store(starts + row.index + 1, row.start + row.length);
  }
};

/// A gapped_view of any type. One with no count is a single buffer.
struct gapped_bytes {
  std::byte* values = nullptr;
  const std::size_t* starts = nullptr;
  std::size_t count = 0;
  std::size_t element_bytes = 0;
  std::size_t gap = 0;

  LAYOUTS_HD std::byte* address(std::size_t buffer, std::size_t element) const {
    return values + (element + buffer * gap) * element_bytes;
  }
  /// Null for an empty buffer.
  __device__ std::byte* pointer_to(std::size_t buffer) const {
    return starts[buffer] == starts[buffer + 1] ? nullptr : address(buffer, starts[buffer]);
  }
  /// The buffer that has the n-th of all elements.
  __device__ std::size_t buffer_with(std::size_t element) const {
    std::size_t buffer = 0;
    for (std::size_t after = count; after - buffer > 1;) {
      const std::size_t middle = (buffer + after) / 2;
      (starts[middle] <= element ? buffer : after) = middle;
    }
    return buffer;
  }
};

/// A level's buffers. The pointer to the i-th lies `offset` bytes into the i-th of the holders.
struct device_level {
  gapped_bytes buffers;
  std::size_t bytes;  // in all of them
  gapped_bytes holders;
  std::size_t offset;

  __device__ std::byte*& pointer(std::size_t i) const {
    return *reinterpret_cast<std::byte**>(holders.address(holders.buffer_with(i), i) + offset);
  }
};

struct list_level {
  gapped_bytes buffers;
  std::byte** pointers;
  std::size_t* sizes;

  __device__ void operator()(std::size_t i) const {
    pointers[i] = buffers.pointer_to(i);
    sizes[i] = buffers.starts[i + 1] - buffers.starts[i];
  }
};

struct point_at_buffers {
  device_level level;
  __device__ void operator()(std::size_t i) const {
    level.pointer(i) = level.buffers.pointer_to(i);
  }
};

struct find_moved {
  device_level level;
  unsigned* found;

  __device__ void operator()(std::size_t i) const {
    if (level.pointer(i) != level.buffers.pointer_to(i)) *found = 1;
  }
};

}  // namespace layouts::detail
