// Reducing each row, or each line of each matrix, on the device.
#pragma once

#include "layouts/algorithms/reduce_by_group.cuh"
#include "layouts/algorithms/reduce_by_tile.cuh"
#include "layouts/schedule/dispatch.cuh"

namespace layouts::detail {

template <class View, class Acc, class Op, class Transform>
void run_reduce(const planned<View, device>& data, Acc* out, const Acc& init, const Op& op,
                const Transform& transform, const launch& how) {
  constexpr bool fits_tiles = can_reduce_tiles<typename View::value_type, Acc>;
  work_profile work = profile_of(data, /*writes=*/false);
  work.element_bytes = reduced_bytes<View, Acc>;
  work.can_balance = work.can_balance && fits_tiles;
  const auto by_groups = [&](mapping map) {
    reduce_in_groups(row_reduction<View, Acc, Transform>{data, out, transform}, map, init, op,
                     how.stream);
  };
  const auto by_tiles = [&] {
    if constexpr (fits_tiles) reduce_in_tiles(data, out, init, op, transform, how.stream);
  };
  dispatch(work, how, by_groups, by_tiles);
}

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
  const auto by_groups = [&](mapping map) {
    reduce_in_groups(line_reduction<View, Acc, Term>{batch, out, term}, map, init, op, how.stream);
  };
  dispatch(profile_of_lines(batch), how, by_groups, /*by_tiles=*/[] {});
}

}  // namespace layouts::detail
