// One thread's walk along a row, for use inside kernels.
#pragma once

#include "layouts/core/rows.cuh"

#ifdef __CUDACC__
#include "layouts/device/packets.cuh"
#endif
#ifndef __CUDACC_RTC__
#include "layouts/host/walk.hpp"
#endif

namespace layouts {

/// state = step(state, x) for each x of the row in turn, 16 bytes at a time where the row allows.
LAYOUTS_NO_SPACE_CHECK
template <class Row, class State, class Step>
LAYOUTS_HD State fold(const Row& row, State state, const Step& step) {
  const auto advance = [&](const element_of<Row>& value, std::uint32_t /*index*/) {
    state = step(state, value);
  };
#ifdef __CUDA_ARCH__
  detail::read_in_order(row, advance);
#else
  detail::walk(row, 0, row.size(), advance);
#endif
  return state;
}

}  // namespace layouts
