// Workloads whose result for each row is a row of its own length, such as a filter.
#pragma once

#include <iterator>
#include <ranges>

#include "benchmarks/cases/workload.hpp"

namespace layoutbench {

/// The output of such a workload. A kernel may put each row anywhere in `values`, in any order.
///
///   starts [4][0][2]   lengths [1][2][0]   values  b c . . a
template <class T>
struct jagged_output {
  std::size_t* starts;
  std::uint32_t* lengths;
  T* values;

  jagged_output(void* output, std::size_t rows)
      : starts(static_cast<std::size_t*>(output)),
        lengths(reinterpret_cast<std::uint32_t*>(starts + rows)),
        values(reinterpret_cast<T*>(static_cast<std::byte*>(output) + table_bytes(rows))) {}

  static std::size_t table_bytes(std::size_t rows) {
    return layouts::round_up(rows * (sizeof(std::size_t) + sizeof(std::uint32_t)), 256);
  }
};

/// Compares two jagged outputs row by row, wherever they keep their rows.
template <class T>
result_check for_each_output_row(std::size_t rows, const result_check& of_row) {
  const auto row_of = [rows](byte_span output, std::size_t row) {
    const std::size_t start = elements_of<std::size_t>(output)[row];
    const std::uint32_t length =
        elements_of<std::uint32_t>(output.subspan(rows * sizeof(std::size_t)))[row];
    if (length == 0) return byte_span{};
    const auto values = elements_of<T>(output.subspan(jagged_output<T>::table_bytes(rows)));
    if (start > values.size() || length > values.size() - start)
      throw wrong_result("row " + std::to_string(row) + " lies outside the output");
    return std::as_bytes(values.subspan(start, length));
  };
  const auto compare = [=](byte_span found, byte_span expected) {
    for (std::size_t row = 0; row < rows; ++row)
      check_row(of_row, row, row_of(found, row), row_of(expected, row));
  };
  return {compare, of_row.tolerance};
}

/// A problem whose output is the range reference(row) for each row. Its `values` have room for the
/// results or for the rows, whichever is more. Its input is each row's offset, as std::size_t.
template <class T, class Reference>
problem row_per_row(typed_rows<T>& rows, const shape_summary& shape, const Reference& reference,
                    const result_check& of_row = {}) {
  using result_type = std::ranges::range_value_t<decltype(reference(rows[0]))>;
  problem made;
  const auto offsets = made.input.hold<std::size_t>(rows.size());
  std::vector<result_type> results;
  std::vector<std::size_t> starts{0};
  for (std::size_t row = 0, offset = 0; row < rows.size(); offset += rows[row++].size()) {
    offsets[row] = offset;
    std::ranges::copy(reference(rows[row]), std::back_inserter(results));
    starts.push_back(results.size());
  }
  made.expected.hold<std::byte>(jagged_output<result_type>::table_bytes(rows.size()) +
                                std::max(results.size(), shape.elements) * sizeof(result_type));
  const jagged_output<result_type> expected(made.expected.data(), rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    expected.starts[row] = starts[row];
    expected.lengths[row] = static_cast<std::uint32_t>(starts[row + 1] - starts[row]);
  }
  std::ranges::copy(results, expected.values);
  made.check = for_each_output_row<result_type>(rows.size(), of_row);
  made.bytes = bytes_to_read_rows(shape) + results.size() * sizeof(result_type) +
               rows.size() * sizeof(std::uint32_t);
  return made;
}

}  // namespace layoutbench
