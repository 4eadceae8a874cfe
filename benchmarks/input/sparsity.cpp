#include "benchmarks/input/sparsity.hpp"

#include <algorithm>
#include <numeric>

namespace layoutbench {
namespace {

std::size_t width_of(const lengths_file& file) {
  return std::size_t{std::ranges::max(file.columns)} + 1;
}

void write_bands(const shape_summary& shape, std::span<const std::size_t> offsets,
                 std::span<std::int32_t> columns) {
  const std::size_t width = matrix_width(shape);
  for (std::size_t row = 0; row < shape.rows; ++row) {
    const std::size_t length = offsets[row + 1] - offsets[row];
    const std::size_t first = std::min(row - std::min(row, length / 2), width - length);
    const auto band = columns.subspan(offsets[row], length);
    std::iota(band.begin(), band.end(), static_cast<std::int32_t>(first));
  }
}

void write_copies(const sparsity& pattern, std::span<std::int32_t> columns) {
  const lengths_file& file = *pattern.file;
  const auto& [whole, in_last] = pattern.copies;
  const std::size_t step = width_of(file);
  auto next = columns.begin();
  for (std::size_t copy = 0; copy <= whole; ++copy) {
    const auto shifted = [&](std::uint32_t column) {
      return static_cast<std::int32_t>(copy * step + column);
    };
    auto from = file.columns.begin();
    for (std::size_t row = 0; row < file.lengths.size(); from += file.lengths[row++]) {
      if (copy < whole || in_last[row])
        next = std::transform(from, from + file.lengths[row], next, shifted);
    }
  }
}

}  // namespace

std::size_t matrix_width(const shape_summary& shape) {
  std::size_t width = std::max(shape.rows, shape.max_length);
  if (shape.columns) {
    const auto& [whole, in_last] = shape.columns->copies;
    const bool has_part = std::ranges::count(in_last, true) > 0;
    width = (whole + (has_part ? 1 : 0)) * width_of(*shape.columns->file);
  }
  if (width > INT32_MAX) throw skipped("the matrix is too wide for 32-bit column indices");
  return width;
}

void write_columns(const shape_summary& shape, std::span<const std::size_t> offsets,
                   std::span<std::int32_t> columns) {
  shape.columns ? write_copies(*shape.columns, columns) : write_bands(shape, offsets, columns);
}

}  // namespace layoutbench
