// Sorting the rows that are too long for a tile. A block sorts each piece of a row, and passes
// through device memory then merge the pieces. The kernels know a row but not its layout, so most
// layouts share them.
#pragma once

#include <cub/device/device_radix_sort.cuh>

#include "layouts/device/groups.cuh"
#include "layouts/device/merge.cuh"
#include "layouts/device/whole_rows.cuh"
#include "layouts/memory/workspace.cuh"

namespace layouts::detail {

template <class Row>
struct row_piece {
  Row row;
  std::size_t offset;  // the elements in all earlier rows
  std::uint32_t number;
};

/// The pieces, in a list for each size of block. The last list is for the rows that CUB sorts.
template <class Row>
struct piece_lists {
  static constexpr unsigned sizes = 3;

  std::uint32_t* counts;
  row_piece<Row>* pieces;
  std::size_t room;            // in each list
  std::uint32_t piece_length;  // what the largest block sorts; each smaller one sorts half
  std::uint32_t radix_rows;    // so many go to CUB,
  std::uint32_t radix_length;  // and they have this length

  LAYOUTS_HD row_piece<Row>* list(unsigned size) const { return pieces + size * room; }

  __device__ void add(const Row& row, std::size_t offset) const {
    if (row.size() == radix_length) {
      if (const std::uint32_t n = atomicAdd(counts + sizes, 1); n < radix_rows) {
        list(sizes)[n] = {row, offset, 0};
        return;
      }
    }
    unsigned size = 0;
    while (size + 1 < sizes && row.size() <= piece_length >> (size + 1)) ++size;
    const auto count = divide_up<std::uint32_t>(row.size(), piece_length);
    row_piece<Row>* first = list(size) + atomicAdd(counts + size, count);
#pragma unroll 1
    for (std::uint32_t number = 0; number < count; ++number) first[number] = {row, offset, number};
  }

  LAYOUTS_HD unsigned merge_passes(std::uint32_t length) const {
    return log2_up(divide_up(length, piece_length));
  }
};

/// Calls use(row) with the row or its stand-in. Each pass goes from one to the other, and the last
/// ends in the row.
template <class Row, class T, class Use>
__device__ void on_side(const row_piece<Row>& piece, T* spare, unsigned passes_left,
                        const Use& use) {
  passes_left % 2 == 0 ? use(piece.row) : use(spare + piece.offset);
}

/// Fills merge_items() with row[index(i)] for i below `count`. It ends with a barrier.
template <class T, class Keys, class Row, class Index>
__device__ void load_items(const Row& row, std::uint32_t count, const Index& index) {
  uninitialized<T, Keys::run_length> loaded;
#pragma unroll
  for (std::uint32_t k = 0; k < Keys::run_length; ++k) {
    // Steps past the end repeat the last, since a branch would make the loads wait in turn.
    loaded[k] = row[index(lesser(threadIdx.x + k * blockDim.x, count - 1))];
  }
#pragma unroll
  for (std::uint32_t k = 0; k < Keys::run_length; ++k) {
    const std::uint32_t i = threadIdx.x + k * blockDim.x;
    auto item = Keys::encode(loaded[k]);
    if constexpr (Keys::padded) item = i < count ? item : Keys::padding;
    merge_items<Keys>()[i] = item;
  }
  __syncthreads();
}

/// Writes the threads' runs to `count` elements from row[first] on. It ends with a barrier.
template <class Keys, class Row>
__device__ void store_runs(const sorted_run<Keys>& own, const Row& row, std::uint32_t first,
                           std::uint32_t count) {
  share_run(own);
  __syncthreads();
#pragma unroll 4
  for (std::uint32_t i = threadIdx.x; i < count; i += blockDim.x)
    row[first + i] = Keys::decode(merge_items<Keys>()[i]);
  __syncthreads();
}

template <class T, class Keys, class Row>
__global__ void __launch_bounds__(merge_threads, 2)
    sort_pieces(piece_lists<Row> lists, unsigned size, T* spare, Keys keys) {
  for (std::uint32_t n = blockIdx.x; n < lists.counts[size]; n += gridDim.x) {
    const row_piece<Row>& piece = lists.list(size)[n];
    const std::uint32_t first = piece.number * lists.piece_length;
    const auto count = lesser<std::uint32_t>(piece.row.size() - first, lists.piece_length);
    load_items<T, Keys>(Row{piece.row}, count, [&](std::uint32_t i) { return first + i; });
    const std::uint32_t place = threadIdx.x * Keys::run_length;
    sorted_run<Keys> own;
    own.fill(Keys::run_length, [&](std::uint32_t i) { return merge_items<Keys>()[place + i]; });
    const bool ordered =
        place >= count ||
        own.follows(keys, merge_items<Keys>()[greater(place, 1) - 1], count - place);
    if (__syncthreads_and(ordered) == 0)
      sort_together(own, keys, threadIdx.x, place < count ? count : 0);
    on_side(piece, spare, lists.merge_passes(piece.row.size()),
            [&](auto row) { store_runs(own, row, first, count); });
  }
}

/// merge_path() in device memory. Each step waits long, so a warp tries many places at once.
template <class T, class Keys, class Row>
__device__ std::uint32_t merge_path_in(const Row& row, const Keys& keys, stretches both,
                                       std::uint32_t place) {
  constexpr std::uint32_t tries = 16;
  const std::uint32_t lane = threadIdx.x % warp_threads;
  std::uint32_t low = place - lesser(place - both.first, both.last - both.middle);
  std::uint32_t high = lesser(place, both.middle);
  while (low < high) {
    const std::uint32_t step = divide_up(high - low, tries);
    const std::uint32_t a = low + lane * step;
    bool taken = lane < tries && lane * step < high - low;
    if (taken) {
      const T from_a = row[a];
      const T from_b = row[both.middle + (place - 1 - a)];
      taken = !keys.before(Keys::encode(from_b), Keys::encode(from_a));
    }
    const std::uint32_t passed = __ffs(static_cast<int>(~__ballot_sync(whole_warp, taken))) - 1;
    high = lesser(high, low + passed * step);
    if (passed > 0) low += (passed - 1) * step + 1;
  }
  return low;
}

/// A block writes half a piece.
template <class T, class Keys, class Row>
__global__ void __launch_bounds__(merge_threads / 2, 3)
    merge_pieces(piece_lists<Row> lists, unsigned pass, T* spare, Keys keys) {
  __shared__ std::uint32_t bounds[2];
  const std::uint32_t half = lists.piece_length / 2;
  for (std::uint32_t n = blockIdx.x; n < 2 * lists.counts[0]; n += gridDim.x) {
    const row_piece<Row>& piece = lists.list(0)[n / 2];
    const std::uint32_t length = piece.row.size();
    const std::uint32_t place = (2 * piece.number + n % 2) * half;
    const unsigned passes = lists.merge_passes(length);
    if (pass >= passes || place >= length) continue;
    const std::uint32_t count = lesser(length - place, half);
    const std::uint32_t width = lists.piece_length << pass;
    stretches whole{(piece.number >> (pass + 1) << (pass + 1)) * lists.piece_length, 0, 0};
    whole.middle = whole.first + lesser(length - whole.first, width);
    whole.last = whole.middle + lesser(length - whole.middle, width);

    std::uint32_t from_a = 0;
    on_side(piece, spare, passes - pass, [&](auto row) {
      if (const unsigned end = threadIdx.x / warp_threads; end < 2) {
        const std::uint32_t found = merge_path_in<T>(row, keys, whole, place + end * count);
        if (threadIdx.x % warp_threads == 0) bounds[end] = found;
      }
      __syncthreads();
      const std::uint32_t a = bounds[0];
      const std::uint32_t b = whole.middle + (place - a);
      // The limits keep a comparison that is no strict weak order within the row.
      from_a = lesser(greater(bounds[1], a) - a, count);
      from_a = greater(from_a, count - lesser(whole.last - b, count));
      load_items<T, Keys>(row, count,
                          [&](std::uint32_t i) { return i + (i < from_a ? a : b - from_a); });
    });
    sorted_run<Keys> own;
    merge_into(own, keys, {0, from_a, with_padding<Keys>(count)},
               threadIdx.x * Keys::run_length < count);
    __syncthreads();
    on_side(piece, spare, passes - pass - 1, [&](auto row) { store_runs(own, row, place, count); });
  }
}

inline constexpr std::size_t radix_moves = 4;  // for each thread

/// Moves a row to or from the keys that CUB sorts.
template <class T, class Keys, class Row>
__global__ void __launch_bounds__(group_threads)
    move_radix_keys(const row_piece<Row>* piece, typename Keys::item* items, bool back) {
  const Row row = piece->row;
  const std::uint32_t first = blockIdx.x * radix_moves * group_threads + threadIdx.x;
  const auto index = [&](unsigned k) {
    return lesser<std::uint32_t>(first + k * group_threads, row.size() - 1);
  };
  typename Keys::item moved[radix_moves];
#pragma unroll
  for (unsigned k = 0; k < radix_moves; ++k)
    moved[k] = back ? items[index(k)] : Keys::encode(row[index(k)]);
#pragma unroll
  for (unsigned k = 0; k < radix_moves; ++k) {
    if (first + k * group_threads >= row.size()) return;
    if (back) row[index(k)] = Keys::decode(moved[k]);
    if (!back) items[index(k)] = moved[k];
  }
}

/// Owns the lists from before the tiles fill them until their rows are sorted.
template <class T, class Keys, class Row>
class long_row_sort {
  using lists_type = piece_lists<Row>;

 public:
  /// Rows of more than `short_length` may be listed.
  long_row_sort(const extent& shape, std::uint32_t short_length, stream_t stream)
      : shape_(shape), short_length_(short_length), stream_(stream) {
    if (shape.longest <= short_length) return;
    constexpr std::size_t declared_bytes = 2 << 10;
    while (merge_bytes<Keys>(threads_) + declared_bytes > most_shared_bytes()) threads_ /= 2;
    lists_.piece_length = threads_ * Keys::run_length;
    lists_.room = shape.elements / short_length + shape.elements / lists_.piece_length;
    // From here on, a radix sort makes far fewer passes than the merges would. CUB must be told
    // a length, and the host knows only that of the longest row, or of all if they are equal.
    constexpr std::uint32_t radix_from = 1 << 22;
    if (Keys::padded && shape.longest >= radix_from) {
      lists_.radix_rows = static_cast<std::uint32_t>(shape.equal_rows() ? shape.rows : 1);
      lists_.radix_length = shape.longest;
    }

    constexpr std::size_t count_bytes = 256;
    memory_ = workspace(count_bytes + (lists_type::sizes * lists_.room + lists_.radix_rows) *
                                          sizeof(row_piece<Row>),
                        stream);
    lists_.counts = reinterpret_cast<std::uint32_t*>(memory_.get());
    lists_.pieces = reinterpret_cast<row_piece<Row>*>(memory_.get() + count_bytes);
    fill_bytes(lists_.counts, 0, count_bytes, stream);
  }

  const lists_type& lists() const { return lists_; }

  void finish(const Keys& keys) const {
    if (!memory_) return;
    std::uint32_t longest = shape_.longest;
    if constexpr (Keys::padded) {
      if (lists_.radix_rows > 0) {
        sort_by_radix();
        longest = lesser<std::size_t>(longest,
                                      shape_.elements - std::size_t{lists_.radix_rows} * longest);
      }
    }
    const unsigned passes = lists_.merge_passes(longest);
    const auto memory = workspace(passes > 0 ? shape_.elements * sizeof(T) : 0, stream_);
    T* spare = reinterpret_cast<T*>(memory.get());
    // Only the device knows how many pieces there are, so each block takes some in turn.
    constexpr std::size_t blocks_per_multiprocessor = 32;
    const std::size_t blocks = lesser(
        lists_.room, blocks_per_multiprocessor * device::attribute(cudaDevAttrMultiProcessorCount));
    for (unsigned size = 0; size < lists_type::sizes; ++size) {
      const bool smallest = size + 1 == lists_type::sizes;
      if (longest <= (smallest ? short_length_ : lists_.piece_length >> (size + 1))) continue;
      launch_sharing("sort_pieces", sort_pieces<T, Keys, Row>, blocks, threads_ >> size,
                     merge_bytes<Keys>(threads_ >> size), stream_, lists_, size, spare, keys);
    }
    for (unsigned pass = 0; pass < passes; ++pass) {
      launch_sharing("merge_pieces", merge_pieces<T, Keys, Row>, blocks, threads_ / 2,
                     merge_bytes<Keys>(threads_ / 2), stream_, lists_, pass, spare, keys);
    }
  }

 private:
  void sort_by_radix() const {
    using item = typename Keys::item;
    const std::size_t count = lists_.radix_length;
    cub::DoubleBuffer<item> items;
    std::size_t cub_bytes = 0;
    const auto sort = [&](void* scratch) {
      check(cub::DeviceRadixSort::SortKeys(scratch, cub_bytes, items, count, 0, 8 * sizeof(T),
                                           stream_),
            "cub::DeviceRadixSort::SortKeys", {count});
    };
    const auto move = [&](std::uint32_t row, bool back) {
      launch_kernel("move_radix_keys", move_radix_keys<T, Keys, Row>,
                    divide_up(count, radix_moves * group_threads), group_threads, stream_,
                    lists_.list(lists_type::sizes) + row, items.Current(), back);
    };
    sort(nullptr);
    const std::size_t item_bytes = round_up(count * sizeof(item), 256);
    const auto memory = workspace(2 * item_bytes + cub_bytes, stream_);
    items = {reinterpret_cast<item*>(memory.get()),
             reinterpret_cast<item*>(memory.get() + item_bytes)};
    for (std::uint32_t row = 0; row < lists_.radix_rows; ++row) {
      move(row, /*back=*/false);
      sort(memory.get() + 2 * item_bytes);
      move(row, /*back=*/true);
    }
  }

  extent shape_;
  std::uint32_t short_length_;
  stream_t stream_;
  unsigned threads_ = merge_threads;
  lists_type lists_{};
  unique_memory<device> memory_;
};

}  // namespace layouts::detail
