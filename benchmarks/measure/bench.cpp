#include "benchmarks/measure/bench.hpp"

#include <algorithm>
#include <limits>

namespace layoutbench {

budget budget::for_run(const options& asked, bool on_gpu) {
  budget allowed{.kernel = {0.005, on_gpu ? 0.05 : 0.025, 3, 40},
                 .first_transfer = {0.03, on_gpu ? 0.12 : 0.05, 3, 15},
                 .later_transfer = {0.02, on_gpu ? 0.2 : 0.08, 3, 20},
                 .allocations = on_gpu ? 4'000U : 2'000'000U,
                 .image_bytes = on_gpu ? 300U << 20 : 80U << 20,
                 .longest_kernel_s = 0.15,
                 .longest_check_s = 0.5,
                 .warm_up_s = 0.003,
                 .heats_s = asked.is_suite ? 2.0 : 3.0,
                 .margin_share = on_gpu ? 0.05 : 0.1,
                 .miss_share = 0.15,
                 // The host's kernels share their cores with whatever else runs.
                 .kernel_drift = on_gpu ? 0 : 0.4};
  // With one upload, the advice rests on the first transfers.
  if (asked.is_suite && asked.uploads == 1) allowed.later_transfer.cap_s /= 2;
  if (!asked.kernels.empty() && asked.uploads == 1) allowed.later_transfer = {0.02, 0.08, 2, 20};
  if (asked.quick) {
    allowed.kernel = {0.02, 0.003, 2, 10};
    allowed.first_transfer = {0.1, 0.005, 1, 3};
    allowed.later_transfer = {0.1, 0.005, 1, 5};
    allowed.allocations /= 8;
    allowed.image_bytes /= 8;
    allowed.longest_check_s = 0.02;
    allowed.warm_up_s = 0.0005;
    allowed.heats_s = 0.3;
    allowed.margin_share = 0.15;
    allowed.miss_share = 0.5;
    allowed.kernel_drift = std::min(allowed.kernel_drift, 0.15);
  }
  if (asked.full) {
    allowed.first_transfer = {0.02, 0.5, 3, 20};
    allowed.later_transfer = {0.01, 1, 3, 40};
    allowed.allocations = allowed.image_bytes = SIZE_MAX;
    allowed.heats_s = 15;
    allowed.longest_kernel_s = allowed.longest_check_s = std::numeric_limits<double>::infinity();
  }
  if (asked.profile) {
    allowed.kernel = {0, 0, 1, 1};
    allowed.longest_check_s = allowed.heats_s = 0;
  }
  return allowed;
}

}  // namespace layoutbench
