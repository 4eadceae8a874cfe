// The form of an architecture's tuning table. docs/developing.md says how to make one.
#pragma once

#include <array>
#include <cstddef>

namespace layouts::detail {

/// What a launch has to do, or what one of each such thing costs. cost_model.hpp names them.
struct cost_terms {
  std::array<double, 4> serial;   // which nothing hides
  std::array<double, 1> latency;  // of the longest row
  std::array<double, 7> issue;    // on the multiprocessors
  std::array<double, 7> memory;
};

/// The kernels that cost differently. Those over groups of threads come for contiguous rows and
/// then for interleaved ones.
inline constexpr std::size_t group_kernels = 10;
/// Reductions, transforms and visits over tiles, each for four ways of finding the elements.
inline constexpr std::size_t tile_kernels = 12;

struct tuning {
  int architecture;
  std::array<cost_terms, group_kernels + tile_kernels> costs;
};

}  // namespace layouts::detail
