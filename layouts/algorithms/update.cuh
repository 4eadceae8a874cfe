// Reducing each row and then updating its elements with the result, as in normalising or centring.
#pragma once

#include "layouts/algorithms/groups.cuh"
#include "layouts/algorithms/two_views.cuh"

#ifdef __CUDACC__
#include "layouts/algorithms/update_on_device.cuh"
#endif

namespace layouts {

namespace detail {

template <class From, class To, class Acc, class Op, class Transform, class Update>
void run_update(const planned<From, host>& from, const planned<To, host>& to, const Acc& init,
                const Op& op, const Transform& transform, const Update& update, const launch& how) {
  using T = value_of<To>;
  const auto update_row = [&](const auto& row, std::size_t number) {
    const auto target = to[number];
    const Acc total = host_group::reduce_row(row, init, op, transform);
    for (std::uint32_t i = 0; i < row.size(); ++i) {
      const T x = row[i];
      target[i] = static_cast<T>(update(x, total));
    }
  };
  run_rows(from, update_row, how);
}

template <class Transform, class T, class Acc>
concept gives = is_stand_in<Transform> ||
                requires(const Transform& call, const T& x) { static_cast<Acc>(call(x)); };

template <class Transform, class T, class Acc>
concept surely_truncates = !is_stand_in<Transform> && truncates<Transform, T, Acc>;

template <class Update, class T, class Acc>
concept updates =
    is_stand_in<Update> ||
    requires(const Update& call, const T& x, const Acc& total) { static_cast<T>(call(x, total)); };

template <class From, class To, class Acc, class Op, class Transform, class Update>
consteval bool check_update() {
  if constexpr (!check_two_views<From, To>()) {
  } else if constexpr (!std::is_same_v<value_of<From>, value_of<To>>) {
    static_assert(sizeof(To) == 0, "both views must have the same element type");
  } else if constexpr (!gives<Transform, value_of<To>, Acc>) {
    static_assert(sizeof(Transform) == 0,
                  "transform must take an element and return a value of init's type: (T x) -> Acc");
  } else if constexpr (surely_truncates<Transform, value_of<To>, Acc>) {
    static_assert(sizeof(Acc) == 0,
                  "the total has init's type, and an integer would truncate: write 0.0F, not 0");
  } else if constexpr (!updates<Update, value_of<To>, Acc>) {
    static_assert(sizeof(Update) == 0,
                  "update must return an element's new value: (T x, Acc total) -> T");
  } else if constexpr (check_operator<Op, Acc>()) {
    return check_runs_in<space_of<To>, Op, Transform, Update>();
  }
  return false;
}

}  // namespace detail

/// Finds total = init op transform(x0) op transform(x1) ... for each row, in the type of `init`,
/// and then sets to[row][i] = update(xi, total). Results repeat bit for bit under the same
/// schedule.
template <class From, detail::is_data To, class Acc, class Op = plus, class Transform = identity,
          class Update>
void reduce_then_update(const From& from, const To& to, Acc init, Op op, Transform transform,
                        Update update, const launch& how = {}) {
  if constexpr (detail::check_update<From, To, Acc, Op, Transform, Update>()) {
    detail::with_plans("an update", from, to, how, [&](const auto& source, const auto& target) {
      detail::run_update(source, target, init, op, transform, update, how);
    });
  }
}

/// The same in place.
template <class View, class Acc, class Op = plus, class Transform = identity, class Update>
  requires(!detail::is_data<Acc>)
void reduce_then_update(const View& data, Acc init, Op op, Transform transform, Update update,
                        const launch& how = {}) {
  if constexpr (detail::check_view<View>())
    reduce_then_update(data, data, init, op, transform, update, how);
}

}  // namespace layouts
