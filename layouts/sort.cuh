// Sorting within each row. all.cuh leaves this header out, since CUB is slow to compile.
#pragma once

#include <algorithm>

#include "layouts/algorithms/all.cuh"
#include "layouts/core/orders.cuh"

#ifdef __CUDACC__
#include "layouts/algorithms/sort_by_tile.cuh"
#endif

namespace layouts {

namespace detail {

/// Every order as a key and a comparison. Zipped arrays have no `<`, and go by the first.
template <class T, class Order>
auto with_key(const Order& order) {
  if constexpr (is_by_less<Order> && !std::is_invocable_v<Order, T, T> &&
                requires(T zipped) { zipped.first; }) {
    return by_key(first_key{}, order);
  } else {
    return by_key(identity{}, order);
  }
}

template <class T, class Key, class Compare>
keyed_order<Key, Compare> with_key(const keyed_order<Key, Compare>& order) {
  return order;
}

template <class Space, class T, class Key, class Compare>
consteval bool check_order(const keyed_order<Key, Compare>* /*order*/) {
  constexpr bool compares =
      is_stand_in<Key> || requires(const Key key, const Compare compare, const T x) {
        { compare(key(x), key(x)) } -> std::convertible_to<bool>;
      };
  if constexpr (std::is_same_v<Compare, stream_t>) {
    static_assert(sizeof(T) == 0, "a stream goes in braces: {.stream = stream}");
  } else if constexpr (!takes<const Key, const T&>) {
    static_assert(sizeof(T) == 0, "the key must be a member of the elements, or take one: (T x)");
  } else if constexpr (!compares) {
    static_assert(!is_by_less<Compare>, "these have no <, so give a comparison or layouts::by_key");
    static_assert(is_by_less<Compare>,
                  "a comparison takes (T a, T b) and says whether a goes first; wrap a key in "
                  "layouts::by_key");
  } else if constexpr (!std::is_same_v<Space, host> &&
                       (sizeof(T) > tiling::largest_element || alignof(T) > 128)) {
    static_assert(sizeof(T) == 0,
                  "the device sorts elements of up to 256 bytes; sort a zip of keys and indices");
  } else {
    return check_runs_in<Space, Key, Compare>();
  }
  return false;
}

template <class T, class Order>
void sort_range(T* first, std::size_t count, const Order& order) {
  std::stable_sort(first, first + count, [&](const T& a, const T& b) {
    return order.compare(order.key(a), order.key(b));
  });
}

template <bool Stable, class View, class Order>
void sort_in(const planned<View, host>& data, const Order& order, const launch& how) {
  using T = value_of<View>;
  const auto sort_row = [&](const row_of<View>& row, std::size_t /*number*/) {
    if constexpr (contiguous<row_of<View>>) {
      sort_range(row.elements, row.size(), order);
    } else {
      const auto memory = allocate_in<host>(row.size() * sizeof(T), greater(alignof(T), 16));
      T* values = reinterpret_cast<T*>(memory.get());
      for (std::uint32_t i = 0; i < row.size(); ++i) values[i] = row[i];
      sort_range(values, row.size(), order);
      for (std::uint32_t i = 0; i < row.size(); ++i) row[i] = values[i];
    }
  };
  run_rows(data, sort_row, how);
}

#ifdef __CUDACC__

template <bool Stable, class View, class Key, class Compare>
void sort_in(const planned<View, device>& data, const keyed_order<Key, Compare>& order,
             const launch& how) {
  using T = value_of<View>;
  // Equal integers are alike, but equal floats can differ: in the sign of 0, or as two NaNs.
  constexpr bool numbers = std::is_integral_v<T> || (std::is_floating_point_v<T> && !Stable);
  if constexpr (numbers && sizeof(T) <= 8 && std::is_same_v<Key, identity> && is_by_less<Compare>) {
    run_sort(data, number_keys<T, std::is_same_v<Compare, descending>>{}, how);
  } else {
    run_sort(data, element_keys<T, Key, Compare>{order}, how);
  }
}

#endif

template <bool Stable, class View, class Order>
void sort_view(const View& data, const Order& order, const launch& how) {
  if constexpr (check_writable<View>()) {
    const auto keyed = with_key<value_of<View>>(order);
    if constexpr (check_order<space_of<View>, value_of<View>>(decltype(&keyed){})) {
      if (how.schedule != schedule::automatic) throw error("a sort chooses its own schedule");
      if constexpr (!has_plan<View>)
        space_of<View>::refuse_capture(how.stream, "a sort of a view with no plan");
      sort_in<Stable>(with_plan(data, how), keyed, how);
    }
  }
}

}  // namespace detail

/// Sorts each row in place. `order` is `ascending`, `descending`, a by_key(), or a strict weak
/// order that says whether one element goes before another.
template <class View, class Order = ascending>
void sort_rows(const View& data, Order order = {}, const launch& how = {}) {
  detail::sort_view<false>(data, order, how);
}

/// The same, and elements of which neither goes first keep their order.
template <class View, class Order = ascending>
void stable_sort_rows(const View& data, Order order = {}, const launch& how = {}) {
  detail::sort_view<true>(data, order, how);
}

template <class View>
void sort_rows(const View& data, const launch& how) {
  sort_rows(data, ascending{}, how);
}

template <class View>
void stable_sort_rows(const View& data, const launch& how) {
  stable_sort_rows(data, ascending{}, how);
}

}  // namespace layouts
