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

}  // namespace
}  // namespace layoutbench
