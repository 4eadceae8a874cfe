#include "benchmarks/input/shape_spec.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "benchmarks/common/units.hpp"
#include "benchmarks/common/words.hpp"
#include "benchmarks/input/numbers.hpp"
#include "layouts/core/limits.cuh"

namespace layoutbench {
namespace {

std::uint32_t parse_length(std::string_view text, std::uint32_t least = 0) {
  return static_cast<std::uint32_t>(parse_count(text, least, layouts::max_row_length));
}

std::pair<std::uint32_t, std::uint32_t> parse_pair(std::string_view text, char separator,
                                                   std::uint32_t least) {
  const std::size_t middle = lowercase(text).find(separator, 1);  // a leading minus is a sign
  if (middle == std::string::npos) {
    throw usage_error(fmt::format("expected two numbers with '{}' between them", separator));
  }
  return {parse_length(text.substr(0, middle), least),
          parse_length(text.substr(middle + 1), least)};
}

shape_spec parse_fixed(std::string_view text) {
  const std::uint32_t length = parse_length(text);
  return uniform_spec{.shortest = length, .longest = length};
}

shape_spec parse_uniform(std::string_view text) {
  const auto [shortest, longest] = parse_pair(text, '-', 0);
  if (shortest > longest) {
    throw usage_error(fmt::format("the range is reversed; write uniform:{}-{}", longest, shortest));
  }
  return uniform_spec{.shortest = shortest, .longest = longest};
}

shape_spec parse_powerlaw(std::string_view text) {
  const auto alpha = to_real(text);
  if (!alpha || *alpha <= 0) throw usage_error(quote(text) + " is not a number above 0");
  return powerlaw_spec{.alpha = *alpha};
}

shape_spec parse_giant(std::string_view /*text*/) { return giant_spec{}; }

template <number_kind Kind>
shape_spec parse_file(std::string_view path) {
  return file_spec{.path = std::string(path), .kind = Kind};
}

/// "4" or "2-32".
uniform_spec parse_sides(std::string_view text) {
  if (text.find('-', 1) == std::string_view::npos)
    return {parse_length(text, 1), parse_length(text, 1)};
  const auto [shortest, longest] = parse_pair(text, '-', 1);
  if (shortest > longest)
    throw usage_error(fmt::format("the range is reversed; write {}-{}", longest, shortest));
  return {shortest, longest};
}

shape_spec parse_matrices(std::string_view text) {
  if (text == "-" || text.find_first_not_of("0123456789xX.eE+-") != std::string_view::npos)
    return parse_file<number_kind::sizes>(text);
  const std::size_t middle = lowercase(text).find('x');
  const bool square = middle == std::string::npos;
  const matrices_spec spec{parse_sides(text.substr(0, middle)),
                           parse_sides(square ? text : text.substr(middle + 1)), square};
  if (std::uint64_t{spec.heights.longest} * spec.widths.longest > layouts::max_row_length) {
    throw usage_error(fmt::format("one matrix is past the limit of {} elements",
                                  format_count(layouts::max_row_length)));
  }
  return spec;
}

struct form {
  std::string_view example;
  shape_spec (*parse)(std::string_view after_colon);
};

constexpr auto forms = std::to_array<form>({
    {"fixed:16", parse_fixed},
    {"uniform:1-31", parse_uniform},
    {"powerlaw:1.2", parse_powerlaw},
    {"giant", parse_giant},
    {"matrices:4x4", parse_matrices},
    {"lengths:FILE", parse_file<number_kind::lengths>},
    {"offsets:FILE", parse_file<number_kind::offsets>},
});

std::string_view before_colon(std::string_view text) { return text.substr(0, text.find(':')); }

std::string_view after_colon(std::string_view text) {
  return text.substr(std::min(before_colon(text).size() + 1, text.size()));
}

bool holds_several(std::string_view text) {
  return std::ranges::any_of(forms, [&](const form& each) {
    return mentions(text, "," + std::string(before_colon(each.example)) + ":") ||
           text.ends_with("," + std::string(each.example));
  });
}

}  // namespace

shape_spec parse_shape_spec(std::string_view text) {
  for (const auto& [example, parse] : forms) {
    if (before_colon(text) != before_colon(example)) continue;
    if (after_colon(text).empty() != after_colon(example).empty()) {
      throw usage_error(fmt::format("write it like {}", example));
    }
    if (!example.ends_with("FILE") && holds_several(text))
      throw usage_error("put a space between shapes, not a comma");
    return parse(after_colon(text));
  }
  return parse_file<number_kind::unstated>(text);
}

bool is_matrices(const shape_spec& spec) {
  const auto* file = std::get_if<file_spec>(&spec);
  return file != nullptr ? file->kind == number_kind::sizes
                         : std::holds_alternative<matrices_spec>(spec);
}

std::string shape_suggestion(std::string_view text) {
  if (before_colon(text).find_first_of("./") != std::string_view::npos) return "";
  if (!text.empty() && text.find_first_not_of("0123456789x-") == std::string_view::npos) {
    const char* kind = mentions(text, "-") ? "uniform" : "fixed";
    return fmt::format("; did you mean '{}:{}'?", mentions(text, "x") ? "matrices" : kind, text);
  }
  names known;
  for (const form& each : forms) known.emplace_back(before_colon(each.example));
  return suggestion(before_colon(text), known);
}

}  // namespace layoutbench
