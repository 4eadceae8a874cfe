// Names as people type them, and the messages about those that are wrong.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "benchmarks/common/errors.hpp"

namespace layoutbench {

using names = std::vector<std::string>;

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

inline bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Without any of `ignored` at either end.
std::string_view trim(std::string_view text, std::string_view ignored = " \t");

std::string lowercase(std::string_view text);

/// The trimmed pieces between commas, empty ones too.
names split_list(std::string_view text);

names lines_of(const std::string& text);
names words_in(const std::string& text);

/// Breaks `text` at spaces into lines of up to `width`, of which all but the first start with
/// `hanging` spaces.
names wrap(std::string_view text, std::size_t width, std::size_t hanging = 0);

/// Each line but the empty ones, after `spaces`.
std::string indented(const std::string& text, std::size_t spaces);

std::string join(const names& words, std::string_view separator = ", ");

/// In quotes, and cut short if it is long.
std::string quote(std::string_view text);

/// As one word of a shell command.
std::string shell_quote(const std::string& argument);

/// Whether an #include can name it: that has no way to write a quote, a backslash or a line break.
bool fits_in_quotes(std::string_view text);

inline bool contains(const names& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

/// Appends `word` unless it is already there.
inline void add_once(names& words, const std::string& word) {
  if (!contains(words, word)) words.push_back(word);
}

/// "; did you mean 'flattened'?", or nothing if no known name is close or means the same.
std::string suggestion(std::string_view typed, const names& known);

/// Returns `typed`, or throws a usage_error that suggests a name or lists them all.
std::string one_of(std::string_view typed, const names& known);

/// Calls `step`, putting `place` before the message of any usage_error from it.
template <class Step>
auto blaming(std::string_view place, const Step& step) {
  try {
    return step();
  } catch (const usage_error& error) {
    throw usage_error(std::string(place) + ": " + error.what());
  }
}

}  // namespace layoutbench
