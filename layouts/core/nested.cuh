// Views of three levels or more: a level of nesting over the rows of any layout.
#pragma once

#include "layouts/core/nesting.cuh"
#include "layouts/core/view.cuh"

namespace layouts {

/// One parent's children, each a row of the view below.
template <class Inner>
struct nested_row {
  Inner inner;
  std::size_t first;
  std::uint32_t length;

  LAYOUTS_HD std::uint32_t size() const { return length; }
  LAYOUTS_HD auto operator[](std::size_t child) const { return inner[first + child]; }
};

/// view[parent][child][i] is an element, with one more index if Inner is nested too.
template <class Inner>
struct nested_view {
  Inner inner;  // the children of all parents
  nesting level;
  std::size_t count;

  LAYOUTS_HD std::size_t rows() const { return count; }
  LAYOUTS_HD nested_row<Inner> operator[](std::size_t parent) const {
    return {inner, level.first(parent), level.size(parent)};
  }
  /// For a row of `inner`.
  LAYOUTS_HD std::size_t parent_of(std::size_t child) const {
    return level.parent_of<std::size_t>(child, 0, count);
  }
};

/// Neighbouring rows of a view, read as one. Each access searches for its row.
template <class Inner>
struct joined_row {
  Inner inner;
  nesting elements;  // of the rows of `inner`
  std::size_t first;
  std::size_t last;

  LAYOUTS_HD std::uint32_t size() const {
    return static_cast<std::uint32_t>(elements.first(last) - elements.first(first));
  }
  LAYOUTS_HD decltype(auto) operator[](std::size_t i) const {
    const std::size_t element = elements.first(first) + i;
    const std::size_t row = elements.parent_of(element, first, last);
    return inner[row][element - elements.first(row)];
  }
};

/// An ordinary view, with a row for each parent that holds the elements of all its children.
template <class Inner>
struct joined_view {
  using value_type = typename Inner::value_type;

  nested_view<Inner> parents;
  nesting elements{};

  LAYOUTS_HD std::size_t rows() const { return parents.count; }
  LAYOUTS_HD joined_row<Inner> operator[](std::size_t parent) const {
    return {parents.inner, elements, parents.level.first(parent), parents.level.first(parent + 1)};
  }
};

/// Children that lie back to back are one row as they are.
template <always_flat Inner>
struct joined_view<Inner> {
  using value_type = typename Inner::value_type;

  nested_view<Inner> parents;
  decltype(Inner::values) values = parents.inner.values;

  LAYOUTS_HD std::size_t rows() const { return parents.count; }
  LAYOUTS_HD auto operator[](std::size_t parent) const {
    const std::size_t start = offset(parent);
    return detail::row_from(values + start, static_cast<std::uint32_t>(offset(parent + 1) - start));
  }

  LAYOUTS_HD static constexpr bool packed() { return true; }
  LAYOUTS_HD std::size_t offset(std::size_t parent) const {
    return parents.inner.offset(parents.level.first(parent));
  }
};

namespace detail {

/// Rows of one element each.
template <class T>
struct single_elements {
  using value_type = T;

  T* values;
  std::size_t count;

  LAYOUTS_HD std::size_t rows() const { return count; }
  LAYOUTS_HD contiguous_row<T> operator[](std::size_t row) const { return {values + row, 1}; }
  LAYOUTS_HD static constexpr bool packed() { return true; }
  LAYOUTS_HD std::size_t offset(std::size_t row) const { return row; }
};

}  // namespace detail
}  // namespace layouts
