// Checks that answer a wrong argument with one short error, and the plan for any right one.
#pragma once

#include <string_view>

#include "layouts/core/operators.cuh"
#include "layouts/core/plan.cuh"
#include "layouts/core/view.cuh"
#include "layouts/schedule/schedule.hpp"

#ifdef __CUDACC__
#include "layouts/structure/borrowed.cuh"
#include "layouts/structure/retile.cuh"
#endif

namespace layouts {

/// For calls with such common names as layouts::scan. Argument-dependent lookup does not look here,
/// so they never clash with a user's own function or kernel of that name.
namespace calls {}
using namespace calls;

}  // namespace layouts

namespace layouts::detail {

template <class View, class Space>
Space* space_pointer(const planned<View, Space>* data);
device* space_pointer(const void* bare_view);

/// A view with no plan is taken to be on the device.
template <class Data>
using space_of = std::remove_pointer_t<decltype(space_pointer(static_cast<const Data*>(nullptr)))>;

template <class Data>
concept has_plan = requires(const Data& data) { data.plan.tiles; };

template <class Data>
concept owns_view = !has_rows<Data> && requires(const Data& data) { data.view().plan; };

template <class Data>
consteval bool check_view() {
  constexpr bool is_nested = requires(const Data& data) { data.inner(); } ||
                             requires(const Data& data) { data.parent_of(0); };
  static_assert(!is_nested,
                "choose a level of the nested array: its inner().view(), or its outer()");
  static_assert(!owns_view<Data>, "this takes a view, not an array: pass array.view()");
  static_assert(is_nested || owns_view<Data> || has_rows<Data>,
                "this takes a view: make an array, as with layouts::flattened<T>(rows), or use "
                "layouts::borrow, and pass its view()");
  return has_rows<Data>;
}

template <class Data>
consteval bool check_writable() {
  if constexpr (check_view<Data>()) {
    constexpr bool writable = !std::is_const_v<typename Data::value_type>;
    static_assert(writable, "this changes the elements, and the view's are const");
    return writable;
  }
  return false;
}

/// Whether the compiler's own name for Function starts with these words.
template <class Function>
consteval bool is_named_like(std::string_view start) {
  constexpr std::string_view before = "Function = ";
  const std::string_view name = __PRETTY_FUNCTION__;
  return name.substr(name.find(before) + before.size()).starts_with(start);
}

/// Only nvcc's front end names a lambda so.
template <class Function>
consteval bool nvcc_sees_lambda() {
  return is_named_like<Function>("lambda ");
}

#ifdef __NVCC__

// The host compiler gets only stand-ins for device functions, after nvcc has checked the real ones.
inline constexpr auto any_lambda = [] {};

template <class Function>
concept is_stand_in = !nvcc_sees_lambda<std::remove_const_t<decltype(any_lambda)>>();

template <class Function>
consteval bool is_host_lambda() {
  return nvcc_sees_lambda<Function>() && !__nv_is_extended_device_lambda_closure_type(Function) &&
         !__nv_is_extended_host_device_lambda_closure_type(Function);
}

#else

// Clang lets host code ask nothing about a device function.
#ifdef __CUDACC__
template <class Function>
concept is_stand_in = true;
#else
template <class Function>
concept is_stand_in = false;
#endif

template <class Function>
consteval bool is_host_lambda() {
  return false;
}

#endif

template <class Space, class... Functions>
consteval bool check_runs_in() {
  constexpr bool runs = std::is_same_v<Space, host> || !(is_host_lambda<Functions>() || ...);
  static_assert(runs,
                "a lambda for the device needs __device__ after its brackets: [=] __device__(...)");
#ifndef __CUDACC_RELAXED_CONSTEXPR__
  constexpr bool standard =
      !std::is_same_v<Space, host> && (is_named_like<Functions>("std::") || ...);
  static_assert(!standard,
                "std::plus and its like are for the host: use layouts::plus, cuda::std::plus or a "
                "__device__ lambda");
  if (standard) return false;
#endif
  return runs;
}

template <class Function, class... Arguments>
concept takes = is_stand_in<Function> ||
                requires(Function& call, Arguments... arguments) { call(arguments...); };

template <class Function, class T>
concept replaces = is_stand_in<Function> || requires(const Function& call, T& x) { x = call(x); };

template <class Op, class Acc>
concept combines =
    is_stand_in<Op> || requires(const Op& op, Acc& total) { total = op(total, total); };

template <class From, class To>
concept casts_to = is_stand_in<To> || requires(From value) { static_cast<To>(value); };

template <class Function, class View>
concept visits_elements =
    is_stand_in<Function> ||
    requires(Function& call, typename View::value_type& x) { call(x, std::size_t{}, 0U); };

template <class Function, class View, class... More>
concept visits_rows =
    is_stand_in<Function> || requires(const Function& call, const View& data, const More&... more) {
      call(data[0], std::size_t{}, more...);
    };

/// An `op` that combines two values of type Acc.
template <class Op, class Acc>
consteval bool check_operator() {
  if constexpr (std::is_same_v<Op, stream_t>) {
    static_assert(sizeof(Op) == 0, "a stream goes in braces: {.stream = stream}");
  } else if constexpr (!combines<Op, Acc>) {
    static_assert(sizeof(Op) == 0,
                  "op must take two values of the results' type, and return one, as a const call");
  } else if constexpr (std::is_same_v<Op, plus> && !requires(Acc a) { a + a; }) {
    static_assert(sizeof(Op) == 0, "the results' type has no +, so give an op");
  } else {
    return true;
  }
  return false;
}

template <class View, class Space>
const planned<View, Space>& with_any_plan(const planned<View, Space>& data, const launch& /*how*/) {
  return data;  // NOLINT(bugprone-return-const-ref-from-parameter): used within the caller's call
}

#ifdef __CUDACC__

/// Plans anew for each call, and so waits for the stream. A capture cannot, and goes without, as do
/// the schedules that need no plan.
template <class View>
  requires(!has_plan<View>)
borrowed<View> with_any_plan(const View& data, const launch& how) {
  const bool fixed_group = how.schedule == schedule::thread || how.schedule == schedule::warp ||
                           how.schedule == schedule::block;
  if (fixed_group || capturing_graph(how.stream) != nullptr) return borrowed<View>(data);
  return {data, device::current(), {}, how.stream};
}

#endif

/// The view with a plan whose tiles are for its own elements.
template <class Data>
decltype(auto) with_plan(const Data& data, const launch& how) {
#ifdef __CUDACC__
  if constexpr (inherits_plan<Data> && has_plan<Data> && std::is_same_v<space_of<Data>, device>) {
    planned<typename Data::bare_type, device> retiled = data;
    retiled.plan.tiles = tiles_sized(retiled, sizeof(value_of<Data>), how.stream);
    return retiled;
  } else
#endif
  {
    return with_any_plan(data, how);
  }
}

}  // namespace layouts::detail
