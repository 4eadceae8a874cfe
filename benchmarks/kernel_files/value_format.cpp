#include "benchmarks/kernel_files/value_format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>

#include "benchmarks/cases/host_rows.hpp"

namespace layoutbench {
namespace {

template <class T>
T load(const std::byte* at) {
  T value;
  std::memcpy(&value, at, sizeof(T));
  return value;
}

template <class T>
void store(std::byte* at, T value) {
  std::memcpy(at, &value, sizeof(T));
}

/// A 16-bit float: the host has no type for either.
template <int FractionBits>
struct short_float {
  static constexpr int top_exponent = (1 << (15 - FractionBits)) - 1;
  static constexpr int one = 1 << FractionBits;
  std::uint16_t bits;

  short_float() = default;
  /// Exact for small numbers other than 0.
  explicit short_float(int number) {
    const int exponent = std::ilogb(number);
    bits =
        static_cast<std::uint16_t>((number < 0 ? 0x8000 : 0) + (exponent + top_exponent / 2) * one +
                                   (std::abs(number) * one >> exponent) - one);
  }

  explicit operator double() const {
    const int exponent = (bits & 0x7fff) / one;
    const int fraction = bits % one;
    double size = std::ldexp(fraction + (exponent > 0 ? one : 0),
                             std::max(exponent, 1) - top_exponent / 2 - FractionBits);
    if (exponent == top_exponent) size = fraction == 0 ? INFINITY : NAN;
    return bits < 0x8000 ? size : -size;
  }
};

struct number_type {
  const char* name;
  std::size_t bytes;
  double tolerance;  // 0 for integers
  void (*write)(std::byte*, int);
  double (*read)(const std::byte*);
};

template <class T>
constexpr number_type number(const char* name, double tolerance = 0) {
  return {name, sizeof(T), tolerance,
          [](std::byte* at, int value) {
            if constexpr (std::is_same_v<T, bool>) return store(at, value > 0);
            store(at, static_cast<T>(std::is_unsigned_v<T> ? std::abs(value) : value));
          },
          [](const std::byte* at) {
            return static_cast<double>(
                load<std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>>(at));
          }};
}

/// In the order of member_tag, which starts with the padding.
constexpr std::array number_types{
    number<bool>("bool"),
    number<std::uint8_t>("byte"),
    number<std::int8_t>("signed char"),
    number<std::int16_t>("short"),
    number<std::int32_t>("int"),
    number<std::int64_t>("long"),
    number<std::uint8_t>("unsigned char"),
    number<std::uint16_t>("unsigned short"),
    number<std::uint32_t>("unsigned"),
    number<std::uint64_t>("unsigned long"),
    number<short_float<10>>("__half", 1e-2),
    number<short_float<7>>("__nv_bfloat16", 5e-2),
    number<float>("float", 1e-4),
    number<double>("double", 1e-10),
};

const number_type& type_of(member_tag tag) {
  return number_types[static_cast<std::size_t>(tag) - 1];
}

/// The member that starts at `offset`. A bit-field leaves part of a tag, and so is hidden.
member member_at(byte_span tags, std::size_t offset) {
  const member named{offset, static_cast<member_tag>(tags[offset])};
  const bool is_whole = named.tag <= member_tag::f64 && offset + named.bytes() <= tags.size() &&
                        std::ranges::all_of(tags.subspan(offset, named.bytes()),
                                            [&](std::byte each) { return each == tags[offset]; });
  return is_whole ? named : member{offset, member_tag::hidden};
}

/// The median size of a member's finite values, from an even sample of them.
double usual_size(byte_span values, std::size_t value_bytes, const member& which) {
  constexpr std::size_t most_samples = 1000;
  const std::size_t step = (values.size() / value_bytes / most_samples + 1) * value_bytes;
  std::vector<double> sizes;
  for (std::size_t at = which.offset; at < values.size(); at += step) {
    const double size = std::abs(type_of(which.tag).read(&values[at]));
    if (std::isfinite(size)) sizes.push_back(size);
  }
  if (sizes.empty()) return 0;
  const auto middle = sizes.begin() + (std::ssize(sizes) - 1) / 2;
  std::ranges::nth_element(sizes, middle);
  return *middle;
}

/// Calls differs(place, member) for each member whose bytes differ, until it returns false.
template <class Differs>
bool for_each_difference(const value_format& format, byte_span a, byte_span b,
                         const Differs& differs) {
  if (a.empty() || std::memcmp(a.data(), b.data(), a.size()) == 0) return true;
  for (std::size_t value = 0; value < a.size(); value += format.bytes) {
    for (const member& each : format.members) {
      const std::size_t at = value + each.offset;
      if (std::memcmp(&a[at], &b[at], each.bytes()) != 0 && !differs(at, each)) return false;
    }
  }
  return true;
}

void require_agreement(const value_format& format, double relative, byte_span found,
                       byte_span expected) {
  std::map<std::size_t, double> usual_sizes;  // by offset
  for_each_difference(format, found, expected, [&](std::size_t at, const member& which) {
    const number_type& type = type_of(which.tag);
    const double ours = type.read(&found[at]);
    const double theirs = type.read(&expected[at]);
    // Poison reads as a tiny number, which would pass for 0.
    const bool unwritten = detail::is_unwritten(found.subspan(at, type.bytes));
    if (type.tolerance > 0 && !unwritten) {
      if (std::isnan(ours) && std::isnan(theirs)) return true;
      const auto [usual, is_new] = usual_sizes.try_emplace(which.offset);
      if (is_new) usual->second = usual_size(expected, format.bytes, which);
      const double allowed =
          (relative > 0 ? relative : type.tolerance) * std::max(std::abs(theirs), usual->second);
      if (std::isfinite(theirs) && std::abs(ours - theirs) <= allowed) return true;
    }
    const int digits = which.tag == member_tag::f32 ? 9 : 17;
    throw wrong_result(fmt::format(
        "{}value {} is {} against {:.{}g}",
        format.members.size() > 1 ? fmt::format("the {} at byte {} of ", type.name, which.offset)
                                  : "",
        at / format.bytes, unwritten ? "unwritten" : fmt::format("{:.{}g}", ours, digits), theirs,
        digits));
  });
}

}  // namespace

std::size_t member::bytes() const { return type_of(tag).bytes; }
const char* member::type_name() const { return type_of(tag).name; }

value_format::value_format(const type_facts& facts, byte_span tags)
    : bytes(facts.bytes), alignment(facts.alignment) {
  for (std::size_t offset = 0; offset < tags.size();) {
    const bool is_padding = static_cast<member_tag>(tags[offset]) == member_tag::padding;
    offset += is_padding ? 1 : members.emplace_back(member_at(tags, offset)).bytes();
  }
  lists_numbers = facts.numbers > 0 && facts.numbers == members.size() &&
                  std::ranges::count(members, member_tag::hidden, &member::tag) == 0;
}

void value_format::fill(std::span<std::byte> values, std::uint64_t seed) const {
  std::ranges::fill(values, std::byte{});
  std::uint64_t index = 0;
  for (std::size_t value = 0; value < values.size(); value += bytes) {
    for (const member& each : members) {
      std::byte* at = &values[value + each.offset];
      if (each.tag != member_tag::hidden || alignment < sizeof(float)) {
        type_of(each.tag).write(at, sample_value<int>(seed, index++));
      } else {
        // Words that are ordinary floats are ordinary doubles too, so no arithmetic meets a NaN.
        const auto word = std::bit_cast<std::array<std::byte, sizeof(float)>>(
            sample_value<float>(~seed, (value + each.offset) / sizeof(float)));
        *at = word[each.offset % sizeof(float)];
      }
    }
  }
}

bool value_format::same(byte_span a, byte_span b) const {
  return for_each_difference(*this, a, b, [](std::size_t, const member&) { return false; });
}

result_check value_format::unchanged() const {
  return {[format = *this](byte_span found, byte_span expected) {
    if (!format.same(found, expected)) throw wrong_result("it has been changed");
  }};
}

result_check value_format::agreement(double relative) const {
  double loosest = 0;
  for (const member& each : members) loosest = std::max(loosest, type_of(each.tag).tolerance);
  result_check check{[format = *this, relative](byte_span found, byte_span expected) {
    require_agreement(format, relative, found, expected);
  }};
  if (loosest > 0) check.tolerance = {.relative = relative > 0 ? relative : loosest};
  return check;
}

}  // namespace layoutbench
