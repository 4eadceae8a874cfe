// The row lengths of some host data, scanned once and kept in as few bytes as they need.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <utility>

#include "layouts/host/avx512.hpp"
#include "layouts/host/thread_pool.hpp"
#include "layouts/structure/lengths.cuh"

namespace layouts {

namespace detail {

using block_lengths = std::array<std::uint32_t, block_rows>;

/// What reading one row's length costs, in bytes of memory traffic: a std::vector.
inline constexpr std::size_t row_header_bytes = 24;

inline constexpr block_lengths weights_in_block = [] {
  block_lengths weights{};
  for (std::size_t row = 0; row < block_rows; ++row) weights[row] = weight_in_block(row);
  return weights;
}();

inline constexpr std::size_t window_blocks = window_rows / block_rows;

/// Part of a host row: `count` elements, after the first `skip`.
struct segment {
  std::byte* host;
  std::uint32_t count;
  std::uint32_t skip;
};

/// Bytes for each length; equal lengths need none.
inline unsigned length_width(std::uint32_t shortest, std::uint32_t longest) {
  if (shortest == longest) return 0;
  if (longest <= UINT8_MAX) return 1;
  return longest <= UINT16_MAX ? 2 : 4;
}

/// Calls use(pointer) with `lengths` as an array of the integer that has `width` bytes, if any has.
template <class Use>
void with_width(unsigned width, void* lengths, const Use& use) {
  if (width == 1) use(static_cast<std::uint8_t*>(lengths));
  if (width == 2) use(static_cast<std::uint16_t*>(lengths));
  if (width == 4) use(static_cast<std::uint32_t*>(lengths));
}

/// Always a whole block: a loop of known length is vectorised at -O2 too.
template <class From, class To>
void convert_block(const From* __restrict from, To* __restrict to) {
  for (std::size_t i = 0; i < block_rows; ++i) to[i] = static_cast<To>(from[i]);
}

struct block_summary {
  std::size_t elements = 0;
  std::uint64_t weighted = 0;
  std::uint32_t shortest = UINT32_MAX;
  std::uint32_t longest = 0;
};

[[gnu::always_inline]] inline block_summary summarize(const block_lengths& lengths,
                                                      std::size_t rows) {
  block_summary sum;
  for (std::size_t row = 0; row < rows; ++row) {
    sum.elements += lengths[row];
    sum.weighted += std::uint64_t{lengths[row]} * weights_in_block[row];
    sum.shortest = lesser(sum.shortest, lengths[row]);
    sum.longest = greater(sum.longest, lengths[row]);
  }
  return sum;
}

/// Scalar code takes as long over this as over reading the lengths.
LAYOUTS_WITH_AVX512 inline block_summary summarize_whole(const block_lengths& lengths) {
  return summarize(lengths, block_rows);
}

inline void write_lengths(const block_lengths& lengths, unsigned width, void* out) {
  with_width(width, out, [&](auto* narrow) { convert_block(lengths.data(), narrow); });
}

}  // namespace detail

/// Cheap to copy, and never changes.
class shape {
 public:
  using length_reader = detail::length_reader;

  shape(std::size_t rows, length_reader read, thread_pool& threads) {
    detail::require_row_count(rows);
    extent_.rows = rows;
    scan(read, threads);
    detail::require_row_length(extent_.longest);
  }

  const layouts::extent& extent() const { return extent_; }

  /// The same rows, each read as a row-major matrix.
  shape as_matrices(matrix_size size) const { return as_matrices(matrix_sizes(size)); }
  shape as_matrices(const matrix_sizes& sizes) const {
    shape batch = *this;
    batch.extent_ = sizes.applied_to(extent_);
    batch.sizes_ = sizes;
    return batch;
  }
  const std::optional<matrix_sizes>& sizes() const { return sizes_; }

  // The rest is for the transfers.

  std::size_t blocks() const { return divide_up(extent_.rows, detail::block_rows); }
  std::size_t rows_in(std::size_t block) const {
    return lesser(detail::block_rows, extent_.rows - block * detail::block_rows);
  }
  std::size_t elements_before(std::size_t block) const {
    return blocks_.get()[block].elements_before;
  }

  /// Empty rows fill the last block up.
  detail::block_lengths lengths_in(std::size_t block) const {
    const block_entry& found = blocks_.get()[block];
    detail::block_lengths lengths;
    if (found.width == 0) lengths.fill(found.longest);
    detail::with_width(found.width, found.lengths,
                       [&](const auto* narrow) { detail::convert_block(narrow, lengths.data()); });
    for (std::size_t i = rows_in(block); i < detail::block_rows; ++i) lengths[i] = 0;
    return lengths;
  }

  /// Calls use(block, lengths) for each block of a window.
  template <class Use>
  void for_each_block_in(std::size_t window, const Use& use) const {
    const std::size_t first = window * detail::window_blocks;
    for (std::size_t block = first; block < lesser(first + detail::window_blocks, blocks());
         ++block)
      use(block - first, lengths_in(block));
  }

  /// The work in all rows, when an element counts 1 and a row `row_weight`.
  std::size_t work(std::size_t row_weight) const {
    return extent_.elements + extent_.rows * row_weight;
  }

  /// Where that much work is done. Equal steps split one giant row as evenly as many empty ones.
  detail::position locate(std::size_t done, std::size_t row_weight) const {
    if (done >= work(row_weight)) return detail::end_of(extent_);
    std::size_t block = 0;
    for (std::size_t after = blocks(); after - block > 1;) {
      const std::size_t middle = (block + after) / 2;
      (elements_before(middle) + middle * detail::block_rows * row_weight <= done ? block : after) =
          middle;
    }
    const detail::block_lengths lengths = lengths_in(block);
    std::size_t element = elements_before(block);
    for (std::size_t row = block * detail::block_rows;; ++row) {
      const std::uint32_t length = lengths[row % detail::block_rows];
      const std::size_t into = done - (element + row * row_weight);
      if (into < length + row_weight) {
        const auto skip = static_cast<std::uint32_t>(lesser<std::size_t>(into, length));
        return {element + skip, static_cast<std::uint32_t>(row), skip};
      }
      element += length;
    }
  }

 private:
  struct block_entry {
    std::size_t elements_before;
    std::byte* lengths;
    std::uint32_t shortest;
    std::uint32_t longest;
    unsigned width;
  };

  void scan(length_reader read, thread_pool& threads) {
    // Room for the widest lengths. What stays untouched never becomes resident.
    const std::size_t room = blocks() * sizeof(detail::block_lengths);
    lengths_ = allocate_in<host>(room, alignof(std::max_align_t));
    blocks_.reset(new block_entry[blocks()]);  // NOLINT(modernize-make-shared): no zero-filling
    std::atomic<std::size_t> used = 0;
    std::atomic<std::uint64_t> fingerprint = 0;
    // Prefetching starts cold in each task, so they grow once there are enough to share.
    const std::size_t windows = extent_.windows();
    const auto task_windows = lesser<std::size_t>(greater<std::size_t>(windows / 128, 1), 4);
    const auto scan_task = [&, this](std::size_t task) {
      const std::size_t last = lesser((task + 1) * task_windows, windows);
      for (std::size_t window = task * task_windows; window < last; ++window)
        fingerprint += scan_window(read, window * detail::window_blocks, used);
    };
    threads.for_each(divide_up(windows, task_windows), extent_.rows * detail::row_header_bytes,
                     scan_task);

    extent_.shortest = extent_.rows == 0 ? 0 : UINT32_MAX;
    for (block_entry* block = blocks_.get(); block != blocks_.get() + blocks(); ++block) {
      extent_.elements += std::exchange(block->elements_before, extent_.elements);
      extent_.shortest = lesser(extent_.shortest, block->shortest);
      extent_.longest = greater(extent_.longest, block->longest);
    }
    extent_.slots = extent_.elements;
    extent_.fingerprint = fingerprint;
  }

  /// Stores a window's lengths in one width, leaves each block's own element count in
  /// elements_before, and returns the window's part of the fingerprint.
  std::uint64_t scan_window(length_reader read, std::size_t first, std::atomic<std::size_t>& used) {
    block_entry* entries = blocks_.get() + first;
    const std::size_t count = lesser(detail::window_blocks, blocks() - first);
    std::array<detail::block_lengths, detail::window_blocks> lengths;
    lengths[count - 1] = {};  // it is stored whole, even if the rows end in it
    std::uint32_t shortest = UINT32_MAX;
    std::uint32_t longest = 0;
    std::uint64_t fingerprint = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t first_row = (first + i) * detail::block_rows;
      const std::size_t rows = rows_in(first + i);
      read(first_row, rows, lengths[i].data());
      const detail::block_summary block = rows == detail::block_rows && detail::has_avx512()
                                              ? detail::summarize_whole(lengths[i])
                                              : detail::summarize(lengths[i], rows);
      entries[i].elements_before = block.elements;
      fingerprint += block.weighted * detail::weight_of_block(first_row);
      shortest = lesser(shortest, block.shortest);
      longest = greater(longest, block.longest);
    }

    const unsigned width = detail::length_width(shortest, longest);
    const std::size_t stride = detail::block_rows * width;
    std::byte* stored = lengths_.get() + used.fetch_add(count * stride);
    for (std::size_t i = 0; i < count; ++i, stored += stride) {
      detail::write_lengths(lengths[i], width, stored);
      entries[i] = {entries[i].elements_before, stored, shortest, longest, width};
    }
    return fingerprint;
  }

  layouts::extent extent_;
  std::optional<matrix_sizes> sizes_;
  std::shared_ptr<std::byte> lengths_;
  std::shared_ptr<block_entry[]> blocks_;
};

namespace detail {

/// length(row) may give 64 bits.
template <class Length>
shape shape_from(std::size_t rows, const Length& length, thread_pool& threads) {
  const auto read = [&](std::size_t first, std::size_t count, std::uint32_t* out) {
    for (std::size_t i = 0; i < count; ++i) out[i] = saturated(length(first + i));
  };
  return {rows, read, threads};
}

inline shape shape_for(const matrix_sizes& sizes, thread_pool& threads) {
  const auto length = [&](std::size_t matrix) { return sizes.length(matrix); };
  return shape_from(sizes.count(), length, threads).as_matrices(sizes);
}

}  // namespace detail

}  // namespace layouts
