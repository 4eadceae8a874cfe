#include "benchmarks/input/size_line.hpp"

#include <algorithm>
#include <cctype>

#include "benchmarks/common/words.hpp"

namespace layoutbench {

std::vector<std::string> split_sizes(std::string_view line) {
  constexpr std::string_view separators = ",;|xX\"()[]";
  constexpr std::string_view times = "×";
  std::string text(line);
  if (const std::size_t at = text.find(times); at != std::string::npos)
    std::fill_n(&text[at], times.size(), ' ');
  std::ranges::replace_if(
      text, [&](char letter) { return separators.find(letter) != std::string_view::npos; }, ' ');
  return words_in(text);
}

bool names_width_first(std::string_view heading) {
  static const names widths{"width", "widths", "w", "columns", "cols", "ncols", "ncol"};
  static const names heights{"height", "heights", "h", "rows", "nrows", "nrow", "lines"};
  std::string text = lowercase(heading);
  std::ranges::replace_if(
      text, [](unsigned char letter) { return std::isalpha(letter) == 0; }, ' ');
  const names words = words_in(text);
  const auto height = std::ranges::find_first_of(words, heights);
  return height != words.end() && std::ranges::find_first_of(words, widths) < height;
}

}  // namespace layoutbench
