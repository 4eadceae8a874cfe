// What all measurements of a run share.
#pragma once

#include "benchmarks/backends/backend.hpp"
#include "benchmarks/cases/registry.hpp"
#include "benchmarks/common/sampler.hpp"
#include "benchmarks/kernel_files/loaded_file.hpp"
#include "benchmarks/measure/results.hpp"

namespace layoutbench {

/// How much time and memory each kind of measurement may take, and how close it can come in that.
struct budget {
  stopping_rule kernel;
  stopping_rule first_transfer;
  stopping_rule later_transfer;
  std::size_t allocations;  // that the textbook recipe really makes one by one
  std::size_t image_bytes;  // that the textbook recipe really packs on one thread
  double longest_kernel_s;
  double longest_check_s;  // of an end-to-end run
  double warm_up_s;        // of back-to-back passes
  double heats_s;          // of measuring a shape's contenders again
  // As in the advice's `terms`.
  double margin_share;
  double miss_share;
  double kernel_drift;

  static budget for_run(const options& asked, bool on_gpu);
};

struct bench {
  const options& asked;
  const registry& cases;
  const type_entry& type;
  backend& device;
  layouts::staging& staging;  // for all that is not a timed transfer
  std::span<const loaded_file> files;
  budget allowed = budget::for_run(asked, device.is_gpu());

  [[nodiscard]] layouts::staging_limits staging_limits() const {
    return {.threads = asked.threads};
  }
};

}  // namespace layoutbench
