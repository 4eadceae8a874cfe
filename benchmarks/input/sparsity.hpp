// The column of each element, for a shape that is taken as a sparse matrix.
#pragma once

#include <memory>
#include <span>

#include "benchmarks/input/lengths_file.hpp"
#include "benchmarks/input/row_patterns.hpp"
#include "benchmarks/input/shapes.hpp"

namespace layoutbench {

/// A shape's rows as copies of a file's matrix. Each copy has columns of its own, so they lie along
/// the diagonal.
struct sparsity {
  std::shared_ptr<const lengths_file> file;
  list_copies copies;
};

/// Throws `skipped` if it is past what an int can index.
std::size_t matrix_width(const shape_summary& shape);

/// Writes the columns of all elements. `offsets` has where each row starts, and the end. Without a
/// file's columns, each row is a band around the diagonal.
void write_columns(const shape_summary& shape, std::span<const std::size_t> offsets,
                   std::span<std::int32_t> columns);

}  // namespace layoutbench
