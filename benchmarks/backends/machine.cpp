// What Linux says about this machine.
#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "benchmarks/backends/backend.hpp"
#include "benchmarks/common/words.hpp"
#include "layouts/host/cgroup.hpp"

namespace layoutbench {
namespace {

/// What follows `key` on the first line that starts with it, or nothing.
std::string field_of(const std::string& path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(key)) return std::string(trim(line.substr(key.size()), " \t:"));
  }
  return {};
}

/// `otherwise` if there is no such number, as where a limit is "max".
std::size_t number_in(const std::string& path, std::string_view key, std::size_t otherwise) {
  std::size_t number = 0;
  return std::istringstream(field_of(path, key)) >> number ? number : otherwise;
}

std::size_t left_of(std::size_t limit, std::size_t used) { return limit - std::min(limit, used); }

/// Cached files count as used, but the kernel drops them before it refuses memory.
std::size_t left_in_cgroup(const std::string& folder) {
  const std::string stat = folder + "/memory.stat";
  const auto in_use = [&](const char* file, const std::string& prefix) {
    return left_of(number_in(folder + file, "", 0),
                   number_in(stat, prefix + "active_file ", 0) +
                       number_in(stat, prefix + "inactive_file ", 0));
  };
  // Under v1 this also tells of the limits of groups that a container cannot see.
  const std::size_t v1_limit = std::min(number_in(folder + "/memory.limit_in_bytes", "", SIZE_MAX),
                                        number_in(stat, "hierarchical_memory_limit ", SIZE_MAX));
  return std::min(
      left_of(number_in(folder + "/memory.max", "", SIZE_MAX), in_use("/memory.current", "")),
      left_of(v1_limit, in_use("/memory.usage_in_bytes", "total_")));
}

}  // namespace

std::size_t available_host_bytes(const std::string& root) {
  constexpr std::size_t kibibyte = 1024;
  std::size_t bytes =
      number_in(root + "/proc/meminfo", "MemAvailable:", SIZE_MAX / kibibyte) * kibibyte;
  for (const std::string& folder : layouts::detail::cgroup_folders("memory", root))
    bytes = std::min(bytes, left_in_cgroup(folder));
  for (const auto& [resource, key] : {std::pair{RLIMIT_AS, "VmSize:"}, {RLIMIT_DATA, "VmData:"}}) {
    const std::size_t used = number_in(root + "/proc/self/status", key, 0) * kibibyte;
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      bytes = std::min(bytes, left_of(limit.rlim_cur, used));
  }
  return bytes;
}

std::string cpu_name() {
  const std::string name = field_of("/proc/cpuinfo", "model name");
  return name.empty() ? "CPU" : name;
}

}  // namespace layoutbench
