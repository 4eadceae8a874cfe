// The limits that a container puts on this process.
#pragma once

#include <sched.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace layouts {

namespace detail {

/// The start of a small file, or nothing.
inline std::string text_of(const std::string& path) {
  std::string text(4096, '\0');
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return {};
  text.resize(std::fread(text.data(), 1, text.size(), file));
  std::fclose(file);
  return text;
}

/// This process's folders for a controller, under cgroup v1 or v2, from its own up to the root.
/// The limits of all of them apply. Some may not exist, as a container sees only its own part.
inline std::vector<std::string> cgroup_folders(const std::string& controller,
                                               const std::string& root = "/") {
  std::vector<std::string> folders;
  const std::string groups = text_of(root + "/proc/self/cgroup");
  // Each line is NUMBER:CONTROLLERS:PATH, and v2 names no controllers.
  for (std::size_t at = 0, end = 0; (end = groups.find('\n', at)) != std::string::npos;
       at = end + 1) {
    const std::size_t names_at = groups.find(':', at) + 1;
    const std::size_t path_at = groups.find(':', names_at) + 1;
    const std::string names =
        std::string(",").append(groups, names_at, path_at - 1 - names_at) + ",";
    const bool v2 = names == ",,";
    if (!v2 && names.find("," + controller + ",") == std::string::npos) continue;
    const std::string mount = root + "/sys/fs/cgroup" + (v2 ? "" : "/" + controller);
    for (std::string path = groups.substr(path_at, end - path_at);
         path.size() > 1 && path[0] == '/'; path.resize(path.rfind('/'))) {
      folders.push_back(mount + path);
    }
    folders.push_back(mount);
  }
  return folders;
}

/// How many CPUs' worth of time the container may use, rounded up, but no more than `cpus`.
inline unsigned within_cpu_quota(unsigned cpus, const std::string& root = "/") {
  for (const std::string& folder : cgroup_folders("cpu", root)) {
    // No quota is "max" or -1.
    const std::string text = text_of(folder + "/cpu.max") + text_of(folder + "/cpu.cfs_quota_us") +
                             text_of(folder + "/cpu.cfs_period_us");
    char* rest = nullptr;
    const long quota = std::strtol(text.c_str(), &rest, 10);
    const long period = std::strtol(rest, nullptr, 10);
    if (quota > 0 && period > 0 && quota / period < cpus)
      cpus = static_cast<unsigned>((quota + period - 1) / period);
  }
  return cpus;
}

}  // namespace detail

/// The CPUs that this thread may run on, within its container's quota.
inline unsigned available_threads() {
  static const unsigned quota = detail::within_cpu_quota(~0U);
  cpu_set_t allowed;
  // It fails where there are more CPUs than a cpu_set_t holds.
  const long cpus = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : sysconf(_SC_NPROCESSORS_ONLN);
  return cpus < quota ? static_cast<unsigned>(cpus) : quota;
}

}  // namespace layouts
