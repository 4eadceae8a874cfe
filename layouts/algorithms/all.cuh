// The kernel interface: the same few calls for every layout, on the device or the host.
// On the device they only queue a kernel on the stream, so a CUDA graph can capture them.
#pragma once

#include "layouts/algorithms/on_host.hpp"
#include "layouts/core/operators.cuh"

#ifdef __CUDACC__
#include "layouts/schedule/dispatch.cuh"
#endif

namespace layouts {

namespace detail {

template <class View, class Space>
planned<View, Space> with_plan(const planned<View, Space>& data) {
  return data;
}

/// A view of your own memory is taken to be on the device, with rows of a few hundred elements.
template <view View>
  requires(!requires(View data) { data.plan; })
planned<View, device> with_plan(const View& data) {
  constexpr std::uint32_t guess = 512;
  return {data, {.shape = {data.rows(), data.rows() * guess, 0, guess}}};
}

template <class View, class Visit>
struct row_visitor {
  View data;
  Visit visit;

  LAYOUTS_NO_SPACE_CHECK
  LAYOUTS_HD void operator()(std::size_t row) const { visit(data[row], row); }
};

template <class View, class Space, class Visit>
void run_rows(const planned<View, Space>& data, const Visit& visit, const launch& how) {
  run_indices(Space{}, data.rows(), traffic(data), row_visitor<View, Visit>{data, visit}, how);
}

}  // namespace detail

/// Replaces each element x with transform(x). It is the fastest way to change elements.
template <view View, class Transform>
void transform_elements(const View& data, Transform transform, const launch& how = {}) {
  detail::run_transform(detail::with_plan(data), transform, how);
}

/// Calls visit(element, row, index) for each element, in no set order.
template <view View, class Visit>
void for_each_element(const View& data, Visit visit, const launch& how = {}) {
  detail::run_visit(detail::with_plan(data), visit, how);
}

/// Calls visit(data[row], row) on one thread for each row.
template <view View, class Visit>
void for_each_row(const View& data, Visit visit, const launch& how = {}) {
  detail::run_rows(detail::with_plan(data), visit, how);
}

/// Calls visit(i) for each i below `count`, where Space's data is: for work that is not by rows.
template <class Space, class Visit>
void for_each_index(std::size_t count, Visit visit, const launch& how = {}) {
  constexpr std::size_t cache_line = 64;
  detail::run_indices(Space{}, count, count * cache_line, visit, how);
}

/// out[row] = init op transform(x0) op transform(x1) ..., in that order, for any associative `op`.
/// The accumulator has the type of `out`. Results repeat bit for bit under the same schedule.
/// A graph that captured it must not run beside another reduction of the same array.
template <view View, class Acc, class Op = plus, class Transform = identity>
void reduce_rows(const View& data, Acc* out, std::type_identity_t<Acc> init = {}, Op op = {},
                 Transform transform = {}, const launch& how = {}) {
  detail::run_reduce(detail::with_plan(data), out, init, op, transform, how);
}

/// For use on one thread, as in for_each_row: state = step(state, x) for each x of the row in turn.
LAYOUTS_NO_SPACE_CHECK
template <class Row, class State, class Step>
LAYOUTS_HD State fold(const Row& row, State state, const Step& step) {
  const auto advance = [&](const element_of<Row>& value, std::uint32_t /*index*/) {
    state = step(state, value);
  };
#ifdef __CUDA_ARCH__
  detail::read_in_order(row, advance);
#else
  detail::walk_on_host(row, advance);
#endif
  return state;
}

}  // namespace layouts
