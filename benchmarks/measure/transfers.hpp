// Times allocation, upload, download and free, by living through them again and again.
#pragma once

#include "benchmarks/measure/dataset.hpp"
#include "benchmarks/measure/fit.hpp"

namespace layoutbench {

struct transfer_times {
  timing allocate;
  timing upload;
  timing download;
  timing free;
  double next_download_s = 0;  // 0 unless the upload's staging was new, and grows with use
};

struct lives {
  transfer_times first;  // each transfer sets up its staging, and free releases it
  transfer_times later;
  std::size_t device_bytes = 0;
  bool extrapolated = false;

  [[nodiscard]] const timing& of(phase_kind phase, bool first_call) const;
};

/// Verifies every round trip. Throws wrong_result.
lives measure_lives(const bench& run, dataset& data, const fit& layout);

}  // namespace layoutbench
