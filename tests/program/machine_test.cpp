// What the program makes of the machine: its GPU's architecture, and its memory.
#include <gtest/gtest.h>

#include "benchmarks/backends/backend.hpp"
#include "tests/program/support.hpp"

namespace layoutbench {
namespace {

int with_cuda_12_8(int gpu, const architectures& built) {
  return require_architecture(gpu, built, {70, 72, 75, 80, 86, 87, 89, 90, 100, 101, 120});
}

TEST(architecture, may_be_any_of_the_latest_major_one_on_offer) {
  EXPECT_EQ(with_cuda_12_8(90, {75, 90, 120}), 90);
  EXPECT_EQ(with_cuda_12_8(89, {80}), 80);
  EXPECT_EQ(with_cuda_12_8(121, {120}), 120);
  EXPECT_EQ(with_cuda_12_8(130, {120}), 120);
}

TEST(architecture, is_otherwise_refused_with_the_command_to_rebuild) {
  EXPECT_TRUE(has(usage_error_of([] { with_cuda_12_8(90, {75}); }), "ARCHITECTURES=90 "));
  EXPECT_TRUE(has(usage_error_of([] { with_cuda_12_8(90, {89, 100}); }), "built for sm_89"));
  EXPECT_TRUE(has(usage_error_of([] { with_cuda_12_8(121, {90}); }), "ARCHITECTURES=120 "));
  EXPECT_TRUE(has(usage_error_of([] { with_cuda_12_8(80, {90}); }), "cannot run"));
  EXPECT_THROW(with_cuda_12_8(61, {75}), layouts::error);
}

using files = std::vector<std::pair<std::string, std::string>>;

/// On a machine with 10,240 bytes available, and these files under /sys/fs/cgroup.
std::size_t available_with(const std::string& groups, files all) {
  for (auto& [name, text] : all) name.insert(0, "sys/fs/cgroup/");
  all.emplace_back("proc/meminfo", "MemTotal: 99 kB\nMemAvailable:   10 kB\n");
  all.emplace_back("proc/self/cgroup", groups);
  const scratch_folder root;
  for (const auto& [name, text] : all) std::ignore = root.write(name, text);
  return available_host_bytes(root.path(""));
}

TEST(memory, is_the_machines_without_a_limit) {
  EXPECT_EQ(available_with("0::/\n", {{"memory.max", "max\n"}, {"memory.current", "700\n"}}),
            10'240U);
}

TEST(memory, is_the_least_that_any_enclosing_group_has_left) {
  EXPECT_EQ(available_with("0::/job/step\n", {{"job/step/memory.max", "4000\n"},
                                              {"job/step/memory.current", "100\n"},
                                              {"job/memory.max", "5000\n"},
                                              {"job/memory.current", "3000\n"},
                                              {"job/memory.stat",
                                               "anon 2500\ninactive_file 300\nactive_file 200\n"}}),
            2500U);
  EXPECT_EQ(available_with("0::/\n", {{"memory.max", "500\n"}, {"memory.current", "600\n"}}), 0U);
}

TEST(memory, follows_the_first_version_of_cgroups) {
  const std::string groups = "5:cpu,cpuacct:/other\n4:memory:/job\n0::/\n";
  EXPECT_EQ(available_with(
                groups, {{"memory/memory.limit_in_bytes", "9223372036854771712\n"},
                         {"memory/job/memory.limit_in_bytes", "5000\n"},
                         {"memory/job/memory.usage_in_bytes", "3000\n"},
                         {"memory/job/memory.stat", "inactive_file 1\ntotal_inactive_file 500\n"}}),
            2500U);
  EXPECT_EQ(available_with(groups, {{"memory/memory.stat", "hierarchical_memory_limit 900\n"}}),
            900U);
}

}  // namespace
}  // namespace layoutbench
