// What the choice of a schedule depends on.
#pragma once

#include "layouts/core/matrices.cuh"
#include "layouts/core/plan.cuh"
#include "layouts/memory/spaces.hpp"

namespace layouts::detail {

struct work_profile {
  extent shape;
  std::size_t element_bytes;
  bool interleaved;  // neighbouring rows, not neighbouring elements, share cache lines
  bool packed = false;
  bool packable = false;  // the view itself says so, and no table need be read to learn it
  bool can_balance = false;
  bool writes = false;
  bool sparse = false;
  bool by_line = false;     // the rows are the lines of matrices
  bool by_element = false;  // accesses are to single elements, not to packets
  bool by_member = false;   // or to single members of them
  bool in_warps = false;    // a row's threads must be neighbours, even if it is interleaved
  bool compacts = false;    // the output is back to back, which groups write badly
  bool sorted = false;      // by length
  int device = 0;
  gpu_properties gpu{};
  std::size_t idle_rows = 0;  // lines that short matrices lack, and that still get threads
  bool folded = false;        // each line of a matrix has an address of its own
};

template <class View, class Space>
work_profile profile_of(const planned<View, Space>& data, bool writes) {
  return {.shape = data.plan.shape,
          .element_bytes = sizeof(typename View::value_type),
          .interleaved = interleaved<row_of<View>>,
          .packed = data.plan.packed,
          .packable = flat_view<View>,
          .can_balance = data.plan.tiles.starts != nullptr || data.rows() == 0,
          .writes = writes,
          .sparse = data.plan.sparse,
          .by_member = indirect<row_of<View>>,
          .sorted = sorts_rows<View>,
          .device = data.plan.device,
          .gpu = Space::properties(data.plan.device),
          .folded = folded<row_of<View>>};
}

/// The size of element that a reduction's tiles are cut for. Of a proxy only some members are used:
/// a quarter of a small one is assumed, and an eighth of a large one.
template <class View, class Acc, std::size_t Whole = sizeof(value_of<View>)>
inline constexpr std::size_t reduced_bytes =
    indirect<row_of<View>>
        ? greater(greater(sizeof(Acc), 4), greater(lesser(Whole / 4, 8), Whole / 8))
        : Whole;

template <class Acc, class View, class Space>
work_profile profile_of_reduction(const planned<View, Space>& data) {
  work_profile work = profile_of(data, /*writes=*/false);
  work.element_bytes = reduced_bytes<View, Acc>;
  return work;
}

/// For a call that writes with a layouts::group, and may have no kernel over tiles for its
/// elements.
template <class View, class Space>
work_profile profile_of_writer(const planned<View, Space>& data, bool can_balance) {
  work_profile work = profile_of(data, /*writes=*/true);
  work.in_warps = true;
  work.can_balance = work.can_balance && can_balance;
  return work;
}

/// Whether the `balanced` schedule takes lines of the view's matrices.
template <class View>
inline constexpr bool has_line_rounds =
    !interleaved<row_of<View>> && sizeof(value_of<View>) <= 256 && alignof(value_of<View>) <= 16;

template <class View, class Space>
work_profile profile_of_lines(const matrix_batch<View, Space>& batch) {
  constexpr std::size_t largest_mean_in_rounds = 48 << 10;
  const extent& shape = batch.plan.shape;
  const std::size_t lines = shape.lines.total;
  return {.shape = {lines, shape.elements, shape.columns.equal() ? batch.width : 0, batch.width},
          .element_bytes = sizeof(typename View::value_type),
          .interleaved = interleaved<row_of<View>>,
          .can_balance = has_line_rounds<View> && !shape.equal_matrices() &&
                         (shape.elements + shape.columns.total) * sizeof(value_of<View>) <=
                             shape.rows * largest_mean_in_rounds,
          .sparse = batch.plan.sparse && folded<row_of<View>>,
          .by_line = true,
          .device = batch.plan.device,
          .gpu = Space::properties(batch.plan.device),
          .idle_rows = shape.rows * batch.height - lines,
          .folded = folded<row_of<View>>};
}

}  // namespace layouts::detail
