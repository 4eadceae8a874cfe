// A segmented scan of a tile in shared memory. Each thread takes a strip of neighbouring elements,
// wherever rows start in it, so all rows cost the same.
//
//   elements   a b c|d  e f g h  i|j|k l     | starts a row
//   strips     0        1        2
//
// Strip 2 needs d op e op f op g op h. That comes from the tails of the strips before it, back to
// strip 0, in which the row starts.
#pragma once

#include "layouts/core/operators.cuh"
#include "layouts/device/tile_store.cuh"

namespace layouts::detail {

/// `total` after one more term of a row, which may start with it.
template <class Acc, class Init, class Op>
__device__ Acc advance(Acc total, Acc term, bool starts_row, [[maybe_unused]] const Init& init,
                       const Op& op) {
  if constexpr (std::is_same_v<Init, no_init>) {
    if (!starts_row) term = op(total, term);
    return term;
  } else {
    if (starts_row) total = init;
    return op(total, term);
  }
}

/// One thread's elements. The masks have a bit for each. The places in a tile's first and last
/// strip that are not used hold copies of an element, so that the loops need no branches.
template <class T>
struct strip {
  /// The elements in one access, and the most that a staged tile starts into its buffer.
  static constexpr unsigned run =
      vectorisable<T> ? lesser<unsigned>(packet_bytes / sizeof(T), 4) : 1;
  static constexpr unsigned most_shift = vectorisable<T> ? packet_bytes / sizeof(T) - 1 : 0;
  static constexpr unsigned capacity = tiling(sizeof(T)).capacity() + most_shift;
  /// An odd number of runs, which spreads a warp's strips over the banks.
  static constexpr unsigned length =
      vectorisable<T> ? 5 * run : lesser(divide_up(capacity, tile_threads) | 1, 19);
  static constexpr unsigned threads = round_up(divide_up(capacity, length), warp_threads);

  T* values;
  std::uint32_t used;
  std::uint32_t starts;  // with one more bit, for the element after the strip

  /// The bit of the first element, if its row began before the strip.
  __device__ std::uint32_t entry() const { return used & -used & ~starts; }
  __device__ std::uint32_t ends() const { return starts >> 1 & used; }

  /// The bits of the elements that lie before the tile's `index`-th place.
  __device__ static std::uint32_t below(std::uint32_t index) {
    return bits_below(lesser(index - lesser(index, threadIdx.x * length), length));
  }

  /// Calls visit(x, i) for each place in turn, if any is used. With Writes, it may change x.
  template <bool Writes, class Visit>
  __device__ void for_each(const Visit& visit) const {
    if (used == 0) return;
#pragma unroll
    for (unsigned first = 0; first < length; first += run) {
      auto loaded = load_aligned<run>(values + first);
#pragma unroll
      for (unsigned i = 0; i < run; ++i) visit(loaded[i], first + i);
      if constexpr (Writes) store(first, loaded);
    }
  }

  /// Calls note(total, i) with the reduction of each element's row so far, as far as the strip has
  /// it.
  template <class Acc, class Init, class Op, class Transform, class Note>
  __device__ void fold(const Init& init, const Op& op, const Transform& transform,
                       const Note& note) const {
    uninitialized<Acc> total;
    for_each</*Writes=*/false>([&](const T& x, unsigned i) {
      const auto term = static_cast<Acc>(transform(x));
      if (i == 0) total[0] = term;
      total[0] = advance(total[0], term, has(starts, i), init, op);
      if (i <= most_shift && has(entry(), i)) total[0] = term;
      note(total[0], i);
    });
  }

  __device__ static bool has(std::uint32_t mask, unsigned i) { return (mask >> i & 1) != 0; }

 private:
  __device__ void store(unsigned first, const uninitialized<T, run>& changed) const {
    using words = uninitialized<T, run, vectorisable<T> ? run * sizeof(T) : alignof(T)>;
    *reinterpret_cast<words*>(values + first) = same_bytes<words>(changed);
  }
};

/// Put it in shared memory. All threads make each call that is not const. It has room for Totals.
template <class T, class Acc, unsigned Totals = 1>
class strip_scan {
  using strip_type = strip<T>;

 public:
  static constexpr unsigned threads = strip_type::threads;

  /// Stages the tile, and gives each thread its strip.
  template <class View>
  __device__ strip<T> load(tile<View, threads>& own, bool in_bulk, staged_tile<T>& staged) {
    for (unsigned i = threadIdx.x; i < mark_bytes / packet_bytes; i += threads)
      reinterpret_cast<uint4*>(marks_)[i] = {};
    staged = stage(own, in_bulk, buffer_.bytes, buffer_.ends(own.rows()));
    // A byte for each mark needs no atomics. The tile's end counts as a start.
#pragma unroll 4
    for (std::uint32_t row = threadIdx.x; row < own.rows(); row += threads) {
      const std::uint32_t end = own.end_of(row);
      if (end != own.begin_of(row)) marks_[staged.begin + end] = 1;
    }
    if (threadIdx.x == 0 && own.from().skip == 0) marks_[staged.begin] = 1;
    const std::uint32_t unused =
        threadIdx.x < staged.begin ? threadIdx.x : staged.end + (threadIdx.x - staged.begin);
    if (unused < round_up(staged.end, strip_type::length))
      staged.values[unused] = staged.values[staged.begin];
    __syncthreads();
    return {staged.values + threadIdx.x * strip_type::length,
            strip_type::below(staged.end) & ~strip_type::below(staged.begin), read_marks()};
  }

  /// Writes the first `count` elements to the same tile of any view.
  template <class View>
  __device__ void store(const View& view, const tile_table& tiles, const staged_tile<T>& staged,
                        std::uint32_t count) {
    __syncthreads();
    tile<View, threads> own(view, tiles);
    unstage(own, staged.values + staged.begin, count, buffer_.ends(own.rows()));
  }

  /// What this tile has of a row before some strip.
  struct prefix {
    uninitialized<Acc> total;
    bool any = false;
    bool from_start = false;  // or else the row began in an earlier tile
  };

  /// Gives each strip that has an entry() what comes before it. `end` is the staged tile's.
  template <class Op>
  __device__ prefix scan(const strip<T>& own, Acc tail, std::uint32_t end, const Op& op) {
    const unsigned lane = threadIdx.x % warp_threads;
    const std::uint32_t starters = __ballot_sync(whole_warp, (own.starts & own.used) != 0);
    const unsigned reach = __clz(static_cast<int>((starters | 1) << (warp_threads - 1 - lane)));
#pragma unroll
    for (unsigned distance = 1; distance < warp_threads; distance *= 2) {
      const Acc earlier = shuffle_up(tail, distance);
      if (own.used != 0 && distance <= reach) tail = op(earlier, tail);
    }
    if (own.used != 0 &&
        (lane == warp_threads - 1 || threadIdx.x == (end - 1) / strip_type::length)) {
      warp_tails_[threadIdx.x / warp_threads] = tail;
      warp_starts_[threadIdx.x / warp_threads] = starters != 0;
    }
    prefix before;
    before.total[0] = shuffle_up(tail, 1);
    before.any = lane > 0;
    before.from_start = (starters & bits_below(lane)) != 0;
    __syncthreads();
    if (own.entry() != 0) add_warps_before(threadIdx.x / warp_threads, before, op);
    return before;
  }

  /// After scan(): what the tile has of its last row.
  template <class Op>
  __device__ Acc last_piece(std::uint32_t end, const Op& op) const {
    prefix piece;
    add_warps_before(divide_up(end, strip_type::length * warp_threads), piece, op);
    return piece.total[0];
  }

  /// Free for any use from the first barrier after load() on.
  __device__ Acc* totals() { return totals_; }

 private:
  static constexpr unsigned mark_bytes = round_up(threads * strip_type::length + 1, packet_bytes);

  __device__ std::uint32_t read_marks() const {
    const std::uint8_t* own = marks_ + threadIdx.x * strip_type::length;
    constexpr unsigned in_words = strip_type::length % 4 == 0 ? strip_type::length : 0;
    std::uint32_t bits = 0;
    if constexpr (in_words > 0) {
#pragma unroll
      for (unsigned i = 0; i < in_words; i += 4) {
        const std::uint32_t word = *reinterpret_cast<const std::uint32_t*>(own + i);
        bits |= word * 0x10204080 >> 28 << i;  // gathers the four bytes' lowest bits
      }
    }
#pragma unroll
    for (unsigned i = in_words; i <= strip_type::length; ++i) bits |= std::uint32_t{own[i]} << i;
    return bits;
  }

  template <class Op>
  __device__ void add_warps_before(unsigned warp, prefix& sum, const Op& op) const {
#pragma unroll 1
    for (; warp > 0 && !sum.from_start; --warp) {
      const Acc& tail = warp_tails_[warp - 1];
      sum.total[0] = sum.any ? static_cast<Acc>(op(tail, sum.total[0])) : tail;
      sum.any = true;
      sum.from_start = warp_starts_[warp - 1];
    }
  }

  tile_buffer<T, strip_type::length> buffer_;
  union {
    alignas(packet_bytes) std::uint8_t marks_[mark_bytes];
    Acc totals_[Totals];
  };
  uninitialized<Acc, threads / warp_threads> warp_tails_;
  bool warp_starts_[threads / warp_threads];
};

}  // namespace layouts::detail
