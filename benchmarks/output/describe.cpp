#include "benchmarks/output/describe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <ostream>
#include <utility>

#include "benchmarks/common/units.hpp"
#include "benchmarks/common/words.hpp"
#include "benchmarks/output/text.hpp"

namespace layoutbench {
namespace {

text_table quantile_table(const shape& data) {
  constexpr auto quantiles = std::to_array<std::pair<const char*, std::size_t>>(
      {{"25%", 250}, {"median", 500}, {"75%", 750}, {"90%", 900}, {"99%", 990}, {"99.9%", 999}});
  names headings{"", "elements", "mean", "min"};
  names cells{"lengths", format_count(data.elements),
              fmt::format("{:.2f}", ratio(data.elements, data.rows)),
              format_count(data.min_length)};
  // Each search leaves the longer rows after it, so the next looks only at those.
  auto lengths = data.lengths;
  auto searched = lengths.begin();
  for (const auto& [name, per_mille] : quantiles) {
    const auto rank = static_cast<std::ptrdiff_t>(((data.rows * per_mille) - 1) / 1000);
    std::nth_element(searched, lengths.begin() + rank, lengths.end());
    searched = lengths.begin() + rank;
    headings.emplace_back(name);
    cells.push_back(format_count(*searched));
  }
  headings.emplace_back("max");
  cells.push_back(format_count(data.max_length));
  return {.rows = {headings, cells}};
}

/// Lengths by powers of two: 0, 1, 2-3, 4-7 and so on.
text_table histogram(const shape& data) {
  struct bin {
    std::size_t rows = 0;
    std::size_t elements = 0;
  };
  std::array<bin, 33> bins{};
  for (const std::uint32_t length : data.lengths) {
    bin& into = bins[static_cast<std::size_t>(std::bit_width(length))];
    ++into.rows;
    into.elements += length;
  }
  constexpr std::size_t bar_width = 30;
  const std::size_t fullest = std::ranges::max(bins, {}, &bin::rows).rows;
  text_table table{.rows = {{"length", "", "rows", "of rows", "of data"}}, .left_columns = 2};
  for (std::size_t bits = 0; bits < bins.size(); ++bits) {
    const auto [rows, elements] = bins[bits];
    if (rows == 0) continue;
    const std::size_t end = std::size_t{1} << bits;
    const std::size_t low = std::max(end / 2, data.min_length);
    const std::size_t high = std::min(end - 1, data.max_length);
    table.rows.push_back({format_count(low) + (low == high ? "" : "-" + format_count(high)),
                          std::string(rows * bar_width / fullest, '#'), format_count(rows),
                          fmt::format("{:.1f}%", 100 * ratio(rows, data.rows)),
                          fmt::format("{:.1f}%", 100 * ratio(elements, data.elements))});
  }
  return table;
}

void print_memory(std::ostream& out, const shape& data, const std::vector<layout_memory>& memory) {
  text_table table{.rows = {{"layout", "recipe", "memory", "of the data"}}, .left_columns = 2};
  names refusals;
  for (const auto& [layout, recipe, bytes, refusal] : memory) {
    if (refusal.empty()) {
      table.rows.push_back(
          {layout, recipe, format_bytes(bytes),
           data.payload_bytes > 0 ? format_ratio(ratio(bytes, data.payload_bytes)) : ""});
    } else {
      table.rows.push_back({layout, recipe, "-", ""});
      add_once(refusals, fmt::format("{} cannot hold it: {}", layout, refusal));
    }
  }
  table.print(out);
  print_pointer_note(out, data);
  for (const std::string& line : refusals) print_wrapped(out, line);
}

/// Such as "float", or "16 bytes: float, float, int".
std::string format_in_words(const value_format& format) {
  constexpr std::size_t most_named = 12;
  names types;
  for (const member& each : format.members) types.emplace_back(each.type_name());
  if (format.is_one_number()) return types[0];
  if (types.size() > most_named) {
    types.resize(most_named);
    types.emplace_back("...");
  }
  if (std::ranges::count(format.members, member_tag::hidden, &member::tag) ==
      std::ssize(format.members))
    return fmt::format("{} bytes of a class that hides its members", format.bytes);
  return fmt::format("{} bytes: {}", format.bytes, join(types));
}

}  // namespace

void print_kernel_file(std::ostream& out, const kernel_file& file) {
  out << fmt::format("== {}: compiled for sm_{}\n", file.path, file.settings.architecture);
  const auto print = [&](std::string_view heading, const std::string& text) {
    print_wrapped(out, fmt::format("{}: {}", heading, text));
  };
  print("Element", format_in_words(file.element) +
                       (file.make_elements_symbol.empty() ? "" : "; from make_element"));
  print("Result", file.result ? format_in_words(*file.result) : "none");
  print("Threads per row", std::to_string(file.facts.threads_per_row));
  names compiled;
  names refused;
  for (const kernel_build& build : file.builds) {
    if (build.error.empty()) add_once(compiled, build.view.name());
  }
  print("Compiles for", join(compiled));
  for (const kernel_build& build : file.builds) {
    if (build.error.empty() || contains(refused, build.view.layout)) continue;
    refused.push_back(build.view.layout);
    print("Skipped on " + build.view.layout, build.error);
  }
  if (!file.only_aos.empty()) print_wrapped(out, file.only_aos);
  if (!file.calls_row_for && file.facts.threads_per_row < layouts::slice_rows) {
    print_wrapped(out,
                  "It does not call layouts::row_for, so in sorted_sliced its loads will not be "
                  "coalesced, and it will gain nothing from the sorting.");
  }
  out << '\n';
}

void print_description(std::ostream& out, const shape& data,
                       const std::vector<layout_memory>& memory) {
  print_shape_heading(out, data);
  out << '\n';
  if (data.min_length < data.max_length) {
    for (const text_table& table : {quantile_table(data), histogram(data)}) {
      table.print(out);
      out << '\n';
    }
  }
  print_memory(out, data, memory);
  out << '\n';
}

void print_catalog(std::ostream& out, const catalog& known, const names& devices) {
  const auto print = [&](std::string_view heading, const std::string& text) {
    constexpr std::size_t margin = 11;
    out << join(wrap(fmt::format("{:<{}}{}", heading, margin, text), prose_width, margin), "\n")
        << '\n';
  };
  print("layouts", join(known.layouts));
  print("fields", join(known.fields));
  print("recipes", join(known.recipes));
  print("workloads", join(known.workloads));
  print("schedules", join(known.schedules));
  print("types", join(known.types));
  print("sources", join(known.sources));
  print("phases", join(known.phases));
  for (const std::string& device : devices)
    print(&device == &devices.front() ? "devices" : "", device);
}

}  // namespace layoutbench
