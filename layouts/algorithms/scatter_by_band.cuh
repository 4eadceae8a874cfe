// Handing millions of items to their rows on the device. A lone write to a random row would cost
// as much as streaming some twenty items, so they are first dealt into bands of neighbouring rows,
// and then within each band.
#pragma once

#include "layouts/core/appender.cuh"
#include "layouts/device/deal.cuh"
#include "layouts/memory/workspace.cuh"

namespace layouts::detail {

struct banding {
  static constexpr std::uint32_t bands = 1024;
  /// A block's items mostly come from one band or two. It deals those of so many rows.
  static constexpr std::uint32_t dealt_rows = 2048;

  std::uint32_t rows;
  unsigned shift = log2_up(divide_up(rows, bands));

  /// Items that name no row are for the one after the last.
  template <class Index>
  __device__ std::uint32_t row_named(Index number) const {
    return static_cast<std::uint32_t>(lesser(static_cast<std::size_t>(number), rows));
  }
  __device__ std::uint32_t band_of(std::uint32_t row) const {
    return lesser(row >> shift, bands - 1);
  }
};

inline constexpr std::uint32_t counted_per_block = 32 * deal_threads;

template <class Index>
__global__ void __launch_bounds__(deal_threads)
    count_bands(const Index* numbers, std::size_t count, banding cut, std::uint32_t* sizes) {
  __shared__ std::uint32_t own[banding::bands];
  for (std::uint32_t band = threadIdx.x; band < banding::bands; band += deal_threads) own[band] = 0;
  __syncthreads();
  const std::size_t first = std::size_t{blockIdx.x} * counted_per_block;
  const auto share =
      static_cast<std::uint32_t>(lesser<std::size_t>(count - first, counted_per_block));
  constexpr unsigned in_flight = 8;
  for (std::uint32_t i = threadIdx.x; i < share; i += in_flight * deal_threads) {
    Index loaded[in_flight];
#pragma unroll
    for (unsigned k = 0; k < in_flight; ++k)
      loaded[k] = numbers[first + lesser(i + k * deal_threads, share - 1)];
#pragma unroll
    for (unsigned k = 0; k < in_flight; ++k) {
      if (i + k * deal_threads < share) atomicAdd(own + cut.band_of(cut.row_named(loaded[k])), 1);
    }
  }
  __syncthreads();
  for (std::uint32_t band = threadIdx.x; band < banding::bands; band += deal_threads) {
    if (own[band] > 0) atomicAdd(sizes + band, own[band]);
  }
}

/// One block, with a thread for each band. It turns their sizes into their starts.
template <unsigned Threads>
__global__ void __launch_bounds__(Threads) start_bands(std::uint32_t* sizes) {
  __shared__ std::uint32_t warp_totals[Threads / warp_threads];
  sizes[threadIdx.x] = scan_block<Threads>(sizes[threadIdx.x], warp_totals).before;
}

template <class Index, class T>
struct into_bands {
  using dealer_type = dealer<T, banding::bands>;
  static constexpr bool only_counts = false;

  const Index* numbers;
  const T* items;
  banding cut;
  std::uint32_t* cursors;
  addressed<T>* banded;

  __device__ void start_at(std::size_t first) {
    numbers += first;
    items += first;
  }
  __device__ addressed<T> load(std::uint32_t i) const {
    return {cut.row_named(numbers[i]), items[i]};
  }
  __device__ std::uint32_t pile_of(std::uint32_t row) const { return cut.band_of(row); }
  __device__ std::uint32_t reserve(std::uint32_t band, std::uint32_t count) const {
    return atomicAdd(cursors + band, count);
  }
  __device__ void put(const addressed<T>& next, std::uint32_t place) const { banded[place] = next; }
  __device__ void put_alone(const addressed<T>& /*next*/) const {}
};

template <class Out, class T>
struct into_rows {
  using dealer_type = dealer<T, banding::dealt_rows>;
  static constexpr bool only_counts = std::is_same_v<Out, item_counter>;

  const addressed<T>* banded;
  banding cut;
  Out out;
  std::uint32_t first_row = 0;

  __device__ void start_at(std::size_t first) {
    banded += first;
    first_row = cut.band_of(banded->row) << cut.shift;
  }
  __device__ addressed<T> load(std::uint32_t i) const { return banded[i]; }
  __device__ std::uint32_t pile_of(std::uint32_t row) const { return row - first_row; }
  __device__ std::uint32_t reserve(std::uint32_t pile, std::uint32_t count) const {
    return atomicAdd(out.sizes + first_row + pile, count);
  }
  __device__ void put(const addressed<T>& next, std::uint32_t place) const {
    put_in_place(out, next.row, place, next.item);
  }
  __device__ void put_alone(const addressed<T>& next) const {
    const std::uint32_t place = atomicAdd(out.sizes + next.row, 1);
    if constexpr (!only_counts) put(next, place);
  }
};

template <class Route>
__global__ void __launch_bounds__(deal_threads) deal_items(Route route, std::size_t count) {
  using dealer_type = typename Route::dealer_type;
  const std::size_t first = std::size_t{blockIdx.x} * dealer_type::capacity;
  route.start_at(first);
  dynamic_shared<dealer_type>()->deal(lesser<std::size_t>(count - first, dealer_type::capacity),
                                      route);
}

/// A copy of the items in the order of their bands.
template <class T>
class banded_items {
 public:
  /// Larger items fill whole sectors by themselves.
  static constexpr bool suits_type = sizeof(T) <= 16;
  static bool pays_for(std::size_t count) {
    return count >= 1 << 17 && count <= UINT32_MAX &&
           sizeof(dealer<T, banding::dealt_rows>) <= most_shared_bytes();
  }

  template <class Index>
  banded_items(const Index* numbers, const T* items, std::size_t count, std::size_t rows,
               stream_t stream)
      : cut_{static_cast<std::uint32_t>(rows)},
        count_(count),
        stream_(stream),
        memory_(workspace(cursor_bytes + count * sizeof(addressed<T>), stream)) {
    auto* cursors = reinterpret_cast<std::uint32_t*>(memory_.get());
    fill_bytes(cursors, 0, cursor_bytes, stream);
    launch_kernel("count_bands", count_bands<Index>, divide_up(count, counted_per_block),
                  deal_threads, stream, numbers, count, cut_, cursors);
    launch_kernel("start_bands", start_bands<banding::bands>, 1, banding::bands, stream, cursors);
    deal(into_bands<Index, T>{numbers, items, cut_, cursors, banded()});
  }

  template <class Out>
  void push_to(const Out& out) const {
    deal(into_rows<Out, T>{banded(), cut_, out});
  }

 private:
  static constexpr std::size_t cursor_bytes = banding::bands * sizeof(std::uint32_t);

  addressed<T>* banded() const {
    return reinterpret_cast<addressed<T>*>(memory_.get() + cursor_bytes);
  }

  template <class Route>
  void deal(const Route& route) const {
    using dealer_type = typename Route::dealer_type;
    launch_sharing("deal_items", deal_items<Route>, divide_up(count_, dealer_type::capacity),
                   deal_threads, sizeof(dealer_type), stream_, route, count_);
  }

  banding cut_;
  std::size_t count_;
  stream_t stream_;
  unique_memory<device> memory_;
};

}  // namespace layouts::detail
