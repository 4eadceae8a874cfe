// Running totals within each row (a segmented prefix sum), in place or into another view.
#pragma once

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
    if (row.size() == 0) return;
    if constexpr (std::is_same_v<Init, no_init>) {
      T total = row[0];
      target[0] = total;
      for (std::uint32_t i = 1; i < row.size(); ++i) {
        const T x = row[i];
        total = op(total, x);
        target[i] = total;
      }
    } else {
      T total = init;
      for (std::uint32_t i = 0; i < row.size(); ++i) {
        const T x = row[i];
        target[i] = total;
        total = op(total, x);
      }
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
