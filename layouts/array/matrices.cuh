// The owner of a batch of equal matrices, in any layout.
#pragma once

#include "layouts/array/array.cuh"
#include "layouts/core/matrices.cuh"

namespace layouts {

template <class View, class Space>
matrix_batch<View, Space> as_batch(const planned<View, Space>& data) {
  if (data.plan.shape.width == 0) throw shape_error("these rows were not made as matrices");
  return {data, data.plan.shape.height, data.plan.shape.width, data.plan.sparse, data.plan.device};
}

/// For example matrices<pitched<float>>(rows, {4, 4}).
template <class Array>
class matrices : public array<matrix_view<typename Array::view_type>, typename Array::space> {
  using base = array<matrix_view<typename Array::view_type>, typename Array::space>;

 public:
  template <class Source>
  matrices(const Source& source, matrix_size size, const options& how = {})
      : base(source, std::optional(size), how) {}

  auto batch() const { return as_batch(this->view()); }
};

}  // namespace layouts
