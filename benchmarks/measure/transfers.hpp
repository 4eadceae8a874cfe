// Times allocation, upload, download and free, by going through that cycle again and again.
#pragma once

#include <future>

#include "benchmarks/measure/dataset.hpp"
#include "benchmarks/measure/fit.hpp"

namespace layoutbench {

struct transfer_times {
  timing allocate;
  timing upload;
  timing download;
  timing free;
  timing next_download;  // of 0 s unless the upload's staging was new, and grows with use
};

struct cycle_times {
  transfer_times first;  // each transfer sets up its staging, and free releases it
  transfer_times later;
  std::size_t device_bytes = 0;
  bool extrapolated = false;

  [[nodiscard]] const timing& of(phase_kind phase, bool first_call) const;
};

/// A heat measures the contenders again, in this many rounds.
inline constexpr std::size_t rounds_in_heat = 3;

/// Times the layouts in interleaved rounds, and verifies every round trip. Each outcome holds its
/// layout's own `skipped` or wrong_result. A heat leaves out the later transfers that no total
/// needs.
std::vector<std::shared_future<cycle_times>> measure_cycles(const bench& run, dataset& data,
                                                            const std::vector<fit>& layouts,
                                                            bool is_heat);

}  // namespace layoutbench
