// What only a device has: streams, graphs, pinned memory, failing allocations and very large data.
#include <atomic>
#include <future>

#include "tests/library/device.cuh"

namespace {

std::atomic<int> live_allocations = 0;
std::atomic<int> allocations_until_failure = -1;
bool can_register = true;

template <class Allocate>
cudaError_t counted(const Allocate& allocate) {
  if (allocations_until_failure-- == 0) return cudaErrorMemoryAllocation;
  const cudaError_t status = allocate();
  if (status == cudaSuccess) ++live_allocations;
  return status;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names
extern "C" {
decltype(cudaFree) __real_cudaFree, __real_cudaHostUnregister;
cudaError_t __real_cudaMalloc(void**, std::size_t);
cudaError_t __real_cudaMallocPitch(void**, std::size_t*, std::size_t, std::size_t);
cudaError_t __real_cudaHostRegister(void*, std::size_t, unsigned);

cudaError_t __wrap_cudaMalloc(void** memory, std::size_t bytes) {
  return counted([&] { return __real_cudaMalloc(memory, bytes); });
}
cudaError_t __wrap_cudaMallocPitch(void** memory, std::size_t* pitch, std::size_t width,
                                   std::size_t height) {
  return counted([&] { return __real_cudaMallocPitch(memory, pitch, width, height); });
}
cudaError_t __wrap_cudaHostRegister(void* memory, std::size_t bytes, unsigned flags) {
  if (!can_register) return cudaErrorNotSupported;
  return counted([&] { return __real_cudaHostRegister(memory, bytes, flags); });
}
cudaError_t __wrap_cudaFree(void* memory) {
  --live_allocations;
  return __real_cudaFree(memory);
}
cudaError_t __wrap_cudaHostUnregister(void* memory) {
  --live_allocations;
  return __real_cudaHostUnregister(memory);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace tests {

using Device = on_gpu;
using Large = on_gpu;

/// Fails the first allocation of `work`, then the second, and so on until it gets through.
void fail_each_allocation(int expected_allocations, const std::function<void()>& work) {
  const int before = live_allocations;
  int failures = 0;
  for (bool failed = true; failed; failures += failed ? 1 : 0) {
    allocations_until_failure = failures;
    try {
      work();
      failed = false;
    } catch (const layouts::out_of_memory& error) {
      EXPECT_TRUE(std::string(error.what()).starts_with("cuda")) << error.what();
    }
    allocations_until_failure = -1;
    ASSERT_EQ(live_allocations, before);
  }
  EXPECT_EQ(failures, expected_allocations);
}

TEST_F(Device, NoFailedAllocationLeaks) {
  const auto rows = filled<word>(with_long_rows(), 1);
  fail_each_allocation(
      1 + 5, [&] { const layouts::double_pointer<word> data(rows, {.recipe = recipe::textbook}); });
  fail_each_allocation(1 + 2 * (1 + 3), [&] {
    const layouts::matrices<layouts::double_pointer<word>> data(filled<word>({6, 6}, 1), {3, 2},
                                                                {.recipe = recipe::textbook});
  });
  fail_each_allocation(3, [&] {
    small_staging staging;
    const layouts::pitched<word> data(rows, {.staging = &staging});
  });
}

TEST_F(Device, AStagingWorksAfterItsSetUpFailedBesideItsThreads) {
  const auto rows = filled<word>(lengths(8, 500'000), 1);
  fail_each_allocation(3, [&] {
    layouts::staging staging({.threads = 4});
    staging.expect_reuse();
    const auto round_trip = [&] {
      nested<word> back;
      layouts::pitched<word>(rows, {.staging = &staging}).download(back, {.staging = &staging});
      EXPECT_TRUE(back == rows);
    };
    try {
      round_trip();
    } catch (const layouts::out_of_memory&) {
      round_trip();
      throw;
    }
  });
}

TEST_F(Device, AnErrorNamesTheCallAndTheSize) {
  try {
    layouts::allocate_in<device>(std::size_t{1} << 50);
    FAIL();
  } catch (const layouts::out_of_memory& error) {
    EXPECT_TRUE(std::string(error.what()).starts_with("cudaMalloc(1125899906842624)"))
        << error.what();
  }
}

TEST_F(Device, AnErrorNamesADeviceThatIsNotThere) {
  EXPECT_THROW(layouts::sliced<word>(nested<word>{{1}}, {.device = 99}), layouts::error);
}

TEST_F(Device, SmallInputsPinNothingAndStartNoThread) {
  layouts::staging staging;
  nested<word> rows = filled<word>(lengths(1000, 16), 1);
  layouts::double_pointer<word>(rows, {.staging = &staging}).download(rows, {.staging = &staging});
  EXPECT_EQ(staging.bytes(), 0);
  EXPECT_EQ(staging.threads().started(), 0);
}

struct reciprocal {
  __device__ float operator()(word value) const { return 1 / static_cast<float>(value % 97 + 1); }
};

TEST_F(Device, FloatsRepeatBitForBitOnAnyStream) {
  const layouts::flattened<word> data(filled<word>(with_long_rows(), 1));
  const std::array streams{layouts::detail::make_stream(), layouts::detail::make_stream()};
  std::vector<output<float, device>> sums;
  while (sums.size() < 8) sums.emplace_back(with_long_rows().size());
  for (std::size_t i = 0; i < sums.size(); ++i) {
    layouts::reduce_rows(data.view(), sums[i].data(), 0, layouts::plus{}, reciprocal{},
                         {schedule::balanced, streams[i % 2].get()});
  }
  synchronize();
  EXPECT_GT(sums[0].fetch()[1], 70'000 / 97);
  for (auto& each : sums) EXPECT_EQ(each.fetch(), sums[0].fetch());
}

TEST_F(Device, TwoThreadsTransferOnTheirOwnStreams) {
  const auto round_trip = [](word seed) {
    const auto stream = layouts::detail::make_stream();
    auto rows = filled<word>(lengths(3000, 999), seed);
    layouts::pitched<word> data(rows, {.stream = stream.get()});
    layouts::transform_elements(data.view(), change{}, {.stream = stream.get()});
    nested<word> back;
    data.download(back, {.stream = stream.get()});
    for (auto& row : rows) std::ranges::transform(row, row.begin(), change{});
    return back == rows;
  };
  auto other = std::async(std::launch::async, round_trip, 1);
  EXPECT_TRUE(round_trip(2));
  EXPECT_TRUE(other.get());
}

template <class Array>
void check_pinned_round_trip() {
  const auto rows = filled<word>(with_long_rows(), 1);
  const flat_copy<word> flat(rows);
  const auto memory = layouts::allocate_in<layouts::pinned>(flat.values.size() * sizeof(word));
  const std::span values(reinterpret_cast<word*>(memory.get()), flat.values.size());
  std::ranges::copy(flat.values, values.begin());
  const auto source = layouts::flat_rows(values.data(), flat.offsets.data(), rows.size());
  small_staging staging;
  Array data(source, {.staging = &staging});
  std::ranges::fill(values.subspan(1), 0);
  data.download(source, {.staging = &staging});
  EXPECT_TRUE(std::ranges::equal(values, flat.values));
  // Packing takes a ring of pinned buffers; these rows need one for their lengths alone.
  small_staging packing;
  const Array packed(rows, {.staging = &packing});
  EXPECT_LT(staging.bytes(), packing.bytes());
}

TEST_F(Device, PinnedRowsCrossWithoutPacking) {
  check_pinned_round_trip<layouts::flattened<word>>();
  check_pinned_round_trip<layouts::pitched<word>>();
}

TEST_F(Device, PinningWorksWhereMemoryCannotBeRegistered) {
  const auto rows = filled<word>(with_long_rows(), 1);
  small_staging staging;
  can_register = false;
  const layouts::flattened<word> data(rows, {.staging = &staging});
  can_register = true;
  EXPECT_GT(staging.bytes(), 0);
  EXPECT_TRUE(rows_in(data, {}) == rows);
}

TEST_F(Device, ARefusedDownloadLeavesTheRowsUntouched) { check_refused_downloads<device>(); }
TEST_F(Device, PointersThatAKernelMovedAreRefused) { check_moved_pointers<device>(); }

TEST_F(Device, DeviceMemoryIsRefusedAsHostRows) {
  const on_device<word> values(std::vector<word>{1, 2});
  const on_device<int> offsets(std::vector{0, 2});
  const int host_offsets[] = {0, 2};
  EXPECT_THROW(layouts::flattened<word>(layouts::flat_rows(values.data(), offsets.data(), 1)),
               layouts::error);
  EXPECT_THROW(layouts::flattened<word>(layouts::flat_rows(values.data(), host_offsets, 1)),
               layouts::error);
}

/// Too large for a block to keep one for each thread.
struct histogram {
  word bins[64];
  bool operator==(const histogram&) const = default;
};

struct count_values {
  LAYOUTS_HD histogram operator()(word value) const {
    histogram one{};
    one.bins[value / 2 % 64] = 1;
    return one;
  }
  LAYOUTS_HD histogram operator()(histogram sum, const histogram& more) const {
    for (int i = 0; i < 64; ++i) sum.bins[i] += more.bins[i];
    return sum;
  }
};

TEST_F(Device, ALargeAccumulatorWorksUnderEveryGroupSchedule) {
  const auto rows = filled<word>({3, 0, 700, 41}, 1);
  std::vector<histogram> expected(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const word value : rows[row]) ++expected[row].bins[value / 2 % 64];
  }
  const layouts::sliced<word> data(rows);
  for (const schedule kind : schedules_in<device>()) {
    if (kind == schedule::balanced) continue;
    output<histogram, device> counts(rows.size());
    layouts::reduce_rows(data.view(), counts.data(), {}, count_values{}, count_values{}, {kind});
    EXPECT_TRUE(counts.fetch() == expected);
  }
}

TEST_F(Device, AResetLeavesNothingToCrashOn) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto program = [] {
    const auto rows = filled<word>(lengths(8, 200'000), 1);
    bool right = true;
    {
      layouts::staging own;
      auto before = std::make_unique<layouts::pitched<word>>(rows);
      const layouts::flattened<word> staged(rows, {.staging = &own});
      right = device_sums(staged.view()) == sums_of(rows);
      check(cudaDeviceReset(), "cudaDeviceReset");
      // This one may get the address that `before` had.
      const layouts::flattened<word> after(rows, {.staging = &own});
      before.reset();
      right = right && device_sums(after.view()) == sums_of(rows);
      check(cudaDeviceReset(), "cudaDeviceReset");
    }
    std::exit(right ? 7 : 1);
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(7), "");
}

TEST_F(Device, AnArrayWorksWhicheverDeviceIsCurrent) {
  int count = 0;
  check(cudaGetDeviceCount(&count), "cudaGetDeviceCount");
  const auto rows = filled<word>(with_long_rows(), 1);
  const layouts::sliced<word> data(rows, {.device = count - 1});
  EXPECT_EQ(data.device_number(), count - 1);
  // A new thread has device 0 as its current one, and no context yet.
  const auto back = std::async(std::launch::async, [&] {
                      return rows_in(layouts::padded<word>(data.view()), {});
                    }).get();
  EXPECT_TRUE(back == rows);
  EXPECT_EQ(device::current(), 0);
}

TEST_F(Large, MillionsOfEmptyRowsOnEitherSide) {
  constexpr std::size_t empty = 3'000'000;
  const auto filling = filled<word>(with_long_rows(), 1);
  const auto rows = layouts::indexed_rows{2 * empty + filling.size(), [&](std::size_t row) {
                                            return row - empty < filling.size()
                                                       ? std::span(filling[row - empty])
                                                       : std::span<const word>();
                                          }};
  std::vector<word> expected(rows.size());
  std::ranges::copy(sums_of(filling), expected.begin() + empty);
  const auto check_sums = [&](const auto& data) {
    output<word, device> sums(rows.size());
    layouts::reduce_rows(data.view(), sums.data(), 0, layouts::plus{}, layouts::identity{},
                         {schedule::balanced});
    EXPECT_TRUE(sums.fetch() == expected);
  };
  check_sums(layouts::flattened<word>(rows));
  check_sums(layouts::double_pointer<word>(rows));
}

struct plus_one {
  __device__ std::uint8_t operator()(std::uint8_t value) const { return value + 1; }
};

TEST_F(Large, MoreThan32BitsOfElementsAndARowPast31) {
  // The rows overlap on the host, to spare its memory.
  const std::vector<std::size_t> sizes{
      7, (std::size_t{1} << 31) + 5, 0, 1'000'000'000, 1'200'000'003, 9};
  if (free_bytes() < std::size_t{5} << 30) GTEST_SKIP() << "this needs 5 GiB on the device";
  constexpr std::size_t period = 251;
  const auto memory = layouts::allocate_in<layouts::host>(sizes[1]);
  auto* bytes = reinterpret_cast<std::uint8_t*>(memory.get());
  std::iota(bytes, bytes + period, 1);
  for (std::size_t done = period; done < sizes[1]; done *= 2)
    std::memcpy(bytes + done, bytes, std::min(done, sizes[1] - done));
  const auto rows = layouts::indexed_rows{
      sizes.size(), [&](std::size_t row) { return std::span(bytes, sizes[row]); }};

  layouts::flattened<std::uint8_t> data(rows);
  ASSERT_NE(data.view().wide_offsets, nullptr);
  layouts::transform_elements(data.view(), plus_one{});
  std::vector<std::uint64_t> expected;
  for (const std::size_t size : sizes) {
    const std::size_t rest = size % period;
    expected.push_back(size / period * (period * (period + 1) / 2) + rest * (rest + 1) / 2 + size);
  }
  for (const schedule kind : {schedule::automatic, schedule::block}) {
    output<std::uint64_t, device> sums(sizes.size());
    layouts::reduce_rows(data.view(), sums.data(), 0, layouts::plus{}, layouts::identity{}, {kind});
    EXPECT_EQ(sums.fetch(), expected);
  }
  const auto borrowed = layouts::borrow(data.view().values, data.view().wide_offsets, sizes.size());
  output<std::uint64_t, device> sums(sizes.size());
  layouts::reduce_rows(borrowed.view(), sums.data());
  EXPECT_EQ(sums.fetch(), expected);
  EXPECT_THROW(layouts::pitched<std::uint8_t>{rows}, layouts::shape_error);
}

}  // namespace tests
