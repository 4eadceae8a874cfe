#include "benchmarks/output/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "benchmarks/common/units.hpp"

namespace layoutbench {
namespace {

names render(const text_table& table) {
  names lines(table.rows.size());
  for (std::size_t column = 0; column < table.rows.front().size(); ++column) {
    const auto cell_size = [&](const names& row) { return row[column].size(); };
    if (std::none_of(table.rows.begin() + 1, table.rows.end(), cell_size)) continue;
    const std::size_t width = cell_size(*std::ranges::max_element(table.rows, {}, cell_size));
    for (std::size_t row = 0; row < lines.size(); ++row) {
      const std::string& cell = table.rows[row][column];
      const std::string padding(width - cell.size(), ' ');
      lines[row].append(column == 0 ? 2 : table.gap, ' ');
      lines[row] += column < table.left_columns ? cell + padding : padding + cell;
    }
  }
  for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  return lines;
}

/// The last space that fits and does not part a number from its unit, or else the end.
std::size_t line_end(std::string_view text, std::size_t width) {
  if (text.size() <= width) return text.size();
  for (std::size_t end = width; end > 0; --end) {
    if (text[end] == ' ' && (text[end - 1] < '0' || text[end - 1] > '9')) return end;
  }
  return text.size();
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
  for (std::size_t margin = indent; !text.empty(); margin = indent + 2) {
    const std::size_t end = line_end(text, prose_width - margin);
    out << std::string(margin, ' ') << text.substr(0, end) << '\n';
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

void print_pointer_note(std::ostream& out, const shape_summary& data) {
  if (data.height == 0) return;
  print_wrapped(
      out,
      "pointer_structs is the cuBLAS-style pointer table, with a pointer for each matrix. "
      "double_pointer has one for each line, and its textbook recipe allocates every line.");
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
