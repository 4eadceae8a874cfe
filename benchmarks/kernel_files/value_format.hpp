// A type that is known only when the program runs: a kernel file's elements or results.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "benchmarks/cases/check.hpp"
#include "benchmarks/kernel_files/facts.hpp"

namespace layoutbench {

struct member {
  std::size_t offset;
  member_tag tag;

  [[nodiscard]] std::size_t bytes() const;
  /// As C++ spells it, such as "float".
  [[nodiscard]] const char* type_name() const;
  bool operator==(const member&) const = default;
};

struct value_format {
  std::size_t bytes = 0;
  std::size_t alignment = 0;
  std::vector<member> members;  // what is hidden counts as one for each byte
  bool lists_numbers = false;   // a number for each member, between braces, makes one

  value_format() = default;
  /// `tags` has one for each byte, but may leave out padding at the end.
  value_format(const type_facts& facts, byte_span tags);

  bool operator==(const value_format&) const = default;

  [[nodiscard]] bool is_one_number() const {
    return members.size() == 1 && members[0].bytes() == bytes;
  }

  /// Gives each member a small whole number that is never 0.
  void fill(std::span<std::byte> values, std::uint64_t seed) const;

  /// Whether two arrays are the same in all but their padding.
  [[nodiscard]] bool same(byte_span a, byte_span b) const;

  /// Passes what is the same in that way.
  [[nodiscard]] result_check unchanged() const;

  /// Integers must be equal. A float may be off by a share of its expected size or, if that is
  /// more, of the member's usual size. The share is `relative`, or if that is 0 suits the type.
  [[nodiscard]] result_check agreement(double relative) const;
};

}  // namespace layoutbench
