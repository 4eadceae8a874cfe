// Streams and graphs.
#include "tests/library/device.cuh"

namespace tests {

using Graphs = on_gpu;
using layouts::detail::make_stream;

struct pair {
  word first, second;
};

// The first graph must build the member's tiles itself, and the second finds them kept.
TEST_F(Graphs, CaptureAViewOfOneMember) {
  const auto rows = filled<word>(with_long_rows(), 1);
  layouts::flattened<layouts::soa<pair>> data(layouts::shape_of(rows));
  data.upload(rows, layouts::fields<&pair::second>);
  const auto seconds = layouts::field<&pair::second>(data.view());
  for (int round = 0; round < 2; ++round) {
    output<word, device> sums(rows.size());
    const graph captured([&](cudaStream_t stream) {
      layouts::reduce_rows(seconds, sums.data(), {schedule::balanced, stream});
    });
    captured.launch();
    synchronize();
    EXPECT_EQ(sums.fetch(), sums_of(rows));
    EXPECT_EQ(device_sums(seconds, {schedule::balanced}), sums_of(rows));
  }
}

TEST_F(Graphs, CaptureTheAlgorithms) {
  auto rows = filled<word>(with_long_rows(), 1);
  const layouts::flattened<word> data(rows);
  const layouts::sliced<word> other(layouts::structure_of(data));
  const layouts::flattened_view<word> bare = data.view();
  output<word, device> sums(rows.size());
  output<word, device> bare_sums(rows.size());
  const graph steps([&](cudaStream_t stream) {
    layouts::transform_elements(data.view(), change{}, {.stream = stream});
    layouts::copy(data.view(), other.view(), {.stream = stream});
    layouts::reduce_rows(other.view(), sums.data(), {schedule::balanced, stream});
    layouts::reduce_rows(bare, bare_sums.data(), {.stream = stream});
  });
  synchronize();
  for (int replay = 0; replay < 2; ++replay) {
    steps.launch();
    synchronize();
    for (auto& row : rows) std::ranges::transform(row, row.begin(), change{});
    EXPECT_EQ(sums.fetch(), sums_of(rows));
    EXPECT_EQ(bare_sums.fetch(), sums_of(rows));
  }
}

struct times {
  word factor;
  __device__ word operator()(word value) const { return value * factor; }
};

TEST_F(Graphs, ReduceOneArrayBesideEachOtherAndPlainCalls) {
  auto rows = filled<word>(lengths(8, 100'000), 1);
  const layouts::flattened<word> data(rows);
  std::vector<output<word, device>> sums;
  while (sums.size() < 4) sums.emplace_back(rows.size());
  // Each has its own factor, so that no piece of one is right for another.
  const auto reduce = [&](word which, cudaStream_t stream) {
    layouts::reduce_rows(data.view(), sums[which].data(), 0, layouts::plus{}, times{which + 1},
                         {schedule::balanced, stream});
  };
  const graph first([&](cudaStream_t stream) { reduce(0, stream); });
  const graph second([&](cudaStream_t stream) { reduce(1, stream); });
  const std::array streams{make_stream(), make_stream()};
  std::vector<word> expected = sums_of(rows);
  for (int round = 0; round < (under_sanitizer ? 2 : 150); ++round) {
    layouts::transform_elements(data.view(), times{3});
    for (word& sum : expected) sum *= 3;
    synchronize();
    for (int again = 0; again < 3; ++again) {
      first.launch();
      second.launch();
      reduce(2, streams[0].get());
      reduce(3, streams[1].get());
    }
    synchronize();
    for (word which = 0; which < sums.size(); ++which) {
      for (std::size_t row = 0; row < rows.size(); ++row)
        ASSERT_EQ(sums[which].fetch()[row], expected[row] * (which + 1)) << round;
    }
  }
}

TEST_F(Graphs, RefuseWhatNeedsTheHost) {
  nested<word> rows = filled<word>({3, 4}, 1);
  layouts::flattened<word> data(rows);
  const graph nothing([&](cudaStream_t stream) {
    EXPECT_THROW(data.upload(rows, {stream}), layouts::error);
    EXPECT_THROW(data.download(rows, {stream}), layouts::error);
    EXPECT_THROW(layouts::flattened<word>(rows, {.stream = stream}), layouts::error);
    EXPECT_THROW(layouts::padded<word>(data.view(), {.stream = stream}), layouts::error);
    EXPECT_THROW(layouts::borrow(data.view().values, data.view().offsets, 2, {.stream = stream}),
                 layouts::error);
  });
  EXPECT_TRUE(rows_in(data, {}) == rows);
}

struct idle {
  __device__ void operator()(std::size_t /*thread*/) const {
    for (const long long start = clock64(); clock64() - start < 20'000'000;) {
    }
  }
};

TEST_F(Graphs, SmallUploadsBehindABusyStreamKeepTheirOwnValues) {
  const auto x = filled<word>({3, 40'000}, 1);
  const auto y = filled<word>({3, 40'000}, 2);
  layouts::flattened<word> a(layouts::shape_of(x));
  layouts::flattened<word> b(layouts::shape_of(y));
  const auto stream = make_stream();
  layouts::for_each_index<device>(1, idle{}, {.stream = stream.get()});
  a.upload(x, {stream.get()});
  b.upload(y, {stream.get()});
  synchronize();
  EXPECT_TRUE(rows_in(a, {}) == x);
  EXPECT_TRUE(rows_in(b, {}) == y);
}

}  // namespace tests
