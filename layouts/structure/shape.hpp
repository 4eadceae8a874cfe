// The row lengths of some host data, scanned once and kept in as few bytes as they need.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "layouts/core/layout.cuh"
#include "layouts/core/limits.cuh"
#include "layouts/transfer/source.hpp"
#include "layouts/transfer/staging.hpp"

namespace layouts {

struct matrix_size {
  std::uint32_t height;
  std::uint32_t width;
};

namespace detail {

/// Lengths are kept, and tables are built, in blocks of this many rows.
inline constexpr std::size_t block_rows = 256;
using block_lengths = std::array<std::uint32_t, block_rows>;

/// What reading one row's length costs, in bytes of memory traffic: a std::vector.
inline constexpr std::size_t row_header_bytes = 24;

/// A place in the data: `skip` elements into `row`, with `element` elements before it in all.
struct alignas(16) position {
  std::size_t element;
  std::uint32_t row;
  std::uint32_t skip;
};

LAYOUTS_HD inline position end_of(const extent& shape) {
  return {shape.elements, static_cast<std::uint32_t>(shape.rows), 0};
}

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

inline void write_lengths(const block_lengths& lengths, unsigned width, void* out) {
  with_width(width, out, [&](auto* narrow) { convert_block(lengths.data(), narrow); });
}

}  // namespace detail

/// Cheap to copy, and never changes.
class shape {
 public:
  shape(const detail::source& rows, thread_pool& threads) {
    extent_.rows = rows.rows();
    if (extent_.rows > max_rows) {
      throw shape_error(std::to_string(extent_.rows) + " rows are past the limit of " +
                        std::to_string(max_rows));
    }
    scan(rows, threads);
    if (extent_.longest > max_row_length) {
      throw shape_error("a row has a negative length, or one past the limit of " +
                        std::to_string(max_row_length));
    }
  }

  const layouts::extent& extent() const { return extent_; }

  /// The same rows, each read as a row-major matrix.
  shape as_matrices(matrix_size size) const {
    const std::size_t elements = std::size_t{size.height} * size.width;
    if (elements == 0 ||
        (extent_.rows > 0 && (extent_.shortest != elements || extent_.longest != elements))) {
      throw shape_error("rows of " + std::to_string(extent_.shortest) + " to " +
                        std::to_string(extent_.longest) + " elements are not matrices of " +
                        std::to_string(size.height) + " x " + std::to_string(size.width));
    }
    shape batch = *this;
    batch.extent_.height = size.height;
    batch.extent_.width = size.width;
    return batch;
  }

  // The rest is for the transfers.

  std::size_t blocks() const { return divide_up(extent_.rows, detail::block_rows); }
  std::size_t rows_in(std::size_t block) const {
    return std::min(detail::block_rows, extent_.rows - block * detail::block_rows);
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
    std::ranges::fill(std::span(lengths).subspan(rows_in(block)), 0);
    return lengths;
  }

  std::uint32_t length(std::size_t row) const {
    const block_entry& found = blocks_.get()[row / detail::block_rows];
    std::uint32_t stored = found.longest;
    detail::with_width(found.width, found.lengths,
                       [&](const auto* narrow) { stored = narrow[row % detail::block_rows]; });
    return stored;
  }

  /// The work in all rows, when an element counts 1 and a row `row_weight`.
  std::size_t work(std::size_t row_weight) const {
    return extent_.elements + extent_.rows * row_weight;
  }

  /// Where that much work is done. Equal steps split one giant row as evenly as many empty ones.
  detail::position locate(std::size_t done, std::size_t row_weight) const {
    if (done >= work(row_weight)) return detail::end_of(extent_);
    const block_entry* first = blocks_.get();
    const block_entry* after =
        std::partition_point(first, first + blocks(), [&](const auto& entry) {
          const auto rows_before = static_cast<std::size_t>(&entry - first) * detail::block_rows;
          return entry.elements_before + rows_before * row_weight <= done;
        });
    const auto block = static_cast<std::size_t>(after - first) - 1;
    const detail::block_lengths lengths = lengths_in(block);
    std::size_t element = elements_before(block);
    for (std::size_t row = block * detail::block_rows;; ++row) {
      const std::uint32_t length = lengths[row % detail::block_rows];
      const std::size_t into = done - (element + row * row_weight);
      if (into < length + row_weight) {
        const auto skip = static_cast<std::uint32_t>(std::min<std::size_t>(into, length));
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

  // This many blocks store their lengths in one width.
  static constexpr std::size_t group_blocks = 16;

  void scan(const detail::source& rows, thread_pool& threads) {
    // Room for the widest lengths. What stays untouched never becomes resident.
    const std::size_t room = blocks() * sizeof(detail::block_lengths);
    lengths_ = allocate_in<host>(room, alignof(std::max_align_t));
    blocks_.reset(new block_entry[blocks()]);  // NOLINT(modernize-make-shared): no zero-filling
    std::atomic<std::size_t> used = 0;
    // Prefetching starts cold in each task, so they grow once there are enough to share.
    const std::size_t task_blocks = group_blocks * std::clamp<std::size_t>(blocks() / 2048, 1, 4);
    const auto scan_task = [&](std::size_t task) {
      const std::size_t last = std::min((task + 1) * task_blocks, blocks());
      for (std::size_t first = task * task_blocks; first < last; first += group_blocks)
        scan_group(rows, first, used);
    };
    threads.for_each(divide_up(blocks(), task_blocks), extent_.rows * detail::row_header_bytes,
                     scan_task);

    extent_.shortest = extent_.rows == 0 ? 0 : UINT32_MAX;
    for (block_entry& block : std::span(blocks_.get(), blocks())) {
      extent_.elements += std::exchange(block.elements_before, extent_.elements);
      extent_.shortest = std::min(extent_.shortest, block.shortest);
      extent_.longest = std::max(extent_.longest, block.longest);
    }
    extent_.slots = extent_.elements;
  }

  /// Leaves each block's own element count in elements_before.
  void scan_group(const detail::source& rows, std::size_t first, std::atomic<std::size_t>& used) {
    const std::span entries(blocks_.get() + first, std::min(group_blocks, blocks() - first));
    std::array<detail::block_lengths, group_blocks> lengths;
    lengths[entries.size() - 1] = {};  // it is stored whole, even if the rows end in it
    std::uint32_t shortest = UINT32_MAX;
    std::uint32_t longest = 0;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const std::span found(lengths[i].data(), rows_in(first + i));
      rows.lengths((first + i) * detail::block_rows, found.size(), found.data());
      std::size_t elements = 0;
      for (const std::uint32_t length : found) {
        elements += length;
        shortest = std::min(shortest, length);
        longest = std::max(longest, length);
      }
      entries[i].elements_before = elements;
    }

    const unsigned width = detail::length_width(shortest, longest);
    const std::size_t stride = detail::block_rows * width;
    std::byte* stored = lengths_.get() + used.fetch_add(entries.size() * stride);
    for (std::size_t i = 0; i < entries.size(); ++i, stored += stride) {
      detail::write_lengths(lengths[i], width, stored);
      entries[i] = {entries[i].elements_before, stored, shortest, longest, width};
    }
  }

  layouts::extent extent_;
  std::shared_ptr<std::byte> lengths_;
  std::shared_ptr<block_entry[]> blocks_;
};

/// Scans the lengths of `rows`, to allocate for them ahead of the upload.
template <class Rows>
shape shape_of(const Rows& rows, staging& with) {
  return {detail::source_of<const Rows>(rows), with.threads()};
}

template <class Rows>
shape shape_of(const Rows& rows) {
  return shape_of(rows, *staging::of_this_thread());
}

}  // namespace layouts
