#include "benchmarks/input/lengths_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <istream>
#include <numeric>
#include <optional>
#include <string_view>
#include <utility>

#include "benchmarks/common/units.hpp"
#include "benchmarks/common/words.hpp"
#include "benchmarks/input/numbers.hpp"
#include "benchmarks/input/size_line.hpp"
#include "layouts/core/limits.cuh"

namespace layoutbench {
namespace {

constexpr std::string_view richer_formats = "scripts/lengths.py reads other formats";
constexpr std::string_view separators = " \t,;|";

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_letter(unsigned char letter) { return std::isalpha(letter) != 0; }
bool is_control(unsigned char letter) { return letter < ' ' && letter != '\t'; }

/// "2.000" is two in some countries and two thousand in others.
bool could_be_thousands(std::string_view number) {
  return number.ends_with(".000") && number.size() <= 7 && number.front() != '0';
}

/// Whether `text` is what a spreadsheet or NumPy writes where a number is missing.
bool is_missing_value(std::string_view text) {
  static const names spellings{"nan",  "-nan", "inf",  "-inf",    "na",    "n/a",    "<na>",
                               "null", "none", "#n/a", "#div/0!", "#ref!", "#name?", "#value!"};
  return contains(spellings, lowercase(text));
}

/// Text from a web page or a spreadsheet may have no-break spaces.
std::string with_plain_spaces(std::string_view line) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  std::string text(line);
  for (std::size_t at = 0; (at = text.find(no_break_space, at)) != std::string::npos;)
    text.replace(at, no_break_space.size(), " ");
  return text;
}

/// A line without its comment, and without the quotes and empty cells that a spreadsheet adds.
std::string_view content_of(std::string_view line) {
  constexpr std::string_view padding = " \t,;\"";
  if (line == R"("")") return line;  // pandas' missing value, not an empty line
  line = trim(line, padding);
  if (line.empty() || line.starts_with('%') || line.starts_with("//")) return "";
  const std::size_t comment = line.find('#');
  if (comment == std::string_view::npos || is_missing_value(line)) return line;
  return trim(line.substr(0, comment), padding);
}

/// Whether `text`, above the first number, is a title or a header rather than a damaged number.
bool is_heading(std::string_view text) {
  if (to_real(text) || is_missing_value(text)) return false;
  if (std::ranges::none_of(text, is_digit)) return true;
  // In "1e3 2e3" and "12x" no word starts with a letter.
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool starts_word = i == 0 || separators.find(text[i - 1]) != std::string_view::npos;
    if (starts_word && is_letter(text[i])) return true;
  }
  return false;
}

bool looks_like_size(std::string_view text) {
  const names values = split_sizes(text);
  return values.size() == 2 && to_count(values[0]) && to_count(values[1]);
}

/// Turns lines into lengths.
class line_reader {
 public:
  line_reader(number_kind kind, std::size_t max_rows) : kind_(kind), max_rows_(max_rows) {}

  void take(std::string_view line) {
    ++lines_;
    while (line.starts_with(' ')) line.remove_prefix(1);
    if (const auto number = to_count(line);
        number && kind_ != number_kind::sizes) {  // nearly every line, of tens of millions
      take_number(*number, line);
    } else {
      take_text(line.substr(line.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
    }
  }

  lengths_file finish() && {
    if (!previous_) {
      throw usage_error(headings_ == 0 ? "it holds no numbers" : no_line_fits());
    }
    if (!doubt_.empty() && !point_is_decimal_) throw usage_error(doubt_);
    if (lengths_.empty()) throw usage_error("one offset makes no row; n rows take n + 1 offsets");
    if (could_be_offsets() && lengths_.size() > 1) refuse_to_guess();

    std::string read_as = kind_ == number_kind::offsets
                              ? fmt::format("{} offsets from {}", format_count(lengths_.size() + 1),
                                            format_count(first_))
                              : format_count(lengths_.size(), "length", "lengths");
    if (kind_ == number_kind::sizes) {
      read_as = format_count(lengths_.size(), "size", "sizes") +
                (width_first_ ? ", each a width and a height" : ", each a height and a width");
    }
    if (elements_ && columns_.size() < *elements_) {
      throw usage_error(fmt::format("it ends after {} of its {} column indices",
                                    format_count(columns_.size()), format_count(*elements_)));
    }
    if (elements_) read_as += " with column indices";
    if (headings_ > 0) {
      // Quoted, so that a damaged first number cannot pass unseen for a heading.
      read_as += fmt::format(", after {} ending with {}",
                             format_count(headings_, "heading line", "heading lines"),
                             quote(last_heading_));
    }
    return {.lengths = std::move(lengths_),
            .read_as = read_as,
            .columns = std::move(columns_),
            .sizes = std::move(sizes_)};
  }

 private:
  void take_text(std::string_view as_saved) {
    const std::string line = with_plain_spaces(as_saved);
    const std::string_view text = content_of(line);
    if (text.empty()) {
      take_comment(lowercase(trim(line, " \t#,;\"")));
    } else if (!previous_ && starts_no_data(text)) {
      last_heading_ = text;
      width_first_ = width_first_ || names_width_first(text);
      if (++headings_ > max_heading_lines) {
        throw usage_error("still " + no_line_fits());
      }
    } else if (kind_ == number_kind::sizes) {
      take_size(text);
    } else if (kind_ == number_kind::unstated && !previous_ && looks_like_size(text)) {
      throw usage_error(fmt::format(
          "{} has several values, or a separator within one; put one plain number on each line, "
          "or for heights and widths write matrices:FILE ({})",
          quote(text), richer_formats));
    } else if ((is_digit(text.back()) || text.starts_with('[')) &&
               text.find_first_of(separators) != std::string_view::npos) {
      throw usage_error(
          fmt::format("{} has several values, or a separator within one; put one plain number on "
                      "each line ({})",
                      quote(text), richer_formats));
    } else {
      take_number(parse_count(text), text);
    }
  }

  [[nodiscard]] bool starts_no_data(std::string_view text) const {
    // "0,1" is the header that pandas gives to two columns with no names.
    if (kind_ == number_kind::sizes)
      return text == "0,1" || (is_heading(text) && !looks_like_size(text));
    return is_heading(text);
  }

  [[nodiscard]] std::string no_line_fits() const {
    return kind_ == number_kind::sizes ? "no line is a height and a width"
                                       : fmt::format("no line is one number; {}", richer_formats);
  }

  void take_size(std::string_view text) {
    const names values = split_sizes(text);
    if (values.size() != 2) {
      throw usage_error(fmt::format(
          "{} has {}; put a height and a width on each line, and no index or thousands separator",
          quote(text), format_count(values.size(), "value", "values")));
    }
    const auto side = [&](const std::string& value) {
      if (value.size() == 3 && value[0] == '0' && is_digit(value[1]))
        throw usage_error(quote(text) + " could be one number with a thousands separator");
      if (!point_is_decimal_ && value.find('.') != std::string::npos) take_point(value);
      return static_cast<std::uint32_t>(parse_count(value, 0, layouts::max_row_length));
    };
    const layouts::matrix_size size{side(values[width_first_ ? 1 : 0]),
                                    side(values[width_first_ ? 0 : 1])};
    previous_ = std::uint64_t{size.height} * size.width;
    add_row(*previous_);
    sizes_.push_back(size);
    all_sides_ += std::max(size.height, size.width);
    if (all_sides_ > layouts::max_row_length)
      throw usage_error(
          fmt::format("the sides add up to more than {}", format_count(layouts::max_row_length)));
  }

  void take_comment(const std::string& words) {
    if (kind_ == number_kind::sizes) {
      width_first_ = width_first_ || (!previous_ && names_width_first(words));
      return;
    }
    if (previous_ && words == "column indices")
      elements_ = std::accumulate(lengths_.begin(), lengths_.end(), std::size_t{0});
    if (previous_ || kind_ != number_kind::unstated) return;
    if (words == "lengths") kind_ = number_kind::lengths;
    if (words == "offsets") kind_ = number_kind::offsets;
  }

  void take_number(std::uint64_t number, std::string_view text) {
    if (!point_is_decimal_ && text.find('.') != std::string_view::npos) take_point(text);
    if (elements_) return add_column(number, *elements_);
    const auto previous = std::exchange(previous_, number);
    if (!previous) first_ = number;
    if (previous && number < *previous) has_fallen_ = true;

    if (kind_ != number_kind::offsets) {
      add_row(number);
    } else if (previous) {
      if (has_fallen_) {
        throw usage_error(fmt::format("offsets never fall, but {} follows {}", number, *previous));
      }
      add_row(number - *previous);
    }
  }

  /// One number such as "0.000" or "12.0" settles what the point means in the whole file.
  void take_point(std::string_view number) {
    point_is_decimal_ = !could_be_thousands(number);
    if (doubt_.empty()) {
      doubt_ = fmt::format(
          "line {}: the point in {} could mark decimals or thousands; save the numbers without it",
          lines_, quote(number));
    }
  }

  void add_row(std::uint64_t length) {
    if (length > layouts::max_row_length) {
      throw usage_error(fmt::format("a row of {} elements is past the limit of {}{}",
                                    format_count(length), format_count(layouts::max_row_length),
                                    could_be_offsets() ? "; for offsets write offsets:FILE" : ""));
    }
    if (lengths_.size() == max_rows_) {
      throw usage_error(fmt::format("more than {} rows, the most that fit on this machine",
                                    format_count(max_rows_)));
    }
    lengths_.push_back(static_cast<std::uint32_t>(length));
  }

  void add_column(std::uint64_t column, std::size_t elements) {
    if (column >= INT32_MAX) {
      throw usage_error(fmt::format("column {} is past the limit of {}", format_count(column),
                                    format_count(INT32_MAX - 1)));
    }
    if (columns_.size() == elements) {
      throw usage_error(
          fmt::format("more column indices than the rows' {} elements", format_count(elements)));
    }
    columns_.push_back(static_cast<std::uint32_t>(column));
  }

  [[nodiscard]] bool could_be_offsets() const {
    return kind_ == number_kind::unstated && first_ == 0 && !has_fallen_;
  }

  [[noreturn]] static void refuse_to_guess() {
    throw usage_error(
        "the numbers start at 0 and never fall, so they could be lengths or offsets; "
        "write lengths:FILE or offsets:FILE");
  }

  number_kind kind_;
  std::size_t max_rows_;
  std::vector<std::uint32_t> lengths_;
  std::optional<std::size_t> elements_;  // once the lengths have ended, and the columns begun
  std::vector<std::uint32_t> columns_;
  std::vector<layouts::matrix_size> sizes_;
  std::size_t all_sides_ = 0;
  bool width_first_ = false;
  std::size_t lines_ = 0;
  std::size_t headings_ = 0;
  std::string last_heading_;
  std::uint64_t first_ = 0;
  std::optional<std::uint64_t> previous_;
  bool has_fallen_ = false;
  bool point_is_decimal_ = false;
  std::string doubt_;  // about the first number with a point
};

/// Calls `take` with each line, ended by LF, CRLF or CR, and adds the line's number to its errors.
/// Unlike std::getline it holds no more than one block, however long a line is.
template <class Take>
void for_each_line(std::istream& in, const Take& take) {
  constexpr std::size_t block_bytes = std::size_t{1} << 16;
  std::string block(block_bytes, '\0');
  std::size_t carried = 0;  // the start of a line that the last block left unfinished
  std::size_t line_number = 1;
  char last_ending = '\n';
  try {
    while (in) {
      in.read(&block[carried], static_cast<std::streamsize>(block_bytes - carried));
      std::string_view rest(block.data(), carried + static_cast<std::size_t>(in.gcount()));
      while (true) {
        const std::string_view line(rest.begin(), std::ranges::find_if(rest, [](char letter) {
                                      return is_control(letter);
                                    }));
        if (line.size() > max_line_bytes) {
          throw usage_error(fmt::format("longer than the limit of {} bytes; put one number on each",
                                        format_count(max_line_bytes)));
        }
        if (line.size() == rest.size()) break;
        const char ending = rest[line.size()];
        if (ending != '\n' && ending != '\r') {
          throw usage_error(
              fmt::format("binary or UTF-16 data; save it as UTF-8 text ({})", richer_formats));
        }
        if (const bool ends_crlf = line.empty() && last_ending == '\r' && ending == '\n';
            !ends_crlf) {
          take(line);
          ++line_number;
        }
        last_ending = ending;
        rest.remove_prefix(line.size() + 1);
      }
      carried = rest.size();
      std::char_traits<char>::move(block.data(), rest.data(), rest.size());
    }
    if (in.bad()) throw usage_error("reading failed");
    take(std::string_view(block).substr(0, carried));
  } catch (const usage_error& error) {
    throw usage_error(fmt::format("line {}: {}", line_number, error.what()));
  }
}

}  // namespace

lengths_file read_lengths(std::istream& in, number_kind kind, std::size_t max_rows) {
  line_reader reader(kind, max_rows);
  for_each_line(in, [&](std::string_view line) { reader.take(line); });
  return std::move(reader).finish();
}

}  // namespace layoutbench
