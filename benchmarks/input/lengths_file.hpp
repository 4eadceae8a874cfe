// Row lengths from a text file with one number a line, or the sizes of matrices with two, as people
// really save it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

#include "layouts/core/nesting.cuh"

namespace layoutbench {

inline constexpr std::size_t max_line_bytes = 4096;
inline constexpr std::size_t max_heading_lines = 20;

enum class number_kind : std::uint8_t { unstated, lengths, offsets, sizes };

struct lengths_file {
  std::vector<std::uint32_t> lengths;       // never empty
  std::string read_as;                      // in words: "2,003 lengths"
  std::vector<std::uint32_t> columns;       // of all the elements, or of none
  std::vector<layouts::matrix_size> sizes;  // of all the rows, or of none
};

/// Throws usage_error, with the line and the cause, at the first thing that it would have to guess
/// and at the row after `max_rows`, so an endless stream ends too.
lengths_file read_lengths(std::istream& in, number_kind kind, std::size_t max_rows);

}  // namespace layoutbench
