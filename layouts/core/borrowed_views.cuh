// Views of memory as other libraries hold it. T may be const, and Index is any integer.
#pragma once

#include "layouts/core/view.cuh"

namespace layouts {

/// Values and rows + 1 offsets into them (CSR), as CUB, cuDF, Arrow and PyTorch have them.
template <class T, class Index>
struct csr_view {
  using value_type = T;

  T* values;
  const Index* offsets;
  std::size_t count;

  LAYOUTS_HD std::size_t rows() const { return count; }
  LAYOUTS_HD contiguous_row<T> operator[](std::size_t row) const {
    return {values + offsets[row], static_cast<std::uint32_t>(offsets[row + 1] - offsets[row])};
  }

  LAYOUTS_HD static constexpr bool packed() { return true; }
  LAYOUTS_HD std::size_t offset(std::size_t row) const {
    return static_cast<std::size_t>(offsets[row]);
  }
};

/// A T** and the rows' lengths.
template <class T, class Index>
struct pointer_table_view {
  using value_type = T;

  T* const* pointers;
  const Index* lengths;
  std::size_t count;

  LAYOUTS_HD std::size_t rows() const { return count; }
  LAYOUTS_HD Index length(std::size_t row) const { return lengths[row]; }
  LAYOUTS_HD contiguous_row<T> operator[](std::size_t row) const {
    return {pointers[row], static_cast<std::uint32_t>(length(row))};
  }
};

/// A pitched allocation. Without `lengths`, every row has `width` elements.
template <class T, class Index>
struct pitched_rows_view {
  using value_type = T;

  pitched_lines<T> lines;
  const Index* lengths;
  Index width;
  std::size_t count;

  LAYOUTS_HD std::size_t rows() const { return count; }
  LAYOUTS_HD Index length(std::size_t row) const {
    return lengths == nullptr ? width : lengths[row];
  }
  LAYOUTS_HD contiguous_row<T> operator[](std::size_t row) const {
    return {lines[row], static_cast<std::uint32_t>(length(row))};
  }
};

}  // namespace layouts
