// Laying text out for a terminal.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "benchmarks/input/shapes.hpp"

namespace layoutbench {

/// The columns that output aims to stay within.
inline constexpr std::size_t table_width = 120;
inline constexpr std::size_t prose_width = 110;

inline constexpr const char* what_recipes_are =
    "A recipe is how a layout is allocated and copied: by hand (textbook) or by the library "
    "(tuned).";

/// Rows of cells, indented and aligned. A column that is empty below its heading is left out.
struct text_table {
  std::vector<names> rows;       // the headings first; all of the same size
  std::size_t left_columns = 1;  // these first ones align left, the rest right
  std::size_t gap = 2;
  bool breaks_headings = false;  // those of several words take two lines

  [[nodiscard]] std::size_t width() const;

  /// Prints nothing if there are only headings.
  void print(std::ostream& out) const;
};

/// Breaks `text` at spaces to fit the page, indenting the further lines a little more.
void print_wrapped(std::ostream& out, std::string_view text, std::size_t indent = 2);

/// The shape's name and size, and how its file was read.
void print_shape_heading(std::ostream& out, const shape_summary& data);

/// Tells the two pointer layouts apart, if the rows are matrices.
void print_pointer_note(std::ostream& out, const shape_summary& data);

}  // namespace layoutbench
