// The owner of a batch of matrices, of one size or of many, in any layout.
#pragma once

#include "layouts/algorithms/matrices.cuh"
#include "layouts/array/array.cuh"

namespace layouts {

namespace detail {

inline void require_matrices(const extent& shape) {
  if (!shape.holds_matrices()) throw shape_error("these rows were not made as matrices");
}

}  // namespace detail

template <class View, class Space>
matrix_batch<View, Space> as_batch(const planned<View, Space>& data) {
  const extent& shape = data.plan.shape;
  detail::require_matrices(shape);
  return {data, shape.lines.most, shape.columns.most, data.plan};
}

/// For example matrices<pitched<float>>(rows, {4, 4}).
template <class Array>
class matrices : public array<matrix_view<typename Array::view_type>, typename Array::space> {
  using base = array<matrix_view<typename Array::view_type>, typename Array::space>;

 public:
  template <class Source>
  matrices(const Source& source, matrix_size size, const options& how = {})
      : matrices(source, matrix_sizes(size), how) {}

  template <class Source>
  matrices(const Source& source, const matrix_sizes& sizes, const options& how = {})
      : base(source, std::optional(sizes), how) {}

  /// Converts another batch, or its view(), and keeps its sizes.
  template <class Source>
    requires(detail::has_plan<Source> || detail::owns_view<Source>) &&
            (!std::is_base_of_v<matrices, Source>)
  explicit matrices(const Source& source, const options& how = {})
      : base(source, sizes_of(source), how) {}

  /// For kernels to fill, as with products.
  explicit matrices(const matrix_sizes& sizes, const options& how = {})
      : base(sizes, std::nullopt, how) {}

  auto batch() const { return as_batch(this->view()); }

 private:
  template <class Source>
  static std::optional<matrix_sizes> sizes_of(const Source& source) {
    const auto rows = structure_of(source);
    detail::require_matrices(rows.shape);
    return rows.sizes;
  }
};

}  // namespace layouts
