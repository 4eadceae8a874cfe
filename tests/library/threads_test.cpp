// The host side of the pipeline, with a thread in place of the bus. Meant for ThreadSanitizer too.
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <filesystem>
#include <fstream>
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
  constexpr std::size_t ring_size = 3;
  constexpr std::size_t batch_pieces = 4;
  constexpr std::size_t piece_work = 1501;
  constexpr std::size_t batch_work = batch_pieces * piece_work;
  const layouts::detail::source_of source(rows);
  const layouts::detail::host_side side{shape, source, sizeof(std::uint32_t)};
  std::vector<std::uint32_t> buffers(ring_size * batch_work);
  const auto buffer_of = [&](std::size_t batch) {
    return &buffers[batch % ring_size * batch_work];
  };
  const auto first_of = [&](std::size_t batch) { return side.locate(batch * batch_work).element; };
  std::map<std::size_t, std::future<void>> crossings;
  const auto work = [&](std::size_t piece) {
    const position from = side.locate(piece * piece_work);
    std::uint32_t* packed =
        buffer_of(piece / batch_pieces) + (from.element - first_of(piece / batch_pieces));
    const position to = side.locate((piece + 1) * piece_work);
    if (piece % 3 == 0) return side.copy(way, from, to, reinterpret_cast<std::byte*>(packed));
    if (way == direction::upload)
      return side.stream_out(from, to, reinterpret_cast<std::byte*>(packed));
    side.stream_in(from, to, reinterpret_cast<std::byte*>(packed), /*evict=*/piece % 2 == 0);
  };
  const auto start = [&](std::size_t batch) {
    crossings[batch] = std::async(std::launch::async, [&, batch] {
      layouts::move_bytes<layouts::host>(
          way, buffer_of(batch), far.data() + first_of(batch),
          (first_of(batch + 1) - first_of(batch)) * sizeof(std::uint32_t), nullptr);
    });
  };
  const auto has_crossed = [&](std::size_t batch) {
    return crossings[batch].wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  };
  const layouts::detail::ring_job job{
      way,        layouts::divide_up(side.work(), batch_work), batch_pieces, ring_size, work, start,
      has_crossed};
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

/// The threads of this process that the system shows as asleep.
int sleeping_threads() {
  int count = 0;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task"))
    count +=
        layouts::detail::text_of(task.path() / "stat").find(") S ") != std::string::npos ? 1 : 0;
  return count;
}

TEST(Ring, HelpersSleepWhileTheStreamIsBusy) {
  const int before = sleeping_threads();
  layouts::thread_pool threads(4);
  std::atomic<int> pieces = 0;
  bool all_slept = false;
  int looks = 0;
  const auto work = [&](std::size_t /*piece*/) { ++pieces; };
  const auto start = [](std::size_t /*batch*/) {};
  const auto has_crossed = [&](std::size_t /*batch*/) {
    // A new thread may sleep for a moment before it starts to spin.
    if (!all_slept) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    all_slept = all_slept || (looks > 3 && sleeping_threads() >= before + 3);
    return all_slept || ++looks > 250;
  };
  const layouts::detail::ring_job job{direction::download, 5, 4, 2, work, start, has_crossed};
  layouts::detail::ring(job).run(threads, 1 << 30);
  EXPECT_TRUE(all_slept);
  EXPECT_EQ(pieces, 5 * 4);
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

TEST(ThreadPool, NewThreadsJoinTheTaskThatStartsThem) {
  layouts::thread_pool threads(7);
  // A thread for each mebibyte, so the pool grows twice.
  for (const int wanted : {3, 7}) {
    std::atomic<int> arrived = 0;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
    threads.run(wanted << 20, [&](bool /*is_caller*/) {
      for (++arrived; arrived < wanted && std::chrono::steady_clock::now() < deadline;)
        std::this_thread::yield();
    });
    EXPECT_EQ(arrived, wanted);
  }
}

TEST(ThreadPool, MayEndWhileItsThreadsAreStarting) {
  for (int round = 0; round < 20; ++round) {
    std::atomic<int> done = 0;
    layouts::thread_pool(32).for_each(2, 1 << 30, [&](std::size_t /*item*/) { ++done; });
    EXPECT_EQ(done, 2);
  }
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

TEST(ThreadPool, FollowsTheTightestQuotaOfEitherCgroupVersion) {
  namespace fs = std::filesystem;
  const fs::path root = testing::TempDir() + "layouts_cgroup_" + std::to_string(getpid());
  const auto write = [&](const std::string& file, const char* text) {
    fs::create_directories((root / file).parent_path());
    std::ofstream(root / file) << text;
  };
  const auto cpus = [&] { return layouts::detail::within_cpu_quota(64, root); };
  EXPECT_EQ(cpus(), 64);
  write("proc/self/cgroup", "0::/pod/job\n");
  write("sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
  EXPECT_EQ(cpus(), 64);
  write("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  EXPECT_EQ(cpus(), 3);
  // A container sees its own v1 group as the root.
  write("proc/self/cgroup", "5:cpuset:/x\n4:cpu,cpuacct:/docker/abc\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cpus(), 64);
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  EXPECT_EQ(cpus(), 1);
  fs::remove_all(root);
}

using host_words = layouts::flattened<std::uint32_t, layouts::host>;

/// Large enough to start threads.
nested<std::uint32_t> many_ones() { return {8, std::vector<std::uint32_t>(150'000, 1)}; }

bool sums_are_right(const host_words& data) {
  std::vector<std::uint32_t> sums(8);
  layouts::reduce_rows(data.view(), sums.data());
  return sums == std::vector<std::uint32_t>(8, 150'000);
}

TEST(ThreadPool, AnAlgorithmMayCallAnother) {
  const host_words data(many_ones());
  std::atomic<int> right = 0;
  layouts::for_each_row(data.view(), [&](auto /*row*/, std::size_t /*number*/) {
    right += sums_are_right(data) && sums_are_right(host_words(many_ones())) ? 1 : 0;
  });
  EXPECT_EQ(right, 8);
}

TEST(Process, AForkedChildMayUseAndDestroyAnArray) {
  for (const bool uses : {false, true}) {
    auto data = std::make_unique<host_words>(many_ones());
    const pid_t child = fork();
    if (child == 0) {
      alarm(20);
      const bool right = !uses || sums_are_right(*data);
      data.reset();
      _exit(right ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
    EXPECT_TRUE(sums_are_right(*data));
  }
}

TEST(Process, AStaticDestructorMayMakeAnArray) {
  struct at_exit {
    ~at_exit() {  // NOLINT(bugprone-exception-escape): that would fail the test
      const host_words first(many_ones());
      _exit(sums_are_right(first) && sums_are_right(host_words(many_ones())) ? 7 : 1);
    }
  };
  const auto program = [] {
    static const at_exit last;
    sums_are_right(host_words(many_ones()));
    std::exit(0);
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(7), "");
}

TEST(Staging, TwoThreadsMayDownloadOneArray) {
  const host_words data(many_ones());
  const auto downloads = [&] {
    return rows_in(data, {}) == many_ones() && rows_in(data, {}) == many_ones();
  };
  auto other = std::async(std::launch::async, downloads);
  EXPECT_TRUE(downloads());
  EXPECT_TRUE(other.get());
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
