// Views of batches of matrices. Each row of the layout is one row-major matrix, so the row
// algorithms work on batches too, and batch[matrix][line][column] finds an element.
#pragma once

#include "layouts/core/plan.cuh"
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
    [[maybe_unused]] const std::uint32_t first = line * width;
    if constexpr (folded<Row>) {
      return contiguous_row<T>{elements.lines[line], width};
    } else if constexpr (contiguous<Row>) {
      return contiguous_row<T>{elements.elements + first, width};
    } else if constexpr (strided<Row>) {
      return strided_row<T>{elements.first + first * elements.stride, width, elements.stride};
    } else {
      return detail::row_part<Row>{elements, first, width};
    }
  }
};

template <class View, class Space>
struct matrix_batch {
  using space = Space;

  View view;
  // Of the tallest and of the widest matrix.
  std::uint32_t height;
  std::uint32_t width;
  layouts::plan plan;

  LAYOUTS_HD std::size_t size() const { return view.rows(); }
  LAYOUTS_HD matrix<row_of<View>> operator[](std::size_t i) const {
    return {view[i], lines().size(i), columns().size(i)};
  }

  /// The same, without a layout's hints for a thread that walks the row in order.
  LAYOUTS_HD auto plain(std::size_t i) const {
    using row = std::conditional_t<strided<row_of<View>>, strided_row<typename View::value_type>,
                                   row_of<View>>;
    return matrix<row>{view[i], lines().size(i), columns().size(i)};
  }

  /// They number the lines, and the columns, of all matrices in turn.
  LAYOUTS_HD const nesting& lines() const { return plan.shape.lines; }
  LAYOUTS_HD const nesting& columns() const { return plan.shape.columns; }
};

namespace detail {

/// The term of a product of matrices and vectors. Each matrix has its own, one after another.
template <class T>
struct times_vector {
  const T* vectors;
};

/// A term of reduce_lines for one matrix: a function of an element and its column.
template <class Acc, class Term>
struct matrix_term {
  const Term& term;
  std::size_t matrix;

  LAYOUTS_HD matrix_term(const Term& any, const nesting& /*columns*/, std::size_t index)
      : term(any), matrix(index) {}

  LAYOUTS_NO_SPACE_CHECK
  template <class T>
  LAYOUTS_HD Acc operator()(const T& value, std::int64_t column) const {
    return static_cast<Acc>(term(value, matrix, static_cast<std::uint32_t>(column)));
  }
};

template <class Acc, class T>
struct matrix_term<Acc, times_vector<T>> {
  const T* vector;

  LAYOUTS_HD matrix_term(const times_vector<T>& all, const nesting& columns, std::size_t index)
      : vector(all.vectors + columns.first(index)) {}

  template <class Element>
  LAYOUTS_HD Acc operator()(const Element& value, std::int64_t column) const {
    return static_cast<Acc>(static_cast<Acc>(value) * static_cast<Acc>(vector[column]));
  }
};

}  // namespace detail
}  // namespace layouts
