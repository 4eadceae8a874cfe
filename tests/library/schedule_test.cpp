// The choice of a schedule, for made-up rows on made-up GPUs.
#include <gtest/gtest.h>

#include <random>

#include "layouts/schedule/choose.hpp"

namespace tests {
namespace {

using layouts::schedule;
using layouts::detail::candidate;
using layouts::detail::choose;
using layouts::detail::cost_model;
using layouts::detail::gpu_properties;
using layouts::detail::work_profile;

constexpr gpu_properties h100{};
constexpr gpu_properties h200{.bytes_per_us = 4.814e6, .cache_bytes = 60 << 20};
constexpr gpu_properties t4{75, 40, 1590, 0.32e6, 4 << 20};
constexpr gpu_properties b200{100, 148, 1965, 8e6, 126 << 20};

/// A reduction of floats in `flattened`.
work_profile rows_of(std::size_t rows, std::uint32_t shortest, std::uint32_t mean,
                     std::uint32_t longest, const gpu_properties& gpu) {
  return {
      .shape = {.rows = rows, .elements = rows * mean, .shortest = shortest, .longest = longest},
      .element_bytes = sizeof(float),
      .interleaved = false,
      .packed = true,
      .packable = true,
      .can_balance = true,
      .gpu = gpu};
}

candidate automatic(const work_profile& work) { return choose(schedule::automatic, work); }

double expected_us(const work_profile& work, schedule kind) {
  return cost_model(work).microseconds(choose(kind, work), layouts::detail::tuning_for(work.gpu));
}

TEST(Schedule, AGiantRowIsBalancedOnAnyGpu) {
  for (const gpu_properties& gpu : {h100, h200, t4, b200}) {
    for (const bool packed : {false, true}) {
      work_profile work = rows_of(1 << 20, 1, 64, 1 << 25, gpu);
      work.packed = work.packable = packed;
      EXPECT_EQ(automatic(work).kind, schedule::balanced);
      work.can_balance = false;
      EXPECT_EQ(automatic(work).kind, schedule::block);
    }
  }
}

TEST(Schedule, SmallMatricesWithAPointerForEachLineGetGroups) {
  // A tile would look up the address of each element, although they lie back to back.
  for (const gpu_properties& gpu : {h100, h200}) {
    for (const std::uint32_t side : {3, 4, 10}) {
      work_profile work = rows_of(1 << 22, side * side, side * side, side * side, gpu);
      work.packable = false;
      work.writes = work.folded = true;
      EXPECT_NE(automatic(work).kind, schedule::balanced) << side;
    }
  }
}

TEST(Schedule, LongerRowsGetMoreThreads) {
  for (const gpu_properties& gpu : {h100, h200, t4, b200}) {
    const auto threads_for = [&](std::uint32_t length) {
      work_profile work = rows_of((1 << 26) / length, length, length, length, gpu);
      work.can_balance = false;
      return automatic(work).map.threads();
    };
    EXPECT_EQ(threads_for(2), 1);
    EXPECT_LT(threads_for(16), threads_for(1024));
    EXPECT_EQ(threads_for(1 << 18), 256);
  }
}

TEST(Schedule, FasterMemoryHelpsOnlyWhatItBinds) {
  const auto gain = [](std::uint32_t length, schedule kind) {
    const auto on = [&](const gpu_properties& gpu) {
      return expected_us(rows_of((1 << 28) / length, length, length, length, gpu), kind);
    };
    return on(h100) / on(h200);
  };
  EXPECT_GT(gain(16'384, schedule::block), 1.3);
  EXPECT_LT(gain(4, schedule::warp), 1.02);
}

TEST(Schedule, FewerMultiprocessorsAffordFewerThreadsARow) {
  gpu_properties small = h100;
  small.multiprocessors /= 8;
  const auto lanes_on = [](const gpu_properties& gpu) {
    return choose(schedule::subwarp, rows_of(1 << 18, 256, 256, 256, gpu)).map.lanes;
  };
  EXPECT_LT(lanes_on(small), lanes_on(h100));
}

TEST(Schedule, OnlyACacheWithTimeToSparePrefetchesAll) {
  using layouts::detail::can_prefetch_all;
  EXPECT_TRUE(can_prefetch_all(h100) && can_prefetch_all(t4));
  EXPECT_FALSE(can_prefetch_all(h200) || can_prefetch_all(b200));
}

TEST(Schedule, RowsWithNoPlanGetAWarpAndCannotBeBalanced) {
  const work_profile work{.shape = {.rows = 1000}, .element_bytes = 4, .interleaved = false};
  EXPECT_EQ(automatic(work).kind, schedule::warp);
  EXPECT_THROW(choose(schedule::balanced, work), layouts::error);
}

TEST(Schedule, AnyRowsGetAFiniteTimeAndTheScheduleAskedFor) {
  std::mt19937_64 random(1);
  const auto up_to_bits = [&](unsigned bits) { return random() % (1ULL << random() % bits); };
  const auto flip = [&] { return random() % 2 == 0; };
  for (int round = 0; round < 5000; ++round) {
    const auto mean = static_cast<std::uint32_t>(up_to_bits(28));
    work_profile work =
        rows_of(up_to_bits(31), flip() ? mean : 0, mean,
                mean + static_cast<std::uint32_t>(up_to_bits(31)), flip() ? t4 : b200);
    work.element_bytes = 1 + up_to_bits(14);
    work.interleaved = flip();
    work.packed = flip();
    work.in_warps = flip();
    work.writes = flip();
    work.by_element = work.writes && flip();
    for (const schedule kind : {schedule::thread, schedule::subwarp, schedule::warp,
                                schedule::block, schedule::balanced}) {
      const candidate chosen = choose(kind, work);
      ASSERT_EQ(chosen.kind, kind);
      ASSERT_TRUE(!work.in_warps || chosen.map.parts == 1 || chosen.map.lanes == 32);
      ASSERT_EQ(chosen.map.threads() == 1, kind == schedule::thread || kind == schedule::balanced);
      ASSERT_TRUE(std::isnormal(expected_us(work, kind)) && expected_us(work, kind) > 0) << round;
    }
  }
}

}  // namespace
}  // namespace tests
