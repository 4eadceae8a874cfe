// Batches of equal matrices in any layout. Each row of the layout is one row-major matrix, so the
// row kernels work on batches too, and batch[matrix][line][column] finds an element.
#pragma once

#include "layouts/algorithms/all.cuh"
#include "layouts/array/array.cuh"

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
  View view;
  std::uint32_t height;
  std::uint32_t width;
  bool sparse = false;  // as in the plan

  LAYOUTS_HD std::size_t size() const { return view.rows(); }
  LAYOUTS_HD matrix<row_of<View>> operator[](std::size_t i) const {
    return {view[i], height, width};
  }
};

template <class View, class Space>
matrix_batch<View, Space> as_batch(const planned<View, Space>& data) {
  if (data.plan.shape.width == 0) throw shape_error("these rows were not made as matrices");
  return {data, data.plan.shape.height, data.plan.shape.width, data.plan.sparse};
}

/// For example matrices<pitched<float>>(rows, {4, 4}).
template <class Array>
class matrices : public array<matrix_view<typename Array::view_type>, typename Array::space> {
  using base = array<matrix_view<typename Array::view_type>, typename Array::space>;

 public:
  template <class Rows>
  matrices(const Rows& rows, matrix_size size, const options& how = {})
      : base(rows, size, how, staging::or_default(how.staging)) {}

  auto batch() const { return as_batch(this->view()); }
};

namespace detail {

template <class View, class Space>
work_profile profile_of_lines(const matrix_batch<View, Space>& batch) {
  const std::size_t lines = batch.size() * batch.height;
  return {.shape = {lines, lines * batch.width, batch.width, batch.width},
          .element_bytes = sizeof(typename View::value_type),
          .interleaved = strided<row_of<View>>,
          .sparse = batch.sparse && folded<row_of<View>>,
          .by_line = true};
}

template <class View, class Acc, class Op, class Term>
void run_lines(const matrix_batch<View, host>& batch, Acc* out, const Acc& init, const Op& op,
               const Term& term, const launch& how) {
  const auto reduce_matrix = [&](std::size_t index) {
    const auto found = batch[index];
    for (std::uint32_t line = 0; line < batch.height; ++line) {
      Acc total = init;
      walk_on_host(found[line], [&](const auto& value, std::uint32_t column) {
        total = op(total, static_cast<Acc>(term(value, index, column)));
      });
      out[index * batch.height + line] = total;
    }
  };
  const work_profile work = profile_of_lines(batch);
  run_indices(host{}, batch.size(), work.shape.elements * work.element_bytes, reduce_matrix, how);
}

#ifdef __CUDACC__

/// An item is a line. Neighbouring items are neighbours in memory: lines of one matrix, or in an
/// interleaved layout the same line of a slice of matrices.
template <class View, class Acc, class Term>
struct line_reduction {
  static constexpr std::size_t side_by_side = strided<row_of<View>> ? slice_rows : 1;

  matrix_batch<View, device> batch;
  Acc* out;
  Term multiply;
  std::uint64_t reciprocal = batch.height == 1 ? 0 : UINT64_MAX / batch.height + 1;

  std::size_t count() const { return round_up(batch.size(), side_by_side) * batch.height; }

  /// item / side_by_side / height, without dividing. Exact for any batch that fits in memory.
  __device__ std::size_t group_of(std::size_t item) const {
    return reciprocal == 0 ? item / side_by_side : __umul64hi(item / side_by_side, reciprocal);
  }
  __device__ std::size_t matrix_of(std::size_t item) const {
    return group_of(item) * side_by_side + item % side_by_side;
  }
  __device__ std::uint32_t line_of(std::size_t item) const {
    return static_cast<std::uint32_t>(item / side_by_side - group_of(item) * batch.height);
  }

  __device__ bool has(std::size_t item) const { return matrix_of(item) < batch.size(); }
  __device__ auto row(std::size_t item) const { return batch[matrix_of(item)][line_of(item)]; }
  __device__ Acc& result(std::size_t item) const {
    return out[side_by_side == 1 ? item : matrix_of(item) * batch.height + line_of(item)];
  }
  __device__ auto term(std::size_t item) const {
    return [this, index = matrix_of(item)](const typename View::value_type& value,
                                           std::uint32_t column) {
      return static_cast<Acc>(multiply(value, index, column));
    };
  }
};

template <class View, class Acc, class Op, class Term>
void run_lines(const matrix_batch<View, device>& batch, Acc* out, const Acc& init, const Op& op,
               const Term& term, const launch& how) {
  const work_profile work = profile_of_lines(batch);
  reduce_in_groups(line_reduction<View, Acc, Term>{batch, out, term},
                   mapping_for(resolve(how.schedule, work), work), init, op, how.stream);
}

#endif

}  // namespace detail

/// Reduces each line of each matrix over term(value, matrix, column), into
/// out[matrix * height + line]. Lines are equal, so every schedule but `balanced` applies.
template <class View, class Space, class Acc, class Op, class Term>
void reduce_lines(const matrix_batch<View, Space>& batch, Acc* out, std::type_identity_t<Acc> init,
                  Op op, Term term, const launch& how = {}) {
  detail::run_lines(batch, out, init, op, term, how);
}

}  // namespace layouts
