// The algorithms: the same few calls for every layout, on the device or the host. On the device
// they only queue work on the stream, so a CUDA graph can capture them.
#pragma once

#include "layouts/algorithms/arguments.cuh"
#include "layouts/algorithms/fold.cuh"
#include "layouts/algorithms/on_host.hpp"
#include "layouts/algorithms/two_views.cuh"
#include "layouts/algorithms/zip.hpp"
#include "layouts/core/operators.cuh"

#ifdef __CUDACC__
#include "layouts/algorithms/copy.cuh"
#include "layouts/algorithms/reduce.cuh"
#include "layouts/algorithms/transform.cuh"
#include "layouts/algorithms/visit.cuh"
#endif

namespace layouts {

namespace detail {

inline void require_one_thread_each(const char* call, const launch& how) {
  if (how.schedule == schedule::automatic || how.schedule == schedule::thread) return;
  throw error(std::string(call) + " makes each call on one thread, so it has no " +
              schedule_names.at(static_cast<std::size_t>(how.schedule)) + " schedule");
}

/// A function of an element alone may take its row and its index too.
template <class Term, class... Arguments>
concept is_term =
    takes<const Term, Arguments...> ||
    (sizeof...(Arguments) == 1 && takes<const Term, Arguments..., std::size_t, std::uint32_t>);

template <class Space, class Out, class Op, class Term, class... Arguments>
consteval bool check_reduction() {
  using Acc = std::remove_pointer_t<Out>;
  if constexpr (!std::is_pointer_v<Out> || std::is_const_v<Acc> || std::is_void_v<Acc>) {
    static_assert(sizeof(Out) == 0, "out must point to where the results go, in the data's memory");
  } else if constexpr (!check_operator<Op, Acc>()) {
  } else if constexpr (std::is_same_v<Term, stream_t>) {
    static_assert(sizeof(Term) == 0, "a stream goes in braces: {.stream = stream}");
  } else if constexpr (!is_term<Term, Arguments...>) {
    static_assert(sizeof...(Arguments) != 1,
                  "transform must take (T x) or (T x, size_t row, unsigned i)");
    static_assert(sizeof...(Arguments) == 1,
                  "term must take (T x, size_t matrix, unsigned column)");
  } else if constexpr (std::is_same_v<Term, identity> && !(casts_to<Arguments, Acc> && ...)) {
    static_assert(sizeof(Term) == 0,
                  "an element does not convert to the results' type, so give a transform");
  } else {
    return check_runs_in<Space, Op, Term>();
  }
  return false;
}

/// What `init` is for an `out` of any type, so that a wrong one still reaches its check.
template <class Out>
using result_for =
    std::conditional_t<std::is_object_v<std::remove_pointer_t<Out>> && std::is_pointer_v<Out>,
                       std::remove_cv_t<std::remove_pointer_t<Out>>, int>;

}  // namespace detail

/// Replaces each element x with transform(x). It is the fastest way to change elements.
template <class View, class Transform>
void transform_elements(const View& data, Transform transform, const launch& how = {}) {
  if constexpr (!detail::check_writable<View>()) {
  } else if constexpr (!detail::replaces<Transform, value_of<View>>) {
    static_assert(
        sizeof(Transform) == 0,
        "the function must take an element and return its new value, as a const call: (T x) -> T");
  } else if constexpr (detail::check_runs_in<detail::space_of<View>, Transform>()) {
    detail::run_transform(detail::with_plan(data, how), transform, how);
  }
}

/// Calls visit(element, row, index) for each element, in no set order.
template <class View, class Visit>
void for_each_element(const View& data, Visit visit, const launch& how = {}) {
  if constexpr (!detail::check_view<View>()) {
  } else if constexpr (!detail::visits_elements<Visit, View>) {
    static_assert(sizeof(Visit) == 0,
                  "the function must take (T& element, size_t row, unsigned i), with const T& for "
                  "a const view");
  } else if constexpr (detail::check_runs_in<detail::space_of<View>, Visit>()) {
    detail::run_visit(detail::with_plan(data, how), visit, how);
  }
}

/// Calls visit(data[row], row) on one thread for each row.
template <class View, class Visit>
void for_each_row(const View& data, Visit visit, const launch& how = {}) {
  using Space = detail::space_of<View>;
  if constexpr (!detail::check_view<View>()) {
  } else if constexpr (!detail::visits_rows<Visit, View>) {
    static_assert(sizeof(Visit) == 0, "the function must take (auto row, size_t number)");
  } else if constexpr (detail::check_runs_in<Space, Visit>()) {
    detail::require_one_thread_each("for_each_row", how);
    detail::run_rows(detail::with_any_plan(data, {schedule::thread}), visit, how);
  }
}

/// Calls visit(i) for each i below `count`, where Space's data is: for work that is not by rows.
template <class Space, class Visit>
void for_each_index(std::size_t count, Visit visit, const launch& how = {}) {
  if constexpr (!detail::takes<Visit, std::size_t>) {
    static_assert(sizeof(Visit) == 0, "the function must take (size_t i)");
  } else if constexpr (detail::check_runs_in<Space, Visit>()) {
    constexpr std::size_t cache_line = 64;
    detail::require_one_thread_each("for_each_index", how);
    detail::run_indices(Space{}, count, count * cache_line, visit, how);
  }
}

/// out[row] = init op transform(x0) op transform(x1) ..., in that order, for any associative `op`.
/// `transform` may also take the row and the index. The accumulator has the type of `out`. Results
/// repeat bit for bit under the same schedule.
template <class View, class Out, class Op = plus, class Transform = identity>
void reduce_rows(const View& data, Out out, detail::result_for<Out> init = {}, Op op = {},
                 Transform transform = {}, const launch& how = {}) {
  if constexpr (!detail::check_view<View>()) {
  } else if constexpr (detail::check_reduction<detail::space_of<View>, Out, Op, Transform,
                                               const value_of<View>&>()) {
    detail::run_reduce(detail::with_any_plan(data, how), out, init, op, transform, how);
  }
}

// `how` may follow any of the arguments.

template <class View, class Acc>
void reduce_rows(const View& data, Acc* out, const launch& how) {
  reduce_rows(data, out, {}, plus{}, identity{}, how);
}

template <class View, class Acc>
void reduce_rows(const View& data, Acc* out, detail::result_for<Acc*> init, const launch& how) {
  reduce_rows(data, out, init, plus{}, identity{}, how);
}

template <class View, class Acc, class Op = plus>
void reduce_rows(const View& data, Acc* out, detail::result_for<Acc*> init, Op op,
                 const launch& how) {
  reduce_rows(data, out, init, op, identity{}, how);
}

namespace detail {

template <class From, class To>
consteval bool check_copy() {
  if constexpr (check_view<From>() && check_writable<To>()) {
    constexpr bool same_type = std::is_same_v<value_of<From>, value_of<To>>;
    constexpr bool same_space = std::is_same_v<space_of<From>, space_of<To>>;
    static_assert(
        same_type,
        "a copy keeps the element type; for another, make an array of layouts::structure_of(view)");
    static_assert(
        same_space,
        "a copy stays in one memory; between the host and the device, upload or download");
    return same_type && same_space;
  }
  return false;
}

}  // namespace detail

/// Copies the elements of one view to another of any layout. The rows must have the same lengths.
template <class From, class To>
void copy(const From& from, const To& to, const launch& how = {})
  requires(has_rows<From> || detail::owns_view<From>)
{
  if constexpr (detail::check_copy<From, To>()) {
    if (how.schedule != schedule::automatic) throw error("copy chooses its own schedule");
    detail::with_plans("a copy", from, to, how, [&](const auto& source, const auto& target) {
      detail::run_copy(source, target, how);
    });
  }
}

}  // namespace layouts
