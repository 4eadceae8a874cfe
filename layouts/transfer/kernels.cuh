// The kernels with which transfers go through a layout's view. They compile under NVRTC too.
#pragma once

#include "layouts/core/operators.cuh"
#include "layouts/structure/window.cuh"

#ifdef __CUDACC__
#include "layouts/device/tile.cuh"
#endif

namespace layouts::detail {

/// Each is what cudaLaunchKernel takes. Host arrays have none.
struct layout_kernels {
  const void* link = nullptr;     // link_kernel<View, sent_windows>
  const void* place = nullptr;    // place_kernel<View>
  const void* inspect = nullptr;  // inspect_kernel<View>
};

#ifdef __CUDACC__

/// How windows cross the bus: each one's start, then its lengths, as narrow as they allow.
struct sent_windows {
  const std::byte* bytes;
  std::size_t first;
  unsigned width;
  std::uint32_t longest;

  LAYOUTS_HD std::size_t stride() const {
    return sizeof(window_start) + std::size_t{window_rows} * width;
  }

  __device__ const window_start& start(std::size_t window) const {
    return *reinterpret_cast<const window_start*>(bytes + (window - first) * stride());
  }
  __device__ std::uint32_t length(std::size_t window, std::size_t i) const {
    const void* lengths = &start(window) + 1;
    if (width == 1) return static_cast<const std::uint8_t*>(lengths)[i];
    if (width == 2) return static_cast<const std::uint16_t*>(lengths)[i];
    return width == 4 ? static_cast<const std::uint32_t*>(lengths)[i] : longest;
  }
};

/// Moves elements [first, last), counted over all rows, between `batch` and their places.
/// The batch has whole elements, or packed_members.
template <class View, class Staged = typename View::value_type>
__global__ void place_kernel(View view, tile_table tiles, bool upload, Staged* batch,
                             std::size_t first, std::size_t last) {
  __shared__ row_end ends[tile<View>::most_rows];
  tile<View> own(view, tiles);
  own.sum_lengths(ends);
  own.for_each_own([&](std::uint32_t k, const typename tile<View>::found& found) {
    const std::size_t element = own.from().element + k;
    if (element < first || element >= last) return;
    Staged& staged = batch[element - first];
    if constexpr (!std::is_same_v<Staged, typename View::value_type>) {
      staged.move(upload, found.element);
    } else if (upload) {
      *found.element = staged;
    } else {
      staged = *found.element;
    }
  });
}

/// A block for each window. It writes the rows' lengths or, without `lengths`, adds up their
/// hashes.
template <class View>
__global__ void __launch_bounds__(team_threads)
    inspect_kernel(View view, std::uint32_t* lengths, unsigned long long* hash) {
  const std::size_t first = std::size_t{blockIdx.x} * window_rows;
  const auto last = lesser<std::size_t>(first + window_rows, view.rows());
  unsigned long long sum = 0;
  for (std::size_t row = first + threadIdx.x; row < last; row += team_threads) {
    if (lengths != nullptr) {
      lengths[row] = view[row].size();
    } else {
      sum += hash_of_row(view, row);
    }
  }
  if (lengths != nullptr) return;
  sum = reduce_block<team_threads>(sum, plus{});
  if (threadIdx.x == 0) atomicAdd(hash, sum);
}

#endif

}  // namespace layouts::detail
