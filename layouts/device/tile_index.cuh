// Finding the row of any element of a tile in two reads of shared memory, with no search.
#pragma once

#include "layouts/device/tile.cuh"

namespace layouts::detail {

/// A bit marks each element that starts a row, and the row's number is kept at that element. Put it
/// in shared memory.
template <class View>
class tile_index {
  using T = typename View::value_type;

 public:
  /// All threads call it. Returns the tile's elements if they are neighbours, else null.
  __device__ T* build(const tile<View>& own) {
    for (std::uint32_t word = threadIdx.x; word < words; word += tile_threads)
      words_[word].starts = 0;
    __syncthreads();
    const auto note = [&](std::uint32_t row, std::uint32_t begin, std::uint32_t end) {
      if (begin == end) return;
      rows_[begin] = row;
      atomicOr(&words_[begin / 32].starts, 1U << begin % 32);
      for (std::uint32_t word = begin / 32 + 1; word * 32 < end; ++word)
        words_[word].earlier_start = begin;
    };
    if constexpr (flat_view<View>) {
      if (own.view().packed()) {
        own.find_packed_rows(note);
        __syncthreads();
        if constexpr (packable_view<View>) return own.packed_elements();
        return nullptr;
      }
    }
    return own.find_rows(note);
  }

  struct place {
    std::size_t row;
    std::uint32_t index;
  };

  __device__ place of(const tile<View>& own, std::uint32_t k) const {
    const word found = words_[k / 32];
    const std::uint32_t starts = found.starts << (31 - k % 32);
    const std::uint32_t begin = starts != 0 ? k - __clz(starts) : found.earlier_start;
    const std::uint32_t row = rows_[begin];
    return {std::size_t{own.from().row} + row, k - begin + (row == 0 ? own.from().skip : 0)};
  }

 private:
  static constexpr std::uint32_t capacity = tiling(sizeof(T)).capacity();
  static constexpr std::uint32_t words = divide_up(capacity, 32);

  /// For 32 elements.
  struct alignas(8) word {
    std::uint32_t starts;
    std::uint32_t earlier_start;  // of the row that runs into them, if one does
  };

  word words_[words];
  std::uint16_t rows_[capacity];
};

}  // namespace layouts::detail
