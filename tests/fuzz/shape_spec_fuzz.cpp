// Any "SPEC" or "SPEC SIZE" is either refused or makes a shape that fits the budget.
#include <cstdlib>
#include <string_view>

#include "benchmarks/input/numbers.hpp"
#include "benchmarks/input/shape_spec.hpp"
#include "benchmarks/input/shapes.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace layoutbench;
  constexpr shape_budget budget{.element_bytes = 4,
                                .default_bytes = 256,
                                .memory_bytes = 1 << 16,
                                .bytes_per_row = 64,
                                .payload_copies = 1};
  const std::string_view text(data, size);
  const std::string_view spec = text.substr(0, text.find(' '));
  try {
    // A path could name any file on this machine, so none is opened.
    if (std::holds_alternative<file_spec>(parse_shape_spec(spec))) return 0;
    options asked;
    asked.shapes.emplace_back(spec);
    if (spec != text) asked.size_bytes = parse_size(text.substr(spec.size()));
    const shape made = make_shapes(asked, budget).at(0);
    if (made.elements == 0 || made.payload_bytes > budget.memory_bytes) std::abort();
  } catch (const usage_error&) {
    return 0;
  }
  return 0;
}
