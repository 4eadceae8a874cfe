#include "benchmarks/common/units.hpp"

#include <fmt/core.h>

#include <cmath>
#include <initializer_list>

namespace layoutbench {
namespace {

std::string three_digits(double value) {
  // The bounds are where rounding would add a digit.
  int decimals = 0;
  if (std::abs(value) < 99.95) decimals = 1;
  if (std::abs(value) < 9.995) decimals = 2;
  return value == 0 ? "0" : fmt::format("{:.{}f}", value, decimals);
}

/// `value` is in the first of `units`, and each further one is `step` times larger.
std::string scaled(double value, double step, std::initializer_list<std::string_view> units) {
  const auto* unit = units.begin();
  for (; value >= 999.5 && unit + 1 != units.end(); ++unit) value /= step;
  return fmt::format("{} {}", three_digits(value), *unit);
}

}  // namespace

std::string format_seconds(double seconds) {
  return seconds == 0 ? "0 s" : scaled(seconds * 1e9, 1000, {"ns", "us", "ms", "s"});
}

std::string format_bytes(std::size_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  return scaled(static_cast<double>(bytes) / 1024, 1024,
                {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"});
}

std::string format_rate(double bytes_per_second) {
  return scaled(bytes_per_second, 1000, {"B/s", "kB/s", "MB/s", "GB/s"});
}

std::string format_frequency(double per_second) {
  return scaled(per_second, 1000, {"/s", "k/s", "M/s", "G/s"});
}

std::string format_ratio(double factor) { return three_digits(factor) + "x"; }

std::string format_percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string format_count(std::size_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string format_count(std::size_t count, std::string_view singular, std::string_view plural) {
  return fmt::format("{} {}", format_count(count), count == 1 ? singular : plural);
}

}  // namespace layoutbench
