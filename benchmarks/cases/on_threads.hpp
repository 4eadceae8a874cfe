// For references that would take one thread seconds.
#pragma once

#include "benchmarks/cases/workload.hpp"
#include "layouts/transfer/staging.hpp"

namespace layoutbench {

/// Calls visit(row, elements_before) for each row, on all threads.
template <class T, class Visit>
void for_each_row_on_threads(typed_rows<T>& rows, const shape_summary& shape, const Visit& visit) {
  constexpr std::size_t task_work = 1 << 16;
  std::vector<std::pair<std::size_t, std::size_t>> starts;  // a row, and the elements before it
  for (std::size_t row = 0, offset = 0; row < rows.size(); offset += rows[row++].size()) {
    if (row + offset >= starts.size() * task_work) starts.emplace_back(row, offset);
  }
  layouts::staging own;
  own.threads().for_each(starts.size(), shape.payload_bytes, [&](std::size_t task) {
    const std::size_t last = task + 1 < starts.size() ? starts[task + 1].first : rows.size();
    for (auto [row, offset] = starts[task]; row < last; offset += rows[row++].size())
      visit(row, offset);
  });
}

}  // namespace layoutbench
