// The largest shapes that the library holds.
#pragma once

#include "layouts/core/portable.cuh"

namespace layouts {

/// A grid has at most this many blocks, and a row may get a block.
inline constexpr std::size_t max_rows = 2'147'483'647;

/// Lengths are 32-bit, with room for a loop to step past the end.
inline constexpr std::size_t max_row_length = 4'000'000'000;

}  // namespace layouts
