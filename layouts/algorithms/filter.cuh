// Keeping some elements of each row, in their order, in memory that the caller has.
#pragma once

#include <limits>
#include <numeric>
#include <vector>

#include "layouts/algorithms/arguments.cuh"
#include "layouts/algorithms/kept.cuh"
#include "layouts/algorithms/on_host.hpp"

#ifdef __CUDACC__
#include "layouts/algorithms/filter_on_device.cuh"
#endif

namespace layouts {

namespace detail {

template <class View, class Keep>
void run_filter(const planned<View, host>& data, const Keep& keep,
                const kept_rows<value_of<View>>& out, const launch& how) {
  using T = value_of<View>;
  const auto for_each_kept = [&](const auto& row, std::size_t number, const auto& visit) {
    for (std::uint32_t i = 0; i < row.size(); ++i) {
      const T x = row[i];
      if (term_of(keep, x, number, i)) visit(x);
    }
  };
  std::vector<std::size_t> offsets(data.rows() + 1);
  const auto count_row = [&](const auto& row, std::size_t number) {
    for_each_kept(row, number, [&](const T& /*x*/) { ++offsets[number + 1]; });
  };
  run_rows(data, count_row, how);
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  for (std::size_t row = 0; out.has_offsets() && row < offsets.size(); ++row)
    out.set_offset(row, offsets[row]);
  const auto write_row = [&](const auto& row, std::size_t number) {
    std::size_t next = offsets[number];
    const std::size_t end = lesser(offsets[number + 1], out.capacity);
    for_each_kept(row, number, [&](const T& x) {
      if (next < end) out.values[next++] = x;
    });
  };
  run_rows(data, write_row, how);
}

template <class Keep, class... Arguments>
concept decides = is_stand_in<Keep> || requires(const Keep& keep, Arguments... arguments) {
  static_cast<bool>(keep(arguments...));
};

template <class View, class Keep>
consteval bool check_filter() {
  if constexpr (!check_view<View>()) {
  } else if constexpr (!decides<Keep, const value_of<View>&> &&
                       !decides<Keep, const value_of<View>&, std::size_t, std::uint32_t>) {
    static_assert(sizeof(Keep) == 0,
                  "keep must take (T x) or (T x, size_t row, unsigned i), and return a bool");
  } else {
    return check_runs_in<space_of<View>, Keep>();
  }
  return false;
}

}  // namespace detail

/// Writes the elements for which keep(x) or keep(x, row, i) is true to `values`, and rows + 1
/// offsets into them (CSR). `values` has room for all that are kept, and is apart from the data.
template <class View, class Keep, class T, class Index>
void filter_into(const View& data, Keep keep, T* values, Index* offsets, const launch& how = {}) {
  if constexpr (!detail::check_filter<View, Keep>()) {
  } else if constexpr (!std::is_same_v<T, value_of<View>>) {
    static_assert(sizeof(T*) == 0, "values must point to the view's element type, without const");
  } else if constexpr (!requires { requires std::is_integral_v<Index> && sizeof(Index) >= 4; } ||
                       std::is_const_v<Index>) {
    static_assert(sizeof(Index*) == 0, "offsets must point to integers of 32 or 64 bits");
  } else {
    const auto& source = detail::with_plan(data, how);
    if (source.plan.shape.elements > static_cast<std::size_t>(std::numeric_limits<Index>::max())) {
      throw shape_error(std::to_string(source.plan.shape.elements) +
                        " elements need offsets of 64 bits");
    }
    detail::run_filter(source, keep, {values, SIZE_MAX, offsets, sizeof(Index)}, how);
  }
}

}  // namespace layouts
