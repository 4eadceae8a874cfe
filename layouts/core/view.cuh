// Views: what a kernel sees of a layout. `view[row][i]` is an element in all of them.
#pragma once

#include "layouts/core/rows.cuh"

namespace layouts {

template <class View>
using row_of = decltype(some<View>()[std::size_t{}]);

/// A view's elements, without const.
template <class View>
using value_of = std::remove_const_t<typename View::value_type>;

template <class View>
concept counts_rows = requires(const View& view) {
  { view.rows() } -> std::convertible_to<std::size_t>;
};

template <class View>
concept has_sized_rows = requires(const View& view, std::size_t row) {
  { view[row].size() } -> std::convertible_to<std::size_t>;
};

template <class View>
concept has_elements =
    requires(const View& view, std::size_t row, std::size_t i) {
      { view[row][i] } -> std::same_as<typename View::value_type&>;
    } || (has_proxies<row_of<View>> &&
          std::same_as<element_of<row_of<View>>, typename View::value_type>);

template <class View>
concept has_rows = counts_rows<View> && has_sized_rows<View> && has_elements<View>;

template <class View>
concept view = std::is_trivially_copyable_v<View> && has_rows<View>;

/// Optional: where `packed()` is true, all rows lie back to back in `values`, and row r starts at
/// `offset(r)`, for r up to and including rows(). Kernels then stream across rows.
template <class View>
concept flat_view = requires(const View& view, std::size_t row) {
  { view.packed() } -> std::same_as<bool>;
  { view.offset(row) } -> std::convertible_to<std::size_t>;
  requires std::same_as<element_of<decltype(view.values + 1)>, typename View::value_type>;
};

/// The same, where `values` is a plain pointer.
template <class View>
concept packable_view = flat_view<View> && requires(const View& view) {
  { +view.values } -> std::same_as<typename View::value_type*>;
};

template <class View>
concept always_flat = flat_view<View> && requires { typename std::enable_if_t<View::packed()>; };

template <class View>
concept always_packed = always_flat<View> && packable_view<View>;

/// The view is derived from others, and has their plan, whose tiles may be for another size.
template <class View>
concept inherits_plan = requires { requires View::inherits_plan; };

/// Optional: the layout stores the rows of each window from the longest to the shortest, and
/// `row_for(n)` is the number of the n-th row so stored, and `stored_at(n)` is that row.
template <class View>
concept sorts_rows = requires(const View& view, std::size_t n) { view.row_for(n); };

/// The row for the n-th thread, or group of threads: n, unless the layout sorts. Neighbouring
/// threads then have rows that are neighbours in memory.
template <class View>
LAYOUTS_HD std::size_t row_for([[maybe_unused]] const View& rows, std::size_t n) {
  if constexpr (sorts_rows<View>) {
    return rows.row_for(n);
  } else {
    return n;
  }
}

namespace detail {

/// rows[row_for(rows, n)]
template <class View>
LAYOUTS_HD auto stored_at(const View& rows, std::size_t n) {
  if constexpr (sorts_rows<View>) {
    return rows.stored_at(n);
  } else {
    return rows[n];
  }
}

}  // namespace detail
}  // namespace layouts
