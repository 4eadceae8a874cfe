#include "benchmarks/common/words.hpp"

#include <fmt/core.h>

#include <cctype>
#include <iterator>
#include <map>
#include <numeric>
#include <sstream>
#include <utility>

namespace layoutbench {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

/// The last space that fits and does not part a number from its unit, or else the end.
std::size_t line_end(std::string_view text, std::size_t width) {
  if (text.size() <= width) return text.size();
  for (std::size_t end = width; end > 0; --end) {
    if (text[end] == ' ' && (text[end - 1] < '0' || text[end - 1] > '9')) return end;
  }
  return text.size();
}

/// Our name for what the field calls `word`, or nothing.
std::string our_name_for(const std::string& word) {
  static const std::map<std::string, std::string> ours{
      {"csr", "flattened"}, {"ell", "transposed"}, {"sell", "sliced"},   {"aosoa", "tiled"},
      {"float", "f32"},     {"float32", "f32"},    {"double", "f64"},    {"float64", "f64"},
      {"half", "f16"},      {"float16", "f16"},    {"bfloat16", "bf16"}, {"int", "i32"},
      {"int32", "i32"},     {"int64", "i64"},      {"char", "u8"},       {"uint8", "u8"}};
  return ours.contains(word) ? ours.at(word) : "";
}

}  // namespace

std::string_view trim(std::string_view text, std::string_view ignored) {
  text.remove_prefix(std::min(text.find_first_not_of(ignored), text.size()));
  return text.substr(0, text.find_last_not_of(ignored) + 1);
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return lower;
}

names split_list(std::string_view text) {
  names pieces;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t comma = std::min(text.find(',', start), text.size());
    pieces.emplace_back(trim(text.substr(start, comma - start)));
    start = comma + 1;
  }
  return pieces;
}

names lines_of(const std::string& text) {
  names lines;
  std::istringstream in(text);
  for (std::string line; std::getline(in, line);) lines.push_back(line);
  return lines;
}

names words_in(const std::string& text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

names wrap(std::string_view text, std::size_t width, std::size_t hanging) {
  names lines;
  for (std::size_t margin = 0; !text.empty(); margin = hanging) {
    const std::size_t end = line_end(text, width - margin);
    lines.emplace_back(margin, ' ').append(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string indented(const std::string& text, std::size_t spaces) {
  std::string all;
  for (const std::string& line : lines_of(text))
    all += std::string(line.empty() ? 0 : spaces, ' ') + line + "\n";
  return all;
}

std::string join(const names& words, std::string_view separator) {
  std::string text;
  for (const auto& word : words) {
    if (&word != &words.front()) text += separator;
    text += word;
  }
  return text;
}

std::string shell_quote(const std::string& argument) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("%+,-./:=@_").find(static_cast<char>(letter)) != std::string::npos;
  };
  if (!argument.empty() && std::ranges::all_of(argument, is_plain)) return argument;
  std::string quoted = "'";
  for (const char letter : argument) quoted += letter == '\'' ? R"('\'')" : std::string{letter};
  return quoted + "'";
}

bool fits_in_quotes(std::string_view text) {
  return text.find_first_of("\"\\\n\r") == std::string_view::npos;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 60;
  return fmt::format("'{}{}'", text.substr(0, longest), text.size() > longest ? "..." : "");
}

std::string suggestion(std::string_view typed, const names& known) {
  const std::string wanted = lowercase(typed);
  const std::size_t letters = trim(wanted, "-").size();
  const auto distance = [&](const std::string& name) -> std::size_t {
    if (name == our_name_for(wanted)) return 0;
    const std::size_t edits = edit_distance(wanted, name);
    const bool abbreviated = letters >= 3 && name.starts_with(wanted);
    return abbreviated ? std::min<std::size_t>(edits, 1) : edits;
  };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  const std::size_t tolerance = std::min<std::size_t>(letters / 2, 3);
  if (nearest == known.end() || distance(*nearest) > tolerance) return "";
  return fmt::format("; did you mean '{}'?", *nearest);
}

std::string one_of(std::string_view typed, const names& known) {
  if (contains(known, typed)) return std::string(typed);
  const std::string hint = suggestion(typed, known);
  throw usage_error(fmt::format("unknown name {}{} The choices are {}.", quote(typed),
                                hint.empty() ? "." : hint, join(known)));
}

}  // namespace layoutbench
