// The first smallest element of each row, and its index.
#pragma once

#include <limits>

#include "benchmarks/cases/workloads.cuh"

namespace layoutbench::workloads {

struct argmin {
  static constexpr workload_traits traits{
      .name = "argmin", .schedules = scheduling::reduction, .by_default = false};

  /// Both members are equally wide, so there is no padding to compare.
  template <class Value>
  struct alignas(2 * sizeof(Value)) found {
    Value value;
    std::conditional_t<sizeof(Value) == 4, std::uint32_t, std::uint64_t> index;
  };

  template <class T>
  using result = found<decltype(+promoted<T>{})>;

  template <class T>
  static constexpr result<T> in_empty_row{std::numeric_limits<decltype(+promoted<T>{})>::max(),
                                          UINT32_MAX};

  struct with_index {
    template <class T>
    LAYOUTS_HD result<T> operator()(T value, std::size_t /*row*/, std::uint32_t index) const {
      return {static_cast<promoted<T>>(value), index};
    }
  };

  struct first_smaller {
    template <class Found>
    LAYOUTS_HD Found operator()(Found a, Found b) const {
      return b.value < a.value ? b : a;
    }
  };

  template <scalar T>
  static problem prepare(typed_rows<T>& rows, const shape_summary& shape, std::uint64_t /*seed*/) {
    return result_per_row(rows, shape, [](std::span<const T> row) {
      if (row.empty()) return in_empty_row<T>;
      const auto smallest = std::min_element(row.begin(), row.end());
      return with_index{}(*smallest, 0, static_cast<std::uint32_t>(smallest - row.begin()));
    });
  }

  template <class View>
  static void run(const View& view, const kernel_call& call) {
    using T = typename View::value_type;
    layouts::reduce_rows(view, call.output<result<T>>(), in_empty_row<T>, first_smaller{},
                         with_index{}, call.launch);
  }
};

}  // namespace layoutbench::workloads
