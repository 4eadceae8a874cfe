// The machine that a run was measured on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace layoutbench {

struct run_context {
  std::string backend;  // "cuda" or "cpu"
  std::string device;
  std::map<std::string, std::string> versions;
  std::string git_commit;
  std::string command;
  std::uint64_t seed = 0;
  unsigned host_threads = 0;
  double wall_s = 0;
  std::string host_cpu;
  std::string date;             // UTC, ISO 8601
  std::size_t cache_bytes = 0;  // the GPU's L2 or the CPU's last level
};

/// This run's own limits. On the CPU, upload and download are copies within host memory.
struct ceiling_rates {
  std::optional<double> device_read_gbps;
  std::optional<double> device_copy_gbps;
  std::optional<double> upload_gbps;
  std::optional<double> download_gbps;
};

}  // namespace layoutbench
