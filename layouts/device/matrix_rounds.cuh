// Whole matrices in shared memory. A block takes some neighbouring matrices, and goes through them
// in rounds: each has as many as its shared memory holds, whatever their sizes.
#pragma once

#include "layouts/core/matrices.cuh"
#include "layouts/device/bulk_copy.cuh"

namespace layouts::detail {

struct round_plan {
  std::uint32_t per_block;  // matrices; of mixed ones, at most one for each thread
  std::uint32_t capacity;   // elements in one round
  std::uint32_t lane_bits;  // log2 of the threads that copy one matrix, where they lie apart
};

/// Shared memory that a batch needs beside its elements, to keep the alignment of their packets.
inline constexpr std::size_t round_slack_bytes = 2 * packet_bytes;

__device__ inline std::byte* round_memory() {
  extern __shared__ uint4 round_packets[];  // NOLINT(readability-redundant-declaration)
  return reinterpret_cast<std::byte*>(round_packets);
}

/// A block's matrices, numbered from 0. All its threads make each call. Equal matrices need no
/// tables, and take one round.
template <unsigned Threads, bool Equal>
struct block_matrices {
  static constexpr unsigned threads = Threads;
  static constexpr bool equal = Equal;
  using table = std::uint32_t[Threads + 1];

  round_plan rounds;
  std::size_t first;
  std::uint32_t count;

  __device__ block_matrices(const round_plan& cut, std::size_t all)
      : rounds(cut),
        first(std::size_t{blockIdx.x} * cut.per_block),
        count(static_cast<std::uint32_t>(lesser<std::size_t>(all - first, cut.per_block))) {}

  /// The matrix whose size this thread tells to number().
  __device__ std::size_t own() const { return first + lesser(threadIdx.x, count - 1); }

  /// Numbers something, such as elements, of which each matrix has some.
  __device__ nesting number(std::uint32_t of_own, table& starts) const {
    if (Equal) return {nullptr, of_own};
    __shared__ std::uint32_t warp_totals[Threads / warp_threads];
    if (threadIdx.x == 0) starts[0] = 0;
    starts[threadIdx.x + 1] = scan_block<Threads>(of_own, warp_totals).before + of_own;
    __syncthreads();
    return {starts};
  }

  /// Where the round from `begin` on ends: at `begin`, if not even that matrix fits. It is a
  /// barrier between rounds.
  template <class... Batches>
  __device__ std::uint32_t round_end(std::uint32_t begin, const Batches&... batches) const {
    if (Equal) return count;
    const bool fits = threadIdx.x >= begin && threadIdx.x < count &&
                      (batches.between(begin, threadIdx.x + 1) + ...) <= rounds.capacity;
    return begin + __syncthreads_count(fits);
  }
};

/// One batch's part in a block's rounds. All the block's threads make each call.
template <class View, class Block>
class staged_batch {
  using T = value_of<View>;
  static constexpr bool has_packets = contiguous<row_of<View>> && vectorisable<T>;
  static constexpr bool surely_packed = has_packets && always_packed<View> && Block::equal;

 public:
  /// Only starts the loads that survey() needs, so that those of all batches are in flight at once.
  __device__ staged_batch(const View& view, const plan& known, const Block& own)
      : view_(view), own_(own), own_length_(known.shape.longest) {
    if constexpr (has_packets) {
      if constexpr (surely_packed) {
        origin_ = view_.values + known.tiles.origin + own.first * own_length_;
      } else if (known.packed) {
        origin_ = view_[own.first].elements;
      }
    }
    if constexpr (surely_packed) return;
    const auto row = view_[own.own()];
    own_length_ = row.size();
    if constexpr (has_packets) own_start_ = row.elements;
    if constexpr (folded<row_of<View>>) {
      if constexpr (std::is_pointer_v<decltype(row.lines)>) prefetch_on_device(row.lines);
    }
  }

  /// Numbers the elements. Returns whether this thread finds its matrices where they would be if
  /// all lay back to back.
  __device__ bool survey(typename Block::table& starts) {
    elements_ = own_.number(lesser(own_length_, own_.rounds.capacity + 1), starts);
    bool packed = true;
    if constexpr (has_packets) {
      if (origin_ == nullptr || surely_packed || threadIdx.x >= own_.count) return true;
      packed = own_start_ == origin_ + between(0, threadIdx.x);
#pragma unroll 1
      for (std::uint32_t m = threadIdx.x + Block::threads; m < own_.count; m += Block::threads)
        packed &= view_[own_.first + m].elements == origin_ + between(0, m);
    }
    return packed;
  }
  static constexpr bool needs_survey = !surely_packed;
  __device__ void take_singly() { origin_ = nullptr; }

  __device__ std::uint32_t between(std::uint32_t from, std::uint32_t to) const {
    return static_cast<std::uint32_t>(elements_.first(to) - elements_.first(from));
  }

  /// Takes room for the matrices [begin, end) from `memory` on, and returns where it ends.
  __device__ std::byte* start_round(std::byte* memory, std::uint32_t begin, std::uint32_t end) {
    begin_ = begin;
    end_ = end;
    const std::uint32_t lead = origin_ != nullptr ? address_of(in_place()) % packet_bytes : 0;
    staged_ = reinterpret_cast<T*>(memory + lead);
    return memory + round_up<std::uint32_t>(lead + between(begin, end) * sizeof(T), packet_bytes);
  }

  /// The elements of one of the round's matrices.
  __device__ T* operator[](std::uint32_t matrix) const { return staged_ + between(begin_, matrix); }

  /// The copies have arrived after finish_copies() and a barrier.
  __device__ void start_loading() const {
    const auto packet = [](T* staged, const T* placed) {
      __pipeline_memcpy_async(staged, placed, packet_bytes);
    };
    copy(packet, [](T* staged, const auto& placed) {
      if constexpr (has_proxies<row_of<View>>) {
        *staged = *placed;
      } else {
        start_element_copy<T>(staged, placed);
      }
    });
    // A later block then finds its matrices in the cache. With several rounds that only harms.
    if constexpr (Block::equal && has_packets) {
      constexpr std::size_t ahead = (1 << 20) / sizeof(T);
      const std::size_t end = ahead + between(begin_, end_);
      if (origin_ != nullptr && threadIdx.x == 0 &&
          end <= (view_.rows() - own_.first) * own_length_)
        prefetch_to_l2(origin_ + ahead, origin_ + end);
    }
  }

  __device__ void store() const {
    const auto packet = [](const T* staged, auto* placed) {
      store_word(placed, *reinterpret_cast<const uint4*>(staged));
    };
    copy(packet, [](const T* staged, const auto& placed) { *placed = *staged; });
  }

 private:
  __device__ auto* in_place() const { return origin_ + between(0, begin_); }

  template <class MovePacket, class Move>
  __device__ void copy(const MovePacket& move_packet, const Move& move) const {
    if constexpr (has_packets) {
      if (origin_ != nullptr) return copy_packed(move_packet, move);
    }
    const std::uint32_t lanes = 1U << own_.rounds.lane_bits;
#pragma unroll 1
    for (std::uint32_t m = begin_ + (threadIdx.x >> own_.rounds.lane_bits); m < end_;
         m += Block::threads >> own_.rounds.lane_bits) {
      const auto row = view_[own_.first + m];
      T* staged = (*this)[m];
      if constexpr (folded<row_of<View>>) {
        copy_lines(row, staged, lanes, move);
      } else {
#pragma unroll 2
        for (std::uint32_t i = threadIdx.x & (lanes - 1); i < row.size(); i += lanes)
          move(staged + i, &row[i]);
      }
    }
  }

  /// Finding an element may take a load, so several are found before any is moved.
  template <class Row, class Move>
  __device__ static void copy_lines(const Row& row, T* staged, std::uint32_t lanes,
                                    const Move& move) {
    constexpr std::uint32_t together = 4;
#pragma unroll 1
    for (std::uint32_t i = threadIdx.x & (lanes - 1); i < row.size(); i += together * lanes) {
      element_of<Row>* placed[together];
#pragma unroll
      for (std::uint32_t u = 0; u < together; ++u)
        placed[u] = &row[lesser(i + u * lanes, row.size() - 1)];
#pragma unroll
      for (std::uint32_t u = 0; u < together; ++u) {
        if (i + u * lanes < row.size()) move(staged + i + u * lanes, placed[u]);
      }
    }
  }

  template <class MovePacket, class Move>
  __device__ void copy_packed(const MovePacket& move_packet, const Move& move) const {
    const packets<row_of<View>> cut({in_place(), between(begin_, end_)});
#pragma unroll 2
    for (std::uint32_t p = threadIdx.x; p < cut.count; p += Block::threads)
      move_packet(staged_ + cut.index_of(p), &cut.row[cut.index_of(p)]);
    const std::uint32_t single = threadIdx.x + (threadIdx.x < cut.head ? 0 : cut.count * cut.size);
    if (single < cut.length) move(staged_ + single, &cut.row[single]);
  }

  const View& view_;
  const Block& own_;
  std::uint32_t own_length_;
  const T* own_start_ = nullptr;
  nesting elements_;
  typename View::value_type* origin_ = nullptr;  // of the block's matrices, if they are packed
  T* staged_ = nullptr;
  std::uint32_t begin_ = 0;
  std::uint32_t end_ = 0;
};

/// Goes by the matrices' own pointers, and lets a round be one copy if they lie back to back.
template <class Table, class... Batches>
__device__ void survey_batches(Table* tables, Batches&... batches) {
  bool packed = true;
  ((packed &= batches.survey(*tables++)), ...);
  if constexpr ((Batches::needs_survey || ...)) {
    if (__syncthreads_and(static_cast<int>(packed)) == 0) (batches.take_singly(), ...);
  }
}

}  // namespace layouts::detail
