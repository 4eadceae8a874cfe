// A warp's way between a slice of interleaved rows and the same rows with contiguous elements. Both
// sides are coalesced, by a transpose in shared memory.
#pragma once

#include "layouts/device/bulk_copy.cuh"

namespace layouts::detail {

/// Put one in shared memory for each warp.
template <class T>
class slice_transpose {
 public:
  /// Larger elements fill their accesses anyway.
  static constexpr bool pays = sizeof(T) <= packet_bytes;

  /// Each lane brings its own row of both sides. The warp is `part` of the `parts` for this slice.
  template <class From, class To>
  __device__ void move(const From& from, const To& to, unsigned part, unsigned parts) {
    const unsigned lane = threadIdx.x % warp_threads;
    if constexpr (contiguous<From>) {
      rows_[lane] = {const_cast<T*>(from.elements), from.length};
    } else {
      rows_[lane] = to;
    }
    const std::uint32_t longest = warp_max(from.length);
    const auto bits = lesser<unsigned>(32 - __clz(greater(longest, 1) - 1), most_bits);
#pragma unroll 1
    for (std::uint32_t first = part << bits; first < longest; first += parts << bits) {
      __syncwarp();
      for_each_cell(from, first, bits,
                    [](T* cell, const T* element) { start_element_copy(cell, element); });
      finish_copies();
      __syncwarp();
      for_each_cell(to, first, bits, [](const T* cell, T* element) { *element = *cell; });
    }
  }

 private:
  // Up to 32 columns, and up to 128 bytes, of each row at a time. The odd width spreads a column
  // over the banks.
  static constexpr unsigned most_bits = log2_up(lesser<std::size_t>(128 / sizeof(T), 32) / 2 + 1);
  static constexpr unsigned width = (1U << most_bits) + 1;

  /// Calls visit(cell, element) for this lane's share of 2^bits columns.
  template <class Row, class Visit>
  __device__ void for_each_cell(const Row& own, std::uint32_t first, unsigned bits,
                                const Visit& visit) {
    const unsigned lane = threadIdx.x % warp_threads;
    if constexpr (contiguous<Row>) {
      const unsigned column = lane & ((1U << bits) - 1);
#pragma unroll 4
      for (unsigned row = lane >> bits; row < warp_threads; row += warp_threads >> bits) {
        const contiguous_row<T> other = rows_[row];
        if (first + column < other.length)
          visit(&cells_[row * width + column], other.elements + first + column);
      }
    } else {
      const std::uint32_t columns = lesser(own.length - lesser(first, own.length), 1U << bits);
      auto* element = own.first + first * own.stride;
#pragma unroll
      for (unsigned column = 0; column < width - 1; ++column, element += own.stride) {
        if (column % 4 == 0 && column >> bits > 0) break;
        if (column < columns) visit(&cells_[lane * width + column], element);
      }
    }
  }

  alignas(packet_bytes) contiguous_row<T> rows_[warp_threads];
  uninitialized<T, std::size_t{warp_threads} * width> cells_;
};

}  // namespace layouts::detail
