// One block's share under the `balanced` schedule, and how its threads find their elements.
#pragma once

#include "layouts/core/plan.cuh"
#include "layouts/core/view.cuh"
#include "layouts/device/warp.cuh"

namespace layouts::detail {

inline constexpr unsigned tile_threads = 256;

/// Where a row ends within its tile.
using row_end = std::uint16_t;
static_assert(tiling(1).capacity() <= UINT16_MAX);

template <class View, unsigned Threads = tile_threads>
class tile {
 public:
  using T = typename View::value_type;
  /// A plain pointer, unless the elements are proxies.
  using pointer = decltype(&some<row_of<View>>()[0]);
  static constexpr std::uint32_t most_rows =
      tiling(sizeof(T)).capacity() / tiling(sizeof(T)).row_weight;

  /// The block's own.
  __device__ tile(const View& view, const tile_table& tiles)
      : tile(view, tiles, tiles.starts[blockIdx.x], tiles.starts[blockIdx.x + 1]) {}

  __device__ tile(const View& view, const tile_table& tiles, position from, position to)
      : view_(view),
        from_(from),
        to_(to),
        origin_(tiles.origin),
        equal_length_(tiles.equal_length) {}

  __device__ const View& view() const { return view_; }
  __device__ const position& from() const { return from_; }
  __device__ const position& to() const { return to_; }
  /// With those that it has only a part of.
  __device__ std::uint32_t rows() const { return to_.row - from_.row + (to_.skip > 0 ? 1 : 0); }
  __device__ std::uint32_t elements() const {
    return static_cast<std::uint32_t>(to_.element - from_.element);
  }

  /// Whether its one row began before it and goes on after it.
  __device__ bool is_inside_row() const { return from_.skip > 0 && to_.row == from_.row; }
  /// Whether its last row begins in it and goes on after it.
  __device__ bool starts_split_row() const { return to_.skip > 0 && !is_inside_row(); }
  /// Where its first row began, if that was in another tile.
  __device__ std::size_t first_tile() const { return tiling(sizeof(T)).first_tile_of(from_); }

  /// For a packed view.
  __device__ auto packed_elements() const { return view_.values + (origin_ + from_.element); }
  __device__ std::size_t first_slot() const { return origin_ + from_.element; }

  // All threads call one of the next three, to write where each row ends to shared memory.

  /// For a packed view, from row `skipped` on. A barrier must follow.
  __device__ void read_offsets(row_end* ends, std::uint32_t skipped = 0) {
    ends_ = ends;
    constexpr unsigned in_flight = 8;
    const auto first = static_cast<std::uint32_t>(origin_ + from_.element);
    const std::uint32_t whole_rows = to_.row - from_.row;
#pragma unroll 1
    for (std::uint32_t base = skipped + threadIdx.x; base < whole_rows;
         base += in_flight * Threads) {
      // Offsets in one tile are close together, so their low halves are enough.
      std::uint32_t offsets[in_flight];
#pragma unroll
      for (unsigned i = 0; i < in_flight; ++i) {
        const std::uint32_t row = base + i * Threads;
        if (row < whole_rows) offsets[i] = view_.offset(std::size_t{from_.row} + 1 + row);
      }
#pragma unroll
      for (unsigned i = 0; i < in_flight; ++i) {
        const std::uint32_t row = base + i * Threads;
        if (row < whole_rows) ends_[row] = offsets[i] - first;
      }
    }
    if (threadIdx.x == 0 && to_.skip > 0) ends_[whole_rows] = elements();
  }

  /// The same, but it calls meanwhile() while the first offsets are on their way.
  template <class Meanwhile>
  __device__ void read_offsets_during(row_end* ends, const Meanwhile& meanwhile) {
    constexpr unsigned early = 2;
    const std::uint32_t whole_rows = to_.row - from_.row;
    std::uint32_t offsets[early];
#pragma unroll
    for (unsigned i = 0; i < early; ++i) {
      offsets[i] =
          view_.offset(std::size_t{from_.row} + lesser(threadIdx.x + i * Threads + 1, whole_rows));
    }
    meanwhile();
#pragma unroll
    for (unsigned i = 0; i < early; ++i) {
      const std::uint32_t row = threadIdx.x + i * Threads;
      if (row < whole_rows) ends[row] = offsets[i] - first_slot();
    }
    read_offsets(ends, early * Threads);
  }

  /// For any view. Returns the tile's elements if they turn out to be neighbours, else null.
  __device__ T* sum_lengths(row_end* ends) {
    ends_ = ends;
    return find_rows(
        [&](std::uint32_t row, std::uint32_t /*begin*/, std::uint32_t end) { ends[row] = end; });
  }

  /// The same, but it calls note(row, begin, end) for each row. It ends with a barrier.
  template <class Note>
  __device__ T* find_rows(const Note& note) const {
    __shared__ std::uint32_t warp_totals[Threads / warp_threads];
    __shared__ T* first_element;
    bool neighbours = contiguous<row_of<View>> && elements() > 0;
    std::uint32_t before = 0;
    contiguous_row<T> next = part_of(threadIdx.x);
    for (std::uint32_t base = 0; base < rows(); base += Threads) {
      const std::uint32_t row = base + threadIdx.x;
      const contiguous_row<T> part = next;
      next = part_of(row + Threads);
      const auto sums = scan_block<Threads>(part.length, warp_totals);
      const std::uint32_t begin = before + sums.before;
      before += sums.total;
      if (row < rows()) note(row, begin, begin + part.length);
      if (begin == 0 && part.length > 0) first_element = part.elements;
      __syncthreads();
      if (part.length > 0 && part.elements != first_element + begin) neighbours = false;
    }
    return __syncthreads_and(neighbours ? 1 : 0) != 0 ? first_element : nullptr;
  }

  /// The same for a packed view, with some empty rows past the last. A barrier must follow.
  template <class Note>
  __device__ void find_packed_rows(const Note& note) const {
    constexpr unsigned in_flight = 4;
    // Offsets in one tile are close together, so their low halves are enough.
    const auto start_of = [&](std::uint32_t row) -> std::uint32_t {
      if (row == 0 || row >= rows()) return row == 0 ? 0 : elements();
      if (equal_length_ != 0) return row * equal_length_ - from_.skip;
      return view_.offset(std::size_t{from_.row} + row) - (origin_ + from_.element);
    };
#pragma unroll 1
    for (std::uint32_t base = threadIdx.x; base < rows(); base += in_flight * Threads) {
      std::uint32_t begins[in_flight];
      std::uint32_t ends[in_flight];
#pragma unroll
      for (unsigned i = 0; i < in_flight; ++i) {
        begins[i] = start_of(base + i * Threads);
        ends[i] = start_of(base + i * Threads + 1);
      }
#pragma unroll
      for (unsigned i = 0; i < in_flight; ++i) note(base + i * Threads, begins[i], ends[i]);
    }
  }

  __device__ std::uint32_t begin_of(std::uint32_t row) const {
    return row == 0 ? 0 : ends_[row - 1];
  }
  __device__ std::uint32_t end_of(std::uint32_t row) const { return ends_[row]; }

  __device__ const row_end* ends() const { return ends_; }

  /// Which of the tile's rows has its k-th element.
  __device__ std::uint32_t row_with(std::uint32_t k) const {
    std::uint32_t row = 0;
#pragma unroll 1
    for (std::uint32_t step = 1U << (31 - __clz(rows())); step > 0; step /= 2) {
      if (ends_[lesser(row + step, rows()) - 1] <= k) row += step;
    }
    return row;
  }

  struct found {
    pointer element;
    std::size_t row;
    std::uint32_t index;
  };

  /// The tile's k-th element. A thread must ask in rising order.
  __device__ found find(std::uint32_t k) {
    if (k >= row_end_) {
      seek(k);
      row_[0] = view_[std::size_t{from_.row} + cursor_];
    }
    const std::uint32_t index = k + index_shift_;
    return {&row_[0][index], std::size_t{from_.row} + cursor_, index};
  }

  /// Lets a thread start again from the first element.
  __device__ void rewind() { cursor_ = row_end_ = 0; }

  struct place {
    std::size_t row;
    std::uint32_t index;
    std::uint32_t left;  // of the row's elements in the tile, with this one
  };

  /// The same without the element's address. A thread uses one of the two.
  __device__ place locate(std::uint32_t k) {
    if (k >= row_end_) seek(k);
    return {std::size_t{from_.row} + cursor_, k + index_shift_, row_end_ - k};
  }

  /// A thread's elements are `first`, then every 32nd below `last`: each warp has a stretch of its
  /// own, which keeps both its accesses and its searches close together.
  struct share {
    std::uint32_t first;
    std::uint32_t last;
  };

  __device__ share own_share() const {
    const std::uint32_t each = divide_up(elements(), Threads) * warp_threads;
    const std::uint32_t begin = threadIdx.x / warp_threads * each;
    return {begin + threadIdx.x % warp_threads, lesser(begin + each, elements())};
  }

  /// Calls visit(k, found) for this thread's elements.
  template <class Visit>
  __device__ void for_each_own(const Visit& visit) {
    const share own = own_share();
#pragma unroll 1
    for (std::uint32_t k = own.first; k < own.last; k += warp_threads) visit(k, find(k));
  }

  /// Calls visit(k, found, value) for the same. Each load is under way while the next element is
  /// looked for.
  template <class Visit>
  __device__ void for_each_loaded(const Visit& visit) {
    constexpr auto in_flight = lesser<unsigned>(divide_up<unsigned>(128, sizeof(T)), 4);
    const share own = own_share();
#pragma unroll 1
    for (std::uint32_t k = own.first; k < own.last; k += in_flight * warp_threads) {
      uninitialized<found, in_flight> places;
      uninitialized<std::remove_const_t<T>, in_flight> values;
#pragma unroll
      for (unsigned u = 0; u < in_flight; ++u) {
        if (k + u * warp_threads >= own.last) break;
        places[u] = find(k + u * warp_threads);
        values[u] = *places[u].element;
      }
#pragma unroll
      for (unsigned u = 0; u < in_flight; ++u) {
        if (k + u * warp_threads < own.last) visit(k + u * warp_threads, places[u], values[u]);
      }
    }
  }

 private:
  /// Gallops: mostly it is the next row, but a run of empty rows can be long.
  __device__ void seek(std::uint32_t k) {
    const auto ends_before = [&](std::uint32_t step) {
      return cursor_ + step < rows() && ends_[cursor_ + step - 1] <= k;
    };
    std::uint32_t step = 1;
    for (; ends_before(step); step *= 2) cursor_ += step;
    for (step /= 2; step > 0; step /= 2) {
      if (ends_before(step)) cursor_ += step;
    }
    row_end_ = ends_[cursor_];
    index_shift_ = cursor_ == 0 ? from_.skip : -std::uint32_t{ends_[cursor_ - 1]};
  }

  /// The part of a row that is in the tile; `elements` is known only for contiguous rows.
  __device__ contiguous_row<T> part_of(std::uint32_t row) const {
    if (row >= rows()) return {nullptr, 0};
    const auto whole = view_[std::size_t{from_.row} + row];
    const std::uint32_t begin = row == 0 ? from_.skip : 0;
    const std::uint32_t end = from_.row + row == to_.row ? to_.skip : whole.size();
    if constexpr (contiguous<row_of<View>>) return {whole.elements + begin, end - begin};
    return {nullptr, end - begin};
  }

  const View& view_;
  position from_;
  position to_;
  std::size_t origin_;
  std::uint32_t equal_length_;
  row_end* ends_ = nullptr;
  // The row that find() is in.
  std::uint32_t cursor_ = 0;
  std::uint32_t row_end_ = 0;
  std::uint32_t index_shift_ = 0;
  uninitialized<row_of<View>> row_;
};

}  // namespace layouts::detail
