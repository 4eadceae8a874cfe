// A block's counting sort of items that are bound for many places. Items for one place then lie
// side by side, so they share one atomic, and their writes coalesce.
#pragma once

#include "layouts/device/warp.cuh"

namespace layouts::detail {

inline constexpr unsigned deal_threads = 1024;

template <class T>
struct alignas(sizeof(T) == 4 ? 8 : greater(alignof(T), 4)) addressed {
  std::uint32_t row;
  T item;
};

/// Put it in shared memory.
template <class T, std::uint32_t Piles>
struct dealer {
  /// The more items a block has, the longer its piles. So many fit any GPU with 99 KiB for a block.
  static constexpr auto per_thread = static_cast<std::uint32_t>(80 / sizeof(addressed<T>));
  static constexpr std::uint32_t capacity = per_thread * deal_threads;

  /// All threads call it, for `count` items. `route` gives:
  ///
  ///   load(i)                   the i-th item
  ///   pile_of(row)              its pile; one of Piles or more goes to put_alone(item)
  ///   reserve(pile, count)      the first of so many places
  ///   put(item, place)          unless it only counts
  template <class Route>
  __device__ void deal(std::uint32_t count, const Route& route) {
    uninitialized<addressed<T>, per_thread> own;
#pragma unroll
    for (std::uint32_t k = 0; k < per_thread; ++k)
      own[k] = route.load(lesser(threadIdx.x + k * deal_threads, count - 1));
    for (std::uint32_t pile = threadIdx.x; pile < Piles; pile += deal_threads) piles_[pile] = 0;
    __syncthreads();

    constexpr std::uint32_t no_rank = ~0U;
    std::uint32_t ranks[per_thread];
#pragma unroll
    for (std::uint32_t k = 0; k < per_thread; ++k) {
      ranks[k] = no_rank;
      if (threadIdx.x + k * deal_threads >= count) continue;
      if (const std::uint32_t pile = route.pile_of(own[k].row); pile < Piles) {
        ranks[k] = atomicAdd(piles_ + pile, 1);
      } else {
        route.put_alone(own[k]);
      }
    }
    __syncthreads();
    const std::uint32_t dealt = reserve(route);
    if constexpr (!Route::only_counts) {
      __syncthreads();
#pragma unroll
      for (std::uint32_t k = 0; k < per_thread; ++k) {
        if (ranks[k] != no_rank) sorted_[starts_[route.pile_of(own[k].row)] + ranks[k]] = own[k];
      }
      __syncthreads();
#pragma unroll 2
      for (std::uint32_t i = threadIdx.x; i < dealt; i += deal_threads) {
        const addressed<T> next = sorted_[i];
        route.put(next, i + piles_[route.pile_of(next.row)]);
      }
    }
  }

 private:
  /// Turns each pile's size into the step from its place in sorted_ to the one that it reserves.
  /// Returns the sum of the sizes.
  template <class Route>
  __device__ std::uint32_t reserve(const Route& route) {
    constexpr std::uint32_t each = Piles / deal_threads;
    std::uint32_t sizes[each];
    std::uint32_t places[each];
    std::uint32_t sum = 0;
#pragma unroll
    for (std::uint32_t k = 0; k < each; ++k) {
      sizes[k] = piles_[threadIdx.x * each + k];
      places[k] = sizes[k] > 0 ? route.reserve(threadIdx.x * each + k, sizes[k]) : 0;
      sum += sizes[k];
    }
    auto [start, total] = scan_block<deal_threads>(sum, warp_totals_);
#pragma unroll
    for (std::uint32_t k = 0; k < each; ++k) {
      starts_[threadIdx.x * each + k] = start;
      piles_[threadIdx.x * each + k] = places[k] - start;
      start += sizes[k];
    }
    return total;
  }

  uninitialized<addressed<T>, capacity> sorted_;
  std::uint32_t piles_[Piles];
  std::uint16_t starts_[Piles];
  std::uint32_t warp_totals_[deal_threads / warp_threads];
};

}  // namespace layouts::detail
