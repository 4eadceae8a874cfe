// The host side of the pipeline, with a thread in place of the link. Meant for ThreadSanitizer too.
#include <gtest/gtest.h>

#include <future>
#include <map>

#include "layouts/transfer/ring.hpp"
#include "tests/library/properties.cuh"

namespace tests {
namespace {

using layouts::direction;
using layouts::detail::position;

/// Moves `rows` to or from `far` through three small buffers.
void pipe(direction way, nested<std::uint32_t>& rows, const layouts::shape& shape,
          std::vector<std::uint32_t>& far, layouts::thread_pool& threads) {
  constexpr std::size_t slots = 3;
  constexpr std::size_t batch_pieces = 4;
  constexpr std::size_t piece_work = 1501;
  constexpr std::size_t batch_work = batch_pieces * piece_work;
  const layouts::detail::source_of source(rows);
  const layouts::detail::host_side side{shape, source, sizeof(std::uint32_t)};
  std::vector<std::uint32_t> buffers(slots * batch_work);
  const auto buffer_of = [&](std::size_t batch) { return &buffers[batch % slots * batch_work]; };
  const auto first_of = [&](std::size_t batch) { return side.locate(batch * batch_work).element; };
  std::map<std::size_t, std::future<void>> crossings;
  const layouts::detail::ring_job job{
      way,
      layouts::divide_up(side.work(), batch_work),
      batch_pieces,
      slots,
      [&](std::size_t piece) {
        const position from = side.locate(piece * piece_work);
        std::uint32_t* packed =
            buffer_of(piece / batch_pieces) + (from.element - first_of(piece / batch_pieces));
        const position to = side.locate((piece + 1) * piece_work);
        if (piece % 3 == 0) return side.copy(way, from, to, reinterpret_cast<std::byte*>(packed));
        if (way == direction::upload)
          return side.stream_out(from, to, reinterpret_cast<std::byte*>(packed));
        side.stream_in(from, to, reinterpret_cast<std::byte*>(packed), /*evict=*/piece % 2 == 0);
      },
      [&](std::size_t batch) {
        crossings[batch] = std::async(std::launch::async, [&, batch] {
          layouts::move_bytes<layouts::host>(
              way, buffer_of(batch), far.data() + first_of(batch),
              (first_of(batch + 1) - first_of(batch)) * sizeof(std::uint32_t), nullptr);
        });
      },
      [&](std::size_t batch) {
        return crossings[batch].wait_for(std::chrono::seconds(0)) == std::future_status::ready;
      }};
  layouts::detail::ring(job).run(threads, 1 << 30);
}

TEST(Ring, CarriesAnyRowsBothWays) {
  layouts::staging staging({.threads = 4});
  for (const auto& [name, sizes] : shapes_for(sizeof(std::uint32_t))) {
    SCOPED_TRACE(name);
    nested<std::uint32_t> rows = filled<std::uint32_t>(sizes, 1);
    nested<std::uint32_t> back = filled<std::uint32_t>(sizes, 2);
    const layouts::shape shape = layouts::shape_of(rows, staging);
    std::vector<std::uint32_t> far(shape.extent().elements);
    pipe(direction::upload, rows, shape, far, staging.threads());
    EXPECT_TRUE(std::equal(far.begin(), far.end(), flat_copy(rows).values.begin() + 1));
    pipe(direction::download, back, shape, far, staging.threads());
    EXPECT_TRUE(back == rows);
  }
  EXPECT_EQ(staging.threads().started(), 3);
}

TEST(Ring, StopsAtAWrongRowAndWorksAfterwards) {
  layouts::thread_pool threads(4);
  nested<std::uint32_t> rows = filled<std::uint32_t>(lengths(5000, 20), 1);
  const layouts::shape shape = layouts::shape_of(rows);
  std::vector<std::uint32_t> far(shape.extent().elements);
  rows[3000].push_back(1);
  EXPECT_THROW(pipe(direction::upload, rows, shape, far, threads), layouts::shape_error);
  rows[3000].pop_back();
  pipe(direction::upload, rows, shape, far, threads);
  EXPECT_EQ(far.back(), rows.back().back());
}

TEST(ThreadPool, DoesEachItemOnceAndStartsNothingForSmallWork) {
  layouts::thread_pool threads(4);
  std::vector<int> counts(1000);
  threads.for_each(counts.size(), 100'000, [&](std::size_t i) { ++counts[i]; });
  EXPECT_EQ(threads.started(), 0);
  for (int round = 1; round < 200; ++round) {
    threads.for_each(counts.size(), 1 << 30, [&](std::size_t i) { ++counts[i]; });
  }
  EXPECT_EQ(counts, std::vector<int>(1000, 200));
}

TEST(ThreadPool, FollowsTheAffinity) {
  std::async(std::launch::async, [] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
    layouts::thread_pool threads;
    threads.for_each(100, 1 << 30, [](std::size_t) {});
    EXPECT_EQ(threads.started(), 0);
  }).get();
}

TEST(Staging, TwoThreadsMayShareOne) {
  layouts::staging shared({.threads = 3});
  const auto round_trip = [&](std::uint32_t seed) {
    const auto rows = filled<std::uint32_t>(lengths(20'000, 40), seed);
    nested<std::uint32_t> back;
    layouts::sliced<std::uint32_t, layouts::host>(rows, {.staging = &shared})
        .download(back, {.staging = &shared});
    return back == rows;
  };
  auto other = std::async(std::launch::async, round_trip, 1);
  EXPECT_TRUE(round_trip(2));
  EXPECT_TRUE(other.get());
}

}  // namespace
}  // namespace tests
