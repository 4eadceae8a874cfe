// Views of batches of equal matrices. Each row of the layout is one row-major matrix, so the row
// algorithms work on batches too, and batch[matrix][line][column] finds an element.
#pragma once

#include "layouts/core/view.cuh"

namespace layouts {

namespace detail {

template <class View>
struct matrix_storage {
  using type = View;
};

template <class View>
  requires requires { typename View::for_matrices; }
struct matrix_storage<View> {
  using type = typename View::for_matrices;
};

/// Part of a row of a kind that the library does not know.
template <class Row>
struct row_part {
  Row row;
  std::uint32_t first;
  std::uint32_t length;

  LAYOUTS_HD std::uint32_t size() const { return length; }
  LAYOUTS_HD auto& operator[](std::size_t i) const { return row[first + i]; }
};

}  // namespace detail

/// The view in which View's layout keeps matrices: its own, unless it keeps each line apart.
template <class View>
using matrix_view = typename detail::matrix_storage<View>::type;

template <class Row>
struct matrix {
  Row elements;
  std::uint32_t height;
  std::uint32_t width;

  LAYOUTS_HD auto operator[](std::uint32_t line) const {
    using T = element_of<Row>;
    if constexpr (folded<Row>) {
      return contiguous_row<T>{elements.lines[line], width};
    } else if constexpr (contiguous<Row>) {
      return contiguous_row<T>{&elements[line * width], width};
    } else if constexpr (strided<Row>) {
      return strided_row<T>{&elements[line * width], width, elements.stride};
    } else {
      return detail::row_part<Row>{elements, line * width, width};
    }
  }
};

template <class View, class Space>
struct matrix_batch {
  using space = Space;

  View view;
  std::uint32_t height;
  std::uint32_t width;
  // As in the plan.
  bool sparse = false;
  int device = 0;

  LAYOUTS_HD std::size_t size() const { return view.rows(); }
  LAYOUTS_HD matrix<row_of<View>> operator[](std::size_t i) const {
    return {view[i], height, width};
  }
};

}  // namespace layouts
