// Running totals within each row (a segmented prefix sum), in place or into another view.
#pragma once

#include <optional>

#include "layouts/algorithms/on_host.hpp"
#include "layouts/algorithms/two_views.cuh"
#include "layouts/core/operators.cuh"

#ifdef __CUDACC__
#include "layouts/algorithms/scan_on_device.cuh"
#include "layouts/algorithms/visit.cuh"
#endif

namespace layouts {

namespace detail {

template <class From, class To, class Init, class Op>
void run_scan(const planned<From, host>& from, const planned<To, host>& to, const Init& init,
              const Op& op, const launch& how) {
  using T = value_of<To>;
  const auto scan_row = [&](const auto& row, std::size_t number) {
    const auto target = to[number];
    // A long row is summed in parts, or a float's total would grow too large for one more element.
    constexpr std::size_t part = 4096;
    constexpr bool inclusive = std::is_same_v<Init, no_init>;
    std::optional<T> before;
    if constexpr (!inclusive) before = init;
    for (std::size_t first = 0; first < row.size(); first += part) {
      T own = row[first];
      const auto so_far = [&]() -> T { return before ? static_cast<T>(op(*before, own)) : own; };
      target[first] = inclusive ? so_far() : before.value_or(own);
      for (std::size_t i = first + 1; i < lesser<std::size_t>(first + part, row.size()); ++i) {
        const T x = row[i];
        if constexpr (!inclusive) target[i] = so_far();
        own = op(own, x);
        if constexpr (inclusive) target[i] = so_far();
      }
      before = so_far();
    }
  };
  run_rows(from, scan_row, how);
}

/// Sets each element that it visits to the same one of `from`.
template <class From, class T>
struct converter {
  From from;

  template <class Element>
  LAYOUTS_HD void operator()(Element&& element, std::size_t row, std::uint32_t i) const {
    const value_of<From> x = from[row][i];
    element = static_cast<T>(x);
  }
};

template <class From, class To, class Space, class Init, class Op>
void convert_and_scan(const planned<From, Space>& from, const planned<To, Space>& to,
                      const Init& init, const Op& op, const launch& how) {
  if constexpr (std::is_same_v<value_of<From>, value_of<To>>) {
    run_scan(from, to, init, op, how);
  } else {
    run_visit(to, converter<From, value_of<To>>{from}, how);
    run_scan(to, to, init, op, how);
  }
}

template <class From, class To, class Op>
consteval bool check_scan() {
  if constexpr (!check_two_views<From, To>()) {
  } else if constexpr (!casts_to<value_of<From>, value_of<To>>) {
    static_assert(sizeof(To) == 0, "an element does not convert to the results' type");
  } else if constexpr (check_operator<Op, value_of<To>>()) {
    return check_runs_in<space_of<To>, Op>();
  }
  return false;
}

template <class From, class To, class Init, class Op>
void checked_scan(const From& from, const To& to, const Init& init, const Op& op,
                  const launch& how) {
  if constexpr (check_scan<From, To, Op>()) {
    with_plans("a scan", from, to, how, [&](const auto& source, const auto& target) {
      convert_and_scan(source, target, init, op, how);
    });
  }
}

}  // namespace detail

namespace calls {

/// to[row][i] = x0 op x1 ... op xi, for any associative `op`, in the type of `to`'s elements. The
/// views have the same lengths. Results repeat bit for bit under the same schedule.
template <class From, detail::is_data To, class Op>
void scan(const From& from, const To& to, Op op, const launch& how = {}) {
  detail::checked_scan(from, to, detail::no_init{}, op, how);
}

/// to[row][i] = init op x0 ... op x(i - 1), so each row starts with `init`.
template <class From, detail::is_data To, class Op>
void exclusive_scan(const From& from, const To& to, const value_of<To>& init, Op op,
                    const launch& how = {}) {
  detail::checked_scan(from, to, init, op, how);
}

// Without `to` they work in place, and without `op` they add.

template <class From, detail::is_data To>
void scan(const From& from, const To& to, const launch& how = {}) {
  detail::checked_scan(from, to, detail::no_init{}, plus{}, how);
}

template <class View, class Op>
  requires(!detail::is_data<Op>)
void scan(const View& data, Op op, const launch& how = {}) {
  detail::checked_scan(data, data, detail::no_init{}, op, how);
}

template <class View>
void scan(const View& data, const launch& how = {}) {
  detail::checked_scan(data, data, detail::no_init{}, plus{}, how);
}

template <class From, detail::is_data To>
void exclusive_scan(const From& from, const To& to, const value_of<To>& init,
                    const launch& how = {}) {
  detail::checked_scan(from, to, init, plus{}, how);
}

template <class View, class Op>
void exclusive_scan(const View& data, const value_of<View>& init, Op op, const launch& how = {}) {
  detail::checked_scan(data, data, init, op, how);
}

template <class View>
void exclusive_scan(const View& data, const value_of<View>& init, const launch& how = {}) {
  detail::checked_scan(data, data, init, plus{}, how);
}

}  // namespace calls
}  // namespace layouts
