#include "benchmarks/cases/check.hpp"

#include <fmt/core.h>

#include <cstring>

namespace layoutbench {

void require_same_bytes(byte_span found, byte_span expected) {
  if (expected.empty() || std::memcmp(found.data(), expected.data(), expected.size()) == 0) return;
  const auto wrong = std::ranges::mismatch(found, expected).in1;
  throw wrong_result(fmt::format("byte {} differs from the reference", wrong - found.begin()));
}

bool detail::is_unwritten(byte_span bytes) {
  return std::ranges::all_of(bytes, [](std::byte each) { return each == std::byte{poison}; });
}

void detail::refuse_number(std::size_t index, double found, double expected) {
  throw wrong_result(
      fmt::format("number {} is {:.9g} where the reference has {:.9g}", index, found, expected));
}

void check_row(const result_check& check, std::size_t row, byte_span found,
               byte_span expected) try {
  if (found.size() != expected.size()) throw wrong_result("its length differs from the reference");
  check.compare(found, expected);
} catch (const wrong_result& why) {
  throw wrong_result(fmt::format("row {}: {}", row, why.what()));
}

}  // namespace layoutbench
