// The library's layouts for elements that are only bytes. The host's part of a layout, which sets
// out its memory and copies small arrays, has to be compiled beforehand for each size.
#pragma once

#include "benchmarks/kernel_files/kernel_file.hpp"
#include "layouts/structure/any_layout.hpp"

namespace layoutbench {

inline constexpr std::size_t largest_opaque_bytes = 256;
inline constexpr std::size_t largest_opaque_alignment = 32;

constexpr bool is_opaque_size(std::size_t bytes) {
  if (bytes > 128) return bytes <= largest_opaque_bytes && bytes % 32 == 0;
  return bytes > 0 && (bytes <= 16 || bytes % 4 == 0);
}

/// The element must be within these limits.
layouts::detail::any_layout opaque_layout(const view_kind& view, const value_format& element);

}  // namespace layoutbench
