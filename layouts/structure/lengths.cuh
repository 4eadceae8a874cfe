// Row lengths that are already where the kernels run, to make an array from.
#pragma once

#include <string>

#include "layouts/core/limits.cuh"
#include "layouts/core/view.cuh"
#include "layouts/structure/matrix_sizes.hpp"

namespace layouts {

/// `length(row)` gives 64 bits, in which a negative length is one past the limit.
template <class Length, class Space>
struct structure {
  Length length;
  extent shape;
  bool is_measured;  // or else `shape` has only the rows
  int device;
  std::optional<matrix_sizes> sizes = std::nullopt;

  /// The same rows, each read as a row-major matrix.
  structure as_matrices(matrix_size size) const { return as_matrices(matrix_sizes(size)); }
  structure as_matrices(const matrix_sizes& given) const {
    return {length, shape, is_measured, device, given};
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

template <class Space, class Index>
structure<listed_length<Index>, Space> listed_lengths(const Index* lengths, std::size_t rows,
                                                      int device) {
  return {{lengths}, {.rows = rows}, /*is_measured=*/false, device};
}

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

}  // namespace detail

/// The row lengths of a view, which must outlive the call that makes an array of them.
template <class View, class Space>
structure<detail::length_in<View>, Space> structure_of(const planned<View, Space>& data) {
  return {{data},
          data.plan.shape,
          true,
          data.plan.device,
          matrix_sizes::of(data.plan.shape, data.plan.sizes)};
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
  return detail::listed_lengths<device>(
      lengths, rows, rows == 0 ? device::current() : device::holding(lengths, "the lengths"));
}

#endif

}  // namespace layouts
