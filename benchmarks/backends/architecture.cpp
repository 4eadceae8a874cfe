#include "benchmarks/backends/architecture.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/common/errors.hpp"
#include "layouts/host/error.hpp"

namespace layoutbench {
namespace {

/// 0 if all are too new.
int latest_for(int gpu, const architectures& among) {
  int latest = 0;
  for (const int each : among) {
    if (each <= gpu) latest = std::max(latest, each);
  }
  return latest;
}

}  // namespace

int require_architecture(int gpu, const architectures& built, const architectures& offered) {
  const int runs = latest_for(gpu, built);
  const int best = latest_for(gpu, offered);
  if (runs == 0 && best == 0)
    throw layouts::error(fmt::format("the GPU is sm_{}, which is too old for this build", gpu));
  if (runs / 10 >= best / 10) return runs;
  throw usage_error(fmt::format(
      "the GPU is sm_{}, but the kernels were built for sm_{}, {}. Rebuild them:\n"
      "  cmake -S . -B build -DCMAKE_CUDA_ARCHITECTURES={} && cmake --build build -j \"$(nproc)\"",
      gpu, runs != 0 ? runs : std::ranges::min(built),
      runs != 0 ? "so their times would mislead" : "and cannot run on it", best));
}

}  // namespace layoutbench
