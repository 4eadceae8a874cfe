// The checks and plans of a call that reads one view and writes another, which may be the same.
#pragma once

#include <string>

#include "layouts/algorithms/arguments.cuh"
#include "layouts/host/error.hpp"

namespace layouts::detail {

/// A view, or an array that was passed in place of its view.
template <class Data>
concept is_data = has_rows<Data> || owns_view<Data>;

template <class From, class To>
consteval bool check_two_views() {
  if constexpr (!check_view<From>()) {
  } else if constexpr (check_writable<To>()) {
    constexpr bool same_space = std::is_same_v<space_of<From>, space_of<To>>;
    static_assert(same_space, "both views must be on the device, or both on the host");
    return same_space;
  }
  return false;
}

/// Calls run(from, to) with their plans, if their rows have the same lengths.
template <class From, class To, class Run>
void with_plans(const std::string& call, const From& from, const To& to, const launch& how,
                const Run& run) {
  if constexpr (std::is_same_v<From, To>) {
    if (&from == &to) {
      const auto& both = with_plan(from, how);
      return run(both, both);
    }
  }
  if constexpr (!has_plan<From> || !has_plan<To>)
    space_of<To>::refuse_capture(how.stream, (call + " of a view with no plan").c_str());
  const launch any_schedule{.stream = how.stream};  // since a fixed one would go without a plan
  const auto& source = with_plan(from, any_schedule);
  const auto& target = with_plan(to, any_schedule);
  if (!source.plan.shape.same_lengths(target.plan.shape))
    throw shape_error(call + " needs the same row lengths on both sides");
  if (source.plan.device != target.plan.device) throw error(call + " stays on one device");
  run(source, target);
}

}  // namespace layouts::detail
