// The workload `scan`: running totals within each row, in place.
#pragma once

#include "benchmarks/cases/plain_rows.cuh"

namespace layoutbench::workloads {

struct scan : on_plain_rows {
  static constexpr workload_traits traits{.name = "scan",
                                          .schedules = scheduling::elements,
                                          .limit = ceiling::copy,
                                          .in_place = true,
                                          .by_default = false};

  /// Totals of totals soon overflow, so integers wrap around.
  struct add {
    template <class T>
    LAYOUTS_HD T operator()(T a, T b) const {
      if constexpr (std::is_integral_v<T>) {
        using bits = std::make_unsigned_t<T>;
        return static_cast<T>(static_cast<bits>(a) + static_cast<bits>(b));
      } else {
        return a + b;
      }
    }
  };

  template <number T>
  static problem prepare(typed_rows<T>& rows, const shape_summary& shape, std::uint64_t /*seed*/) {
    problem made;
    T* next = made.expected.hold<T>(shape.elements).data();
    for (std::size_t row = 0; row < rows.size(); ++row)
      next = std::inclusive_scan(rows[row].begin(), rows[row].end(), next, add{});
    made.bytes = bytes_to_read_rows(shape) + shape.payload_bytes;
    return made;
  }

  template <class View>
  static layouts::detail::work_profile profile(const View& view) {
    return layouts::detail::profile_of_writer(view, /*can_balance=*/true);
  }

  template <class View>
  static void run(const View& view, const kernel_call& call) {
    layouts::scan(view, add{}, call.launch);
  }
};

}  // namespace layoutbench::workloads
