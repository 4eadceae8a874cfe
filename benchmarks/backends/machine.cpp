// What Linux says about this machine.
#include <sys/resource.h>

#include <algorithm>
#include <fstream>

#include "benchmarks/backends/backend.hpp"
#include "benchmarks/common/words.hpp"

namespace layoutbench {
namespace {

/// What follows the colon on the first line that starts with `key`, or nothing.
std::string field_of(const char* path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(key)) return std::string(trim(line.substr(line.find(':') + 1)));
  }
  return {};
}

}  // namespace

std::size_t available_host_bytes() {
  std::size_t bytes = std::stoull(field_of("/proc/meminfo", "MemAvailable")) * 1024;
  if (std::size_t limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit) {
    bytes = std::min(bytes, limit);
  }
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0)
    bytes = std::min<std::size_t>(bytes, limit.rlim_cur);
  return bytes;
}

std::string cpu_name() {
  const std::string name = field_of("/proc/cpuinfo", "model name");
  return name.empty() ? "CPU" : name;
}

}  // namespace layoutbench
