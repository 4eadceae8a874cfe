// Device memory that someone else owns, made ready for the algorithms with no copy of the values.
// Each call waits for the stream once, to learn the lengths.
#pragma once

#include "layouts/algorithms/all.cuh"
#include "layouts/core/borrowed_views.cuh"
#include "layouts/transfer/options.hpp"

namespace layouts {

namespace detail {

/// `table` is what the plan reads, and so tells the device.
template <class View>
borrowed<View> borrow_by(const View& rows, const void* table, const char* what,
                         const options& how) {
  if (rows.rows() == 0) return {rows, device::current(), how.memory, how.stream};
  return {rows, device::holding(table, what), how.memory, how.stream};
}

}  // namespace detail

/// A view of your own, on the current device unless `how` names another.
template <class View>
auto borrow(const View& rows, const options& how = {}) {
  if constexpr (detail::check_view<View>()) {
    static_assert(!detail::has_plan<View>, "this view has a plan already: use it as it is");
    return borrowed<View>(rows, how.device < 0 ? device::current() : how.device, how.memory,
                          how.stream);
  }
}

/// `values` with rows + 1 offsets, which may start anywhere; or a T** with a length for each row.
template <class T, class Index>
auto borrow(T* values, const Index* index, std::size_t rows, const options& how = {}) {
  static_assert(std::is_integral_v<Index>,
                "offsets and lengths must be integers: borrow(values, offsets, rows)");
  static_assert(!std::is_void_v<T>, "the values need a type: cast the pointer");
  if constexpr (!std::is_integral_v<Index> || std::is_void_v<T>) {
    return borrowed<csr_view<int, int>>({});
  } else if constexpr (std::is_pointer_v<T>) {
    if (rows > 0) device::holding(values, "the pointers");
    using view = pointer_table_view<std::remove_pointer_t<T>, Index>;
    return detail::borrow_by(view{values, index, rows}, index, "the lengths", how);
  } else {
    auto made =
        detail::borrow_by(csr_view<T, Index>{values, index, rows}, index, "the offsets", how);
    if (made.plan.shape.elements > 0)
      device::holding(values + made.plan.tiles.origin, "the values");
    return made;
  }
}

/// Rows that start `pitch` bytes apart. `lengths` points to one for each row, or is the width of
/// all.
template <class T, class Lengths>
auto borrow_pitched(T* first, std::size_t pitch, Lengths lengths, std::size_t rows,
                    const options& how = {}) {
  using Index = std::remove_cv_t<std::remove_pointer_t<Lengths>>;
  static_assert(std::is_integral_v<Index>,
                "give a pointer to the rows' lengths, or one width for all");
  if (pitch % alignof(T) != 0)
    throw shape_error("the pitch is in bytes, and must keep the elements aligned");
  pitched_rows_view<T, Index> view{
      {reinterpret_cast<decltype(pitched_lines<T>::first)>(first), pitch}, nullptr, 0, rows};
  if constexpr (std::is_pointer_v<Lengths>) {
    if (rows > 0) device::holding(lengths, "the lengths");
    view.lengths = lengths;
  } else {
    view.width = lengths;
  }
  auto made = detail::borrow_by(view, first, "the values", how);
  if (made.plan.shape.longest * sizeof(T) > pitch) {
    throw shape_error("a row of " + std::to_string(made.plan.shape.longest * sizeof(T)) +
                      " bytes is longer than the pitch of " + std::to_string(pitch) + " bytes");
  }
  return made;
}

}  // namespace layouts
