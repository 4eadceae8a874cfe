// Sorting each row of random keys.
#pragma once

#include "benchmarks/cases/on_threads.hpp"
#include "benchmarks/cases/plain_rows.cuh"
#include "layouts/sort.cuh"

namespace layoutbench::workloads {

struct sort : on_plain_rows {
  static constexpr workload_traits traits{.name = "sort",
                                          .schedules = scheduling::none,
                                          .limit = ceiling::copy,
                                          .in_place = true,
                                          .by_default = false};

  /// The rows' own values are few small numbers, so each pass starts from these instead.
  template <class T>
  struct random_key {
    const std::uint64_t* seed;

    LAYOUTS_HD void operator()(T& key, std::size_t row, std::uint32_t i) const {
      const std::uint64_t bits = layouts::detail::mix(layouts::detail::mix(*seed + row + 1) + i);
      // As a float it has either sign, and is never 0.
      key = static_cast<T>(static_cast<std::int64_t>(std::is_integral_v<T> ? bits : bits | 1));
    }
  };

  template <number T>
  static problem prepare(typed_rows<T>& rows, const shape_summary& shape, std::uint64_t seed) {
    problem made;
    made.input.hold<std::uint64_t>(1)[0] = seed;
    T* keys = made.expected.hold<T>(shape.elements).data();
    for_each_row_on_threads(rows, shape, [&](std::size_t row, std::size_t offset) {
      const std::span own(keys + offset, rows[row].size());
      for (std::uint32_t i = 0; i < own.size(); ++i) random_key<T>{&seed}(own[i], row, i);
      std::ranges::sort(own);
    });
    made.bytes = bytes_to_read_rows(shape) + shape.payload_bytes;
    return made;
  }

  template <class View>
  static action unsort(const View& view, const kernel_call& call) {
    return [=] {
      layouts::for_each_element(
          view, random_key<layouts::value_of<View>>{call.input<std::uint64_t>()}, call.launch);
    };
  }

  template <class View>
  static ready_kernel set_up(const View& view, const kernel_call& call) {
    return {.launch = [=] { layouts::sort_rows(view, call.launch); }, .reset = unsort(view, call)};
  }
};

}  // namespace layoutbench::workloads
