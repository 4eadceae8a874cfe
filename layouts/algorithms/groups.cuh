// for_each_row with a group of threads for each row.
#pragma once

#include <bit>

#include "layouts/algorithms/arguments.cuh"
#include "layouts/algorithms/on_host.hpp"
#include "layouts/core/indices.cuh"
#include "layouts/core/operators.cuh"

#ifdef __CUDACC__
#include "layouts/algorithms/groups_on_device.cuh"
#endif

namespace layouts {

/// Asks for a group of threads for each row: 1, 2, 4, 8 or 16 (a subwarp), 32 (a warp) or 256 (a
/// block). With no number, the launch's schedule decides, and by default the rows' lengths do.
struct groups {
  unsigned threads = 0;
};

/// The group that takes a row in host memory: one thread, with the calls of a layouts::group.
struct host_group {
  static constexpr unsigned size() { return 1; }
  static constexpr unsigned rank() { return 0; }
  static index_range indices(std::uint32_t count) { return {0, 1, count}; }
  static void sync() {}

  template <class T>
  static T broadcast(const T& value, unsigned /*from*/ = 0) {
    return value;
  }
  template <class T, class Op = plus>
  static T reduce(const T& value, const Op& /*op*/ = {}) {
    return value;
  }
  template <class Row, class Acc, class Op = plus, class Transform = identity>
  static Acc reduce_row(const Row& row, Acc init, const Op& op = {},
                        const Transform& transform = {}) {
    using T = std::remove_const_t<element_of<Row>>;
    static_assert(!detail::truncates<Transform, T, Acc>,
                  "the total has init's type, and an integer would truncate: write 0.0F, not 0");
    return detail::reduce_pairwise(row, 0, row.size(), init, op, [&](const T& x, std::uint32_t) {
      return static_cast<Acc>(transform(x));
    });
  }
  template <class T, class Op = plus>
  static T scan(const T& value, const Op& /*op*/ = {}, unsigned /*count*/ = 1) {
    return value;
  }
  template <class T, class Op = plus>
  static T exclusive_scan(const T& /*value*/, const std::type_identity_t<T>& init = {},
                          const Op& /*op*/ = {}) {
    return init;
  }
  template <class T>
  static T previous(const T& /*value*/, const std::type_identity_t<T>& first) {
    return first;
  }
};

class group;

namespace detail {

template <class Space>
using group_in = std::conditional_t<std::is_same_v<Space, host>, host_group, group>;

/// The launch for a number of threads, whose schedule then needs no plan.
inline launch launch_for(groups each, launch how) {
  if (how.schedule == schedule::balanced)
    throw error("a group takes a whole row, so it has no balanced schedule");
  if (each.threads == 0) return how;
  if (!std::has_single_bit(each.threads) ||
      (each.threads > slice_rows && each.threads != group_threads)) {
    throw error("a group has 1, 2, 4, 8, 16, 32 or 256 threads, not " +
                std::to_string(each.threads));
  }
  if (how.schedule != schedule::automatic)
    throw error("give the groups a number of threads or a schedule, not both");
  how.schedule = schedule::warp;
  return how;
}

template <class View, class Visit>
void run_groups(const planned<View, host>& data, unsigned /*threads*/, const Visit& visit,
                const launch& how) {
  run_rows(data, [&](auto row, std::size_t number) { visit(row, number, host_group{}); }, how);
}

}  // namespace detail

/// Calls visit(data[row], row, group) on every thread of a group, for each row.
template <class View, class Visit>
void for_each_row(const View& data, groups each, Visit visit, const launch& how = {}) {
  using Space = detail::space_of<View>;
  if constexpr (!detail::check_view<View>()) {
  } else if constexpr (!detail::visits_rows<Visit, View, detail::group_in<Space>>) {
    static_assert(sizeof(Visit) == 0,
                  "the function must take (auto row, size_t number, auto group)");
  } else if constexpr (detail::check_runs_in<Space, Visit>()) {
    const launch order = detail::launch_for(each, how);
    detail::run_groups(detail::with_any_plan(data, order), each.threads, visit, order);
  }
}

}  // namespace layouts
