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
          .gpu = Space::properties(data.plan.device)};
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

template <class View, class Space>
work_profile profile_of_lines(const matrix_batch<View, Space>& batch) {
  const std::size_t lines = batch.size() * batch.height;
  return {.shape = {lines, lines * batch.width, batch.width, batch.width},
          .element_bytes = sizeof(typename View::value_type),
          .interleaved = strided<row_of<View>>,
          .sparse = batch.sparse && folded<row_of<View>>,
          .by_line = true,
          .device = batch.device,
          .gpu = Space::properties(batch.device)};
}

}  // namespace layouts::detail
