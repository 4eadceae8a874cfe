// Whether the kernels were built for the GPU that is about to time them.
#pragma once

#include <vector>

namespace layoutbench {

/// As CMake writes them: 90 is compute capability 9.0.
using architectures = std::vector<int>;

/// The one of `built` that runs on this GPU. Throws usage_error, with the command to rebuild, if
/// the toolkit offers a later major architecture for it, and layouts::error if it offers none.
int require_architecture(int gpu, const architectures& built, const architectures& offered);

}  // namespace layoutbench
