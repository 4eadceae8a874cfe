// One host thread's walk along a row, in as few stretches as the row allows.
#pragma once

#include "layouts/core/rows.cuh"

namespace layouts::detail {

/// Calls visit(first, count) for each stretch of neighbouring elements in [begin, end) of a row.
template <class Row, class Visit>
void for_each_stretch(const Row& row, std::uint32_t begin, std::uint32_t end, const Visit& visit) {
  if constexpr (contiguous<Row>) {
    if (begin < end) visit(row.elements + begin, end - begin);
  } else if constexpr (folded<Row>) {
    if (begin >= end) return;
    std::uint32_t column = begin % row.width;
    for (std::uint32_t line = begin / row.width; begin < end; ++line, column = 0) {
      const std::uint32_t count = lesser(row.width - column, end - begin);
      visit(row.lines[line] + column, count);
      begin += count;
    }
  } else {
    for (; begin < end; ++begin) visit(&row[begin], 1U);
  }
}

/// Calls visit(element, index) for [begin, end) of a row, in order.
template <class Row, class Visit>
void walk(const Row& row, std::uint32_t begin, std::uint32_t end, const Visit& visit) {
  if constexpr (has_proxies<Row>) {
    for (; begin < end; ++begin)
      with_element(&row[begin], [&](auto& element) { visit(element, begin); });
  } else {
    for_each_stretch(row, begin, end, [&](auto* first, std::uint32_t count) {
      for (std::uint32_t i = 0; i < count; ++i) visit(first[i], begin + i);
      begin += count;
    });
  }
}

}  // namespace layouts::detail
