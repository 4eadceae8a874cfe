// What the threads that share a row can do together.
#pragma once

#include "layouts/core/indices.cuh"
#include "layouts/core/operators.cuh"
#include "layouts/core/rows.cuh"
#include "layouts/device/groups.cuh"

namespace layouts {

namespace detail {

/// How many elements a thread of a group loads before it uses the first: about 32 bytes.
template <class T>
inline constexpr unsigned group_in_flight =
    lesser<unsigned>(greater<unsigned>(32 / sizeof(T), 1), 8);

}  // namespace detail

/// Neighbouring threads: a power of two of them up to a warp, or a block of 256. All of them make
/// each call but size(), rank() and indices(), and all get the result. Operators need only be
/// associative, and are applied in a fixed order.
class group {
 public:
  __device__ explicit group(unsigned threads)
      : size_(threads),
        rank_(threadIdx.x & (threads - 1)),
        lanes_(threads >= warp ? detail::whole_warp
                               : detail::bits_below(threads) << (threadIdx.x % warp - rank_)) {}

  __device__ unsigned size() const { return size_; }
  __device__ unsigned rank() const { return rank_; }

  /// This thread's share of the indices below `count`. Neighbours get neighbouring ones.
  __device__ index_range indices(std::uint32_t count) const { return {rank_, size_, count}; }

  /// Afterwards each thread sees what the others wrote before.
  __device__ void sync() const { is_block() ? __syncthreads() : __syncwarp(lanes_); }

  /// The value of the thread whose rank is `from`.
  template <class T>
  __device__ T broadcast(const T& value, unsigned from = 0) const {
    if (size_ == 1) return value;
    if (is_block()) return share(value, rank_ == from)[from / warp];
    return detail::shuffle(value, threadIdx.x % warp - rank_ + from, lanes_);
  }

  /// The threads' values combined, in the order of their ranks.
  template <class T, class Op = plus>
  __device__ T reduce(const T& value, const Op& op = {}) const {
    return broadcast(scan(value, op), size_ - 1);
  }

  /// init op transform(row[0]) op transform(row[1]) ..., in the type of `init`.
  template <class Row, class Acc, class Op = plus, class Transform = identity>
  __device__ Acc reduce_row(const Row& row, Acc init, const Op& op = {},
                            const Transform& transform = {}) const;

  /// The values up to and including this thread's, combined. Only the first `count` threads need
  /// have one, and only they get a result.
  template <class T, class Op = plus>
  __device__ T scan(T value, const Op& op = {}, unsigned count = ~0U) const {
    const bool used = rank_ < count;
#pragma unroll 1
    for (unsigned distance = 1; distance < lesser(size_, warp); distance *= 2) {
      const T earlier = detail::shuffle_up(value, distance, lanes_);
      if (used && rank_ % warp >= distance) value = op(earlier, value);
    }
    if (!is_block()) return value;
    const T* totals = share(value, rank_ % warp == warp - 1);
#pragma unroll 1
    for (unsigned before = used ? rank_ / warp : 0; before > 0; --before)
      value = op(totals[before - 1], value);
    return value;
  }

  /// `init` and the values before this thread's, combined.
  template <class T, class Op = plus>
  __device__ T exclusive_scan(const T& value, const std::type_identity_t<T>& init = {},
                              const Op& op = {}) const {
    return scan(previous(value, init), op);
  }

  /// The value of the thread before this one, or `first` where there is none.
  template <class T>
  __device__ T previous(const T& value, const std::type_identity_t<T>& first) const {
    if (size_ == 1) return first;
    T earlier = detail::shuffle_up(value, 1, lanes_);
    if (is_block()) {
      const T* lasts = share(value, rank_ % warp == warp - 1);
      if (rank_ % warp == 0 && rank_ > 0) earlier = lasts[rank_ / warp - 1];
    }
    return rank_ == 0 ? first : earlier;
  }

 private:
  static constexpr unsigned warp = detail::warp_threads;

  __device__ bool is_block() const { return size_ > warp; }

  /// Returns a value for each warp of a block, from the thread in it that `gives` one.
  template <class T>
  __device__ const T* share(const T& value, bool gives) const {
    __shared__ detail::uninitialized<T, detail::group_threads / warp> values;
    __syncthreads();
    if (gives) values[rank_ / warp] = value;
    __syncthreads();
    return values.at;
  }

  unsigned size_;
  unsigned rank_;
  unsigned lanes_;  // of the warp, as a mask
};

// Each thread takes neighbouring elements, so that one round of shuffles serves them all.
template <class Row, class Acc, class Op, class Transform>
__device__ Acc group::reduce_row(const Row& row, Acc init, const Op& op,
                                 const Transform& transform) const {
  using T = std::remove_const_t<element_of<Row>>;
  static_assert(!detail::truncates<Transform, T, Acc>,
                "the total has init's type, and an integer would truncate: write 0.0F, not 0");
  constexpr unsigned each = detail::group_in_flight<T>;
#pragma unroll 1
  for (std::uint32_t round = 0; round < row.size(); round += size_ * each) {
    const std::uint32_t first = round + rank_ * each;
    const std::uint32_t left = row.size() - lesser(first, row.size());
    detail::uninitialized<T, each> values;
#pragma unroll
    for (unsigned u = 0; u < each; ++u) {
      if (u < left) values[u] = row[std::size_t{first} + u];
    }
    Acc own = init;
#pragma unroll
    for (unsigned u = 0; u < each; ++u) {
      if (u >= left) break;
      const auto term = static_cast<Acc>(transform(values[u]));
      own = u == 0 ? term : static_cast<Acc>(op(own, term));
    }
    const unsigned used = lesser(divide_up(row.size() - round, each), size_);
    init = op(init, broadcast(scan(own, op, used), used - 1));
  }
  return init;
}

}  // namespace layouts
