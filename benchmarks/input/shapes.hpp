// The row lengths to measure: generated, or read from the user's file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "benchmarks/input/options.hpp"

namespace layouts {
class matrix_sizes;
}

namespace layoutbench {

struct sparsity;

struct shape_summary {
  std::string name;     // unique within a run
  std::string spec;     // as typed after --shape
  std::string read_as;  // how a file was understood, in words; empty for a generated shape
  std::string sweep;    // "length", "size" or empty
  std::size_t rows = 0;
  std::size_t elements = 0;
  std::size_t min_length = 0;
  std::size_t max_length = 0;
  std::size_t empty_rows = 0;
  std::size_t payload_bytes = 0;
  std::shared_ptr<const sparsity> columns;  // if a file gave them

  // All 0 unless this is a batch of matrices; then each row is one matrix.
  std::shared_ptr<const layouts::matrix_sizes> sizes;
  std::uint32_t height = 0;  // of the tallest
  std::uint32_t width = 0;   // of the widest
  std::uint32_t min_height = 0;
  std::uint32_t min_width = 0;
  std::size_t all_lines = 0;  // the sum of the heights
  std::size_t all_columns = 0;

  void set_sizes(const layouts::matrix_sizes& counted);
  [[nodiscard]] bool equal_matrices() const { return min_height == height && min_width == width; }
};

struct shape : shape_summary {
  std::vector<std::uint32_t> lengths;
};

/// What the machine and the element type allow.
struct shape_budget {
  std::size_t element_bytes = 0;
  std::size_t default_bytes = 0;   // of a generated shape with neither --size nor --rows
  std::size_t memory_bytes = 0;    // the host memory that one shape may need
  std::size_t bytes_per_row = 0;   // of that memory, for each row
  std::size_t payload_copies = 0;  // and this many times the payload
};

/// Every shape of the run, in order. Throws usage_error before it allocates for a shape that is
/// past a limit or past the budget.
std::vector<shape> make_shapes(const options& asked, const shape_budget& budget);

}  // namespace layoutbench
