// Quantities as people read them: three significant digits and a unit.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace layoutbench {

/// 0 if `whole` is.
inline double ratio(std::size_t part, std::size_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

/// "1.25 ms". ASCII only ("us"), so that a string's size is its width in a table.
std::string format_seconds(double seconds);

/// "256 MiB": binary units, as memory is sold.
std::string format_bytes(std::size_t bytes);

/// "47.1 GB/s": decimal units, as bandwidth is quoted.
std::string format_rate(double bytes_per_second);

/// "29.6 G/s".
std::string format_frequency(double per_second);

/// "2.35x".
std::string format_ratio(double factor);

/// "85%".
std::string format_percent(double share);

/// "4,194,304".
std::string format_count(std::size_t count);

/// "1 row", "2,003 rows", "100 passes".
std::string format_count(std::size_t count, std::string_view singular, std::string_view plural);

}  // namespace layoutbench
