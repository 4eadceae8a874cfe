// The sizes of a batch's matrices: two levels of nesting, one of lines and one of columns.
#pragma once

#include <array>
#include <iterator>
#include <optional>

#include "layouts/structure/nesting_table.hpp"

namespace layouts {

/// One size for any number of matrices, or a size for each. Cheap to copy, and never changes.
class matrix_sizes {
 public:
  // NOLINTBEGIN(misc-explicit-constructor): each is simply a way to write sizes
  matrix_sizes(matrix_size all) : all_(all) {}

  template <class Sizes>
    requires requires(const Sizes& sizes) {
      { std::begin(sizes)[0] } -> std::convertible_to<matrix_size>;
    }
  matrix_sizes(const Sizes& sizes)
      : matrix_sizes(std::size(sizes), [&](std::size_t matrix) {
          return std::begin(sizes)[static_cast<std::ptrdiff_t>(matrix)];
        }) {}
  // NOLINTEND(misc-explicit-constructor)

  matrix_sizes(std::size_t count, matrix_size all) : all_(all), rows_{.rows = count} {}

  /// size_of(matrix) gives a matrix_size, or any other pair of a height and a width.
  template <std::invocable<std::size_t> SizeOf>
  matrix_sizes(std::size_t count, const SizeOf& size_of) {
    const auto side = [&](std::size_t which) {
      return [&size_of, which](std::size_t first, std::size_t some, std::uint32_t* out) {
        for (std::size_t i = 0; i < some; ++i) {
          const auto [height, width] = size_of(first + i);
          out[i] = detail::saturated(which == 0 ? static_cast<std::uint64_t>(height)
                                                : static_cast<std::uint64_t>(width));
        }
      };
    };
    lines_ = {count, side(0), "lines"};
    columns_ = {count, side(1), "columns"};
    rows_.rows = count;
    for (std::size_t matrix = 0; matrix < count; ++matrix) {
      const std::uint64_t elements = length(matrix);
      rows_.elements += elements;
      rows_.fingerprint +=
          elements * detail::weight_in_block(matrix) * detail::weight_of_block(matrix);
    }
  }

  /// The sizes that `rows` has. `listed` is its plan's.
  static std::optional<matrix_sizes> of(const extent& rows, const matrix_sizes* listed) {
    if (!rows.holds_matrices()) return std::nullopt;
    if (listed != nullptr && listed->is_listed()) return *listed;
    return matrix_sizes(rows.rows, {rows.lines.most, rows.columns.most});
  }

  bool is_listed() const { return !all_; }
  /// 0 for one size with no count.
  std::size_t count() const { return rows_.rows; }
  matrix_size operator[](std::size_t matrix) const {
    return all_ ? *all_ : matrix_size{lines_.level().size(matrix), columns_.level().size(matrix)};
  }
  std::uint64_t length(std::size_t matrix) const {
    const matrix_size size = (*this)[matrix];
    return std::uint64_t{size.height} * size.width;
  }
  // These have no tables unless the sizes differ.
  const detail::nesting_table& lines() const { return lines_; }
  const detail::nesting_table& columns() const { return columns_; }

  /// The same rows, each read as a row-major matrix. Throws shape_error unless their lengths fit.
  extent applied_to(extent rows) const {
    if (all_) {
      require_fit(rows, *all_);
    } else if (rows.rows != count()) {
      throw shape_error(std::to_string(rows.rows) + " rows have " + std::to_string(count()) +
                        " matrix sizes");
    } else if (!rows.same_lengths(rows_)) {
      throw shape_error("a row's length is not its matrix's height times its width");
    }
    rows.lines = all_ ? nesting::of_equal(rows.rows, all_->height) : lines_.level();
    rows.columns = all_ ? nesting::of_equal(rows.rows, all_->width) : columns_.level();
    return rows;
  }

 private:
  static void require_fit(const extent& rows, matrix_size size) {
    const std::size_t elements = std::size_t{size.height} * size.width;
    if (elements > 0 && (rows.rows == 0 || (rows.shortest == elements && rows.equal_rows())))
      return;
    throw shape_error("rows of " + std::to_string(rows.shortest) + " to " +
                      std::to_string(rows.longest) + " elements are not matrices of " +
                      std::to_string(size.height) + " x " + std::to_string(size.width));
  }

  std::optional<matrix_size> all_;
  detail::nesting_table lines_;
  detail::nesting_table columns_;
  extent rows_;  // as much of it as same_lengths() compares
};

namespace detail {

/// The tables of matrices of mixed sizes, in Space. Other rows have none.
template <class Space>
class placed_sizes {
 public:
  placed_sizes() = default;
  placed_sizes(const std::optional<matrix_sizes>& sizes, const allocator& from, stream_t stream)
      : sizes_(sizes) {
    if (!sizes) return;
    lines_ = {sizes->lines(), from, stream};
    columns_ = {sizes->columns(), from, stream};
  }

  void upload(stream_t stream) const {
    lines_.upload(stream);
    columns_.upload(stream);
  }

  /// `rows` as kernels see them.
  extent in(extent rows) const {
    rows.lines.starts = lines_.level().starts;
    rows.columns.starts = columns_.level().starts;
    return rows;
  }

  const matrix_sizes* on_host() const { return sizes_ ? &*sizes_ : nullptr; }
  std::array<std::span<std::byte>, 2> memory() const {
    return {lines_.memory(), columns_.memory()};
  }

 private:
  std::optional<matrix_sizes> sizes_;
  placed_nesting<Space> lines_;
  placed_nesting<Space> columns_;
};

}  // namespace detail
}  // namespace layouts
