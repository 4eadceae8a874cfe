#include "benchmarks/output/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "benchmarks/common/units.hpp"

namespace layoutbench {
namespace {

/// With the first word of each heading that has several on a line of its own.
std::vector<names> with_broken_headings(std::vector<names> rows) {
  names above;
  for (std::string& heading : rows.front()) {
    const std::size_t space = heading.find(' ');
    above.push_back(space == std::string::npos ? "" : heading.substr(0, space));
    heading.erase(0, space + 1);
  }
  rows.insert(rows.begin(), above);
  return rows;
}

names render(const text_table& table) {
  const std::vector<names> rows =
      table.breaks_headings ? with_broken_headings(table.rows) : table.rows;
  names lines(rows.size());
  for (std::size_t column = 0; column < rows.front().size(); ++column) {
    const auto cell_size = [&](const names& row) { return row[column].size(); };
    if (std::none_of(table.rows.begin() + 1, table.rows.end(), cell_size)) continue;
    const std::size_t width = cell_size(*std::ranges::max_element(rows, {}, cell_size));
    for (std::size_t row = 0; row < lines.size(); ++row) {
      const std::string& cell = rows[row][column];
      const std::string padding(width - cell.size(), ' ');
      lines[row].append(column == 0 ? 2 : table.gap, ' ');
      lines[row] += column < table.left_columns ? cell + padding : padding + cell;
    }
  }
  for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  if (table.breaks_headings && lines.front().empty()) lines.erase(lines.begin());
  return lines;
}

}  // namespace

std::size_t text_table::width() const {
  return std::ranges::max(render(*this), {}, &std::string::size).size();
}

void text_table::print(std::ostream& out) const {
  if (rows.size() < 2) return;
  for (const std::string& line : render(*this)) out << line << '\n';
}

void print_wrapped(std::ostream& out, std::string_view text, std::size_t indent) {
  for (const std::string& line : wrap(text, prose_width - indent, 2))
    out << std::string(indent, ' ') << line << '\n';
}

void print_pointer_note(std::ostream& out, const shape_summary& data) {
  if (data.height == 0) return;
  print_wrapped(
      out,
      "pointer_structs is the cuBLAS-style pointer table, with a pointer for each matrix. "
      "double_pointer has one for each line, or row, of a matrix, and its textbook recipe "
      "allocates every line.");
}

void print_shape_heading(std::ostream& out, const shape_summary& data) {
  std::string rows = format_count(data.rows, "row", "rows") + " of ";
  if (data.min_length < data.max_length) rows += format_count(data.min_length) + " to ";
  rows += format_count(data.max_length, "element", "elements");
  if (data.height > 0) {
    const auto sides = [](std::uint32_t least, std::uint32_t most) {
      return least == most ? fmt::format("{}", most) : fmt::format("{}-{}", least, most);
    };
    rows = fmt::format("{} of {}x{}", format_count(data.rows, "matrix", "matrices"),
                       sides(data.min_height, data.height), sides(data.min_width, data.width));
  }
  if (data.empty_rows > 0) rows += fmt::format(" ({} empty)", format_count(data.empty_rows));
  out << fmt::format("== {}: {}, {}\n", data.name, rows, format_bytes(data.payload_bytes));
  if (!data.read_as.empty()) print_wrapped(out, "Read as " + data.read_as + ".");
}

}  // namespace layoutbench
