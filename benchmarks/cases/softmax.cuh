// The workload `softmax`: each row's softmax, in place.
#pragma once

#include "benchmarks/cases/plain_rows.cuh"

namespace layoutbench::workloads {

struct softmax : on_plain_rows {
  static constexpr workload_traits traits{.name = "softmax",
                                          .schedules = scheduling::elements,
                                          .limit = ceiling::copy,
                                          .in_place = true,
                                          .by_default = false};

  template <std::floating_point T>
  static problem prepare(typed_rows<T>& rows, const shape_summary& shape, std::uint64_t /*seed*/) {
    // The values are small integers, so a table has their exponentials and none overflows.
    std::vector<double> powers;
    for (int x = -largest_sample; x <= largest_sample; ++x) powers.push_back(std::exp(x));
    const auto power = [&](T x) { return powers[static_cast<int>(x) + largest_sample]; };
    problem made;
    T* next = made.expected.hold<T>(shape.elements).data();
    for (std::size_t row = 0; row < rows.size(); ++row) {
      long double sum = 0;
      for (const T x : rows[row]) sum += power(x);
      const auto share = static_cast<double>(1 / sum);
      for (const T x : rows[row]) *next++ = static_cast<T>(power(x) * share);
    }
    made.bytes = bytes_to_read_rows(shape) + shape.payload_bytes;
    made.check = within<T>({.relative = std::is_same_v<T, float> ? 1e-4 : 1e-11});
    return made;
  }

  template <class View>
  static layouts::detail::work_profile profile(const View& view) {
    return layouts::detail::profile_of_writer(view, /*can_balance=*/true);
  }

  template <class View>
  static void run(const View& view, const kernel_call& call) {
    layouts::softmax(view, call.launch);
  }
};

}  // namespace layoutbench::workloads
