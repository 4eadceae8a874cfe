// Row lengths that are already where the kernels run, to make an array from.
#pragma once

#include <string>

#include "layouts/core/limits.cuh"
#include "layouts/core/view.cuh"
#include "layouts/memory/spaces.hpp"

namespace layouts {

struct matrix_size {
  std::uint32_t height;
  std::uint32_t width;
};

/// `length(row)` gives 64 bits, in which a negative length is one past the limit.
template <class Length, class Space>
struct structure {
  Length length;
  extent shape;
  bool is_measured;  // or else `shape` has only the rows
  int device;

  /// The same rows, each read as a row-major matrix.
  structure as_matrices(matrix_size size) const {
    structure batch = *this;
    batch.shape.height = size.height;
    batch.shape.width = size.width;
    return batch;
  }
};

namespace detail {

template <class Index>
struct listed_length {
  const Index* lengths;
  LAYOUTS_HD std::uint64_t operator()(std::size_t row) const {
    return static_cast<std::uint64_t>(lengths[row]);
  }
};

template <class View>
struct length_in {
  View view;

  LAYOUTS_HD std::uint64_t operator()(std::size_t row) const {
    if constexpr (flat_view<View>) {
      if (view.packed()) return view.offset(row + 1) - view.offset(row);
    }
    if constexpr (requires { view.length(row); }) {
      return static_cast<std::uint64_t>(view.length(row));
    } else {
      return view[row].size();
    }
  }
};

inline void require_row_count(std::size_t rows) {
  if (rows <= max_rows) return;
  throw shape_error(std::to_string(rows) + " rows are past the limit of " +
                    std::to_string(max_rows));
}

inline void require_row_length(std::uint64_t longest) {
  if (longest <= max_row_length) return;
  throw shape_error("offsets fall, or a row's length is negative or past the limit of " +
                    std::to_string(max_row_length));
}

/// The same rows, each read as a row-major matrix.
inline extent as_matrices(extent rows, matrix_size size) {
  const std::size_t elements = std::size_t{size.height} * size.width;
  if (elements == 0 || (rows.rows > 0 && (rows.shortest != elements || rows.longest != elements))) {
    throw shape_error("rows of " + std::to_string(rows.shortest) + " to " +
                      std::to_string(rows.longest) + " elements are not matrices of " +
                      std::to_string(size.height) + " x " + std::to_string(size.width));
  }
  rows.height = size.height;
  rows.width = size.width;
  return rows;
}

}  // namespace detail

/// The row lengths of a view, which must outlive the call that makes an array of them.
template <class View, class Space>
structure<detail::length_in<View>, Space> structure_of(const planned<View, Space>& data) {
  return {{data}, data.plan.shape, true, data.plan.device};
}

template <class Array>
  requires requires(const Array& data) { data.view().plan; } && (!has_rows<Array>)
auto structure_of(const Array& data) {
  return structure_of(data.view());
}

#ifdef __CUDACC__

template <view View>
  requires(!requires(View data) { data.plan; })
structure<detail::length_in<View>, device> structure_of(const View& data) {
  return {{data}, {.rows = data.rows()}, false, device::current()};
}

/// One length for each row, in device memory.
template <std::integral Index>
structure<detail::listed_length<Index>, device> device_lengths(const Index* lengths,
                                                               std::size_t rows) {
  return {{lengths},
          {.rows = rows},
          false,
          rows == 0 ? device::current() : device::holding(lengths, "the lengths")};
}

#endif

}  // namespace layouts
