#include "benchmarks/input/numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "benchmarks/common/units.hpp"
#include "benchmarks/common/words.hpp"

namespace layoutbench {
namespace {

struct size_unit {
  std::string_view name;
  std::size_t bytes;
};

// In the order that spell_size prefers; it never gets past "B".
constexpr auto size_units = std::to_array<size_unit>({
    {"TiB", 1ULL << 40},
    {"TB", 1'000'000'000'000},
    {"GiB", 1 << 30},
    {"GB", 1'000'000'000},
    {"MiB", 1 << 20},
    {"MB", 1'000'000},
    {"KiB", 1 << 10},
    {"kB", 1'000},
    {"B", 1},
    {"", 1},
    {"T", 1ULL << 40},
    {"G", 1 << 30},
    {"M", 1 << 20},
    {"K", 1 << 10},
});

template <class Number>
std::optional<Number> convert(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number value{};
  const char* const first = text.data();
  const char* const last = first + text.size();
  const auto [stop, error] = std::from_chars(first, last, value);
  if (error != std::errc{} || stop != last) return std::nullopt;
  return value;
}

[[noreturn]] void refuse(std::string_view text, std::string_view cause) {
  throw usage_error(fmt::format("{} {}", quote(text), cause));
}

[[noreturn]] void refuse_above(std::string_view text, std::string_view limit) {
  refuse(text, fmt::format("is past the limit of {}", limit));
}

}  // namespace

std::optional<double> to_real(std::string_view text) {
  const auto value = convert<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::uint64_t> to_count(std::string_view text) {
  if (const auto count = convert<std::uint64_t>(text)) return count;
  const auto real = to_real(text);
  if (!real || *real < 0 || *real >= 0x1p64) return std::nullopt;
  const auto count = static_cast<std::uint64_t>(*real);
  return static_cast<double>(count) == *real ? std::optional(count) : std::nullopt;
}

std::uint64_t parse_count(std::string_view text, std::uint64_t least, std::uint64_t most) {
  const auto count = to_count(text);
  if (!count) {
    const auto real = to_real(text);
    if (!real) refuse(text, "is not a number");
    if (*real < 0) refuse(text, "is negative");
    if (*real != std::floor(*real)) refuse(text, "is not a whole number");
  }
  if (!count || *count > most) refuse_above(text, format_count(most));
  if (*count < least) refuse(text, fmt::format("is less than {}", least));
  return *count;
}

std::size_t parse_size(std::string_view text) {
  const std::size_t unit_start = text.find_last_of("0123456789.") + 1;
  const auto number = to_real(trim(text.substr(0, unit_start)));
  const std::string unit_name = lowercase(trim(text.substr(unit_start)));
  const auto* const unit = std::ranges::find(
      size_units, unit_name, [](const size_unit& each) { return lowercase(each.name); });
  if (!number || unit == size_units.end()) {
    refuse(text, "is not a size; write it like 256MiB, 1.5GiB or 1GB");
  }
  const double bytes = *number * static_cast<double>(unit->bytes);
  if (bytes < 1) refuse(text, "is less than one byte");
  if (bytes > static_cast<double>(max_payload_bytes)) {
    refuse_above(text, format_bytes(max_payload_bytes));
  }
  return static_cast<std::size_t>(std::round(bytes));
}

std::string spell_size(std::size_t bytes) {
  const auto& unit = *std::ranges::find_if(
      size_units, [&](const size_unit& each) { return bytes % each.bytes == 0; });
  return fmt::format("{}{}", bytes / unit.bytes, unit.name);
}

}  // namespace layoutbench
