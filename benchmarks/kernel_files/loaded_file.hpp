// A kernel file on the device, ready to launch.
#pragma once

#include "benchmarks/backends/device_module.hpp"
#include "benchmarks/backends/snapshot.hpp"
#include "benchmarks/kernel_files/kernel_file.hpp"

namespace layoutbench {

struct loaded_file : kernel_file {
  /// Runs the file's `setup`.
  loaded_file(kernel_file compiled, std::unique_ptr<device_module> loaded, backend& device);

  /// What the file's `make_element` gives for rows of these lengths, back to back.
  [[nodiscard]] blob make_elements(backend& device, const shape& rows, std::uint64_t seed) const;

  std::unique_ptr<device_module> module;
  std::vector<snapshot> variables_at_start;
};

std::vector<loaded_file> load_files(const std::vector<kernel_file>& compiled, backend& gpu);

/// Null if the workload is not a kernel file's.
const loaded_file* file_named(std::span<const loaded_file> files, std::string_view workload);

inline constexpr grid setup_grid{256, 256};

/// Calls `work`, which launches a file's code and waits for it, and puts `culprit` before any error
/// that spoils the device.
template <class Work>
auto blaming_faults(const std::string& culprit, const Work& work) try {
  return work();
} catch (const layouts::out_of_memory&) {
  throw;
} catch (const layouts::error& why) {
  throw layouts::error(culprit + ": " + why.what());
}

}  // namespace layoutbench
