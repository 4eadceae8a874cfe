// What only a device has: streams, graphs, pinned memory, failing allocations and very large data.
#include <atomic>
#include <future>

#include "tests/library/properties.cuh"

namespace {

std::atomic<int> live_allocations = 0;
std::atomic<int> allocations_until_failure = -1;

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

using layouts::check;
using layouts::device;
using Device = on_gpu;
using Large = on_gpu;
using word = std::uint32_t;

lengths with_long_rows() { return {3, 70'000, 0, 9, 30'000, 1}; }

std::vector<word> sums_of(const nested<word>& rows) {
  std::vector<word> sums;
  for (const auto& row : rows) sums.push_back(std::accumulate(row.begin(), row.end(), 0U));
  return sums;
}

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

TEST_F(Device, AnErrorNamesTheCallAndTheSize) {
  try {
    layouts::allocate_in<device>(std::size_t{1} << 50);
    FAIL();
  } catch (const layouts::out_of_memory& error) {
    EXPECT_TRUE(std::string(error.what()).starts_with("cudaMalloc(1125899906842624)"))
        << error.what();
  }
}

TEST_F(Device, SmallInputsPinNothingAndStartNoThread) {
  layouts::staging staging;
  nested<word> rows = filled<word>(lengths(1000, 16), 1);
  layouts::double_pointer<word>(rows, {.staging = &staging}).download(rows, {.staging = &staging});
  EXPECT_EQ(staging.bytes(), 0);
  EXPECT_EQ(staging.threads().started(), 0);
}

TEST_F(Device, AGraphCapturesTheKernels) {
  auto rows = filled<word>(with_long_rows(), 1);
  const layouts::flattened<word> data(rows);
  output<word, device> sums(rows.size());
  const auto stream = layouts::detail::make_stream();
  const auto branch = layouts::detail::make_stream();
  const auto event = layouts::detail::make_event();
  const auto order = [&](const auto& earlier, const auto& later) {
    layouts::detail::record(event.get(), earlier.get());
    layouts::detail::queue_behind(event.get(), later.get());
  };
  output<word, device> others(rows.size());
  const layouts::launch how{schedule::balanced, stream.get()};
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  check(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal),
        "cudaStreamBeginCapture");
  layouts::transform_elements(data.view(), change{}, how);
  // A second reduction on a branch of its own must still take its turn.
  order(stream, branch);
  layouts::reduce_rows(data.view(), sums.data(), 0, layouts::plus{}, layouts::identity{}, how);
  layouts::reduce_rows(data.view(), others.data(), 0, layouts::plus{}, layouts::identity{},
                       {schedule::balanced, branch.get()});
  order(branch, stream);
  check(cudaStreamEndCapture(stream.get(), &graph), "cudaStreamEndCapture");
  check(cudaGraphInstantiate(&runnable, graph), "cudaGraphInstantiate");
  for (int replay = 0; replay < 2; ++replay) {
    check(cudaGraphLaunch(runnable, stream.get()), "cudaGraphLaunch");
    device::wait(stream.get());
    for (auto& row : rows) std::ranges::transform(row, row.begin(), change{});
    EXPECT_EQ(sums.fetch(), sums_of(rows));
    EXPECT_EQ(others.fetch(), sums_of(rows));
  }
  check(cudaGraphExecDestroy(runnable), "cudaGraphExecDestroy");
  check(cudaGraphDestroy(graph), "cudaGraphDestroy");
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
  check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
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
}

TEST_F(Device, PinnedRowsCrossWithoutPacking) {
  check_pinned_round_trip<layouts::flattened<word>>();
  check_pinned_round_trip<layouts::pitched<word>>();
}

TEST_F(Device, AViewOfYourOwnMemoryNeedsNoArray) {
  const auto rows = filled<word>({5, 0, 300}, 1);
  const layouts::flattened<word> owner(rows);
  const layouts::flattened_view<word> bare = owner.view();
  output<word, device> sums(rows.size());
  layouts::reduce_rows(bare, sums.data());
  EXPECT_EQ(sums.fetch(), sums_of(rows));
  EXPECT_THROW(layouts::transform_elements(bare, change{}, {schedule::balanced}), layouts::error);
}

struct record {
  int tag;
  word size;
  word* values;
  word height;
  word** lines;
};

struct mark {
  record* records;

  __device__ void operator()(std::size_t i) const {
    record& own = records[i];
    own.tag += own.values == nullptr ? 1000 : 2000;
    for (word k = 0; k < own.size; ++k) own.values[k] += k;
    for (word line = 0; line < own.height; ++line) own.lines[line][line] = own.size;
  }
};

TEST_F(Device, DeepCopyKeepsOtherMembersAndTheHostsPointers) {
  lengths sizes(20'000);
  for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] = i % 11;
  nested<word> values = filled<word>(sizes, 1);
  nested<word> lines;
  nested<word*> tables(sizes.size());
  std::vector<record> records;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    for (word line = 0; line < i % 3; ++line)
      tables[i].push_back(lines.emplace_back(line + 1, 77).data());
    records.push_back({static_cast<int>(i), sizes[i], values[i].data(), static_cast<word>(i % 3),
                       tables[i].data()});
  }
  const nested<word> before = values;

  layouts::deep_copy copy(
      records, layouts::member{&record::values, &record::size},
      layouts::nested_member{&record::lines, &record::height,
                             [](const record&, std::size_t line) { return line + 1; }});
  layouts::for_each_index<device>(copy.size(), mark{copy.data()});
  copy.download(records);

  for (std::size_t i = 0; i < sizes.size(); ++i) {
    ASSERT_EQ(records[i].tag, i + (sizes[i] == 0 ? 1000 : 2000));
    ASSERT_EQ(records[i].values, values[i].data());
    ASSERT_EQ(records[i].lines, tables[i].data());
    for (word k = 0; k < sizes[i]; ++k) ASSERT_EQ(values[i][k], before[i][k] + k);
    for (word line = 0; line < i % 3; ++line) {
      ASSERT_EQ(tables[i][line][line], sizes[i]);
      ASSERT_EQ(tables[i][line][0], line == 0 ? sizes[i] : 77);
    }
  }
}

struct label {
  char* text;
};

struct shorten {
  label* labels;

  __device__ void operator()(std::size_t i) const { labels[i].text[5] = '\0'; }
};

TEST_F(Device, DeepCopyTakesASizeThatReadsTheValues) {
  std::vector<std::string> texts(300'000, std::string(40, 'a'));
  std::vector<label> labels(texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i) labels[i].text = texts[i].data();
  const auto size = [](const label& each) { return std::strlen(each.text) + 1; };
  layouts::deep_copy copy(labels, layouts::member{&label::text, size});
  layouts::for_each_index<device>(copy.size(), shorten{copy.data()});

  texts.back()[9] = '\0';
  EXPECT_THROW(copy.download(labels), layouts::shape_error);
  EXPECT_EQ(size(labels.front()), 41);
  texts.back()[9] = 'a';
  copy.download(labels);
  EXPECT_TRUE(std::ranges::all_of(labels, [&](const label& each) { return size(each) == 6; }));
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
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
  if (free < std::size_t{5} << 30) GTEST_SKIP() << "this needs 5 GiB on the device";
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
  EXPECT_THROW(layouts::pitched<std::uint8_t>{rows}, layouts::shape_error);
}

}  // namespace tests
