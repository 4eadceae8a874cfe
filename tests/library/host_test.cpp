#include <sys/mman.h>
#include <unistd.h>

#include <list>

#include "tests/library/properties.cuh"

namespace tests {

using layouts::host;

template <class View>
class HostLayout : public testing::Test {};
TYPED_TEST_SUITE(HostLayout, every_layout);

TYPED_TEST(HostLayout, HoldsAnyRows) { check_layout<TypeParam, host>(); }
TYPED_TEST(HostLayout, HoldsMatrices) { check_matrices<TypeParam, host>(); }
TYPED_TEST(HostLayout, ConvertsAndPads) { check_conversions<TypeParam, host>(); }

TEST(HostPadding, OfOnlyEmptyRowsIsEmpty) {
  const nested<std::uint32_t> rows(3);
  EXPECT_EQ((layouts::sliced<std::uint32_t, host>(rows).view().padding(2).size()), 0);
  EXPECT_EQ((layouts::sorted_sliced<std::uint32_t, host>(rows).view().padding(2).size()), 0);
  EXPECT_EQ((layouts::transposed<std::uint32_t, host>(rows).view().padding(2).size()), 0);
  EXPECT_EQ((layouts::padded<std::uint32_t, host>(rows).view().padding(2).size()), 0);
  EXPECT_EQ((layouts::pitched<std::uint32_t, host>(rows).view().padding(2).size()), 0);
}

TEST(HostElement, NeedsNoDefaultConstructor) {
  check_layout<layouts::flattened_view<triple>, host>();
}

TEST(Sources, StringsAndLists) {
  const std::vector<std::string> words{"one", "", "three"};
  layouts::flattened<char, host> data(words);
  std::list<std::string> back{"stale", "and", "too", "many"};
  data.download(back);
  EXPECT_EQ(back, (std::list<std::string>{"one", "", "three"}));
}

TEST(Sources, PointersWithLengths) {
  int first[] = {1, 2};
  int second[] = {3};
  int* pointers[] = {first, nullptr, second};
  const int sizes[] = {2, 0, 1};
  layouts::sliced<int, host> data(layouts::rows_of(pointers, sizes, 3));
  layouts::transform_elements(data.view(), [](int value) { return 10 * value; });
  data.download(layouts::rows_of(pointers, sizes, 3));
  EXPECT_EQ(first[1], 20);
  EXPECT_EQ(second[0], 30);
}

TEST(Sources, StructsThroughAProjection) {
  struct node {
    std::vector<int> edges;
  };
  std::vector<node> nodes{{{4, 5}}, {{6}}};
  const layouts::padded<int, host> by_member(layouts::rows_of(nodes, &node::edges));
  const layouts::padded<int, host> by_span(
      layouts::rows_of(nodes, [](node& n) { return std::span(n.edges).first(1); }));
  EXPECT_EQ(by_member.view()[0][1], 5);
  EXPECT_EQ(by_span.view()[0].size(), 1);
  EXPECT_EQ(by_span.view()[1][0], 6);
}

TEST(Sources, AClassThatAlsoLooksLikeAView) {
  struct table {
    using value_type = int;
    value_type* values;
    [[nodiscard]] static std::size_t rows() { return 1; }
    [[nodiscard]] static std::size_t size() { return 1; }
    std::span<int> operator[](std::size_t /*row*/) const { return {values, 2}; }
  };
  int values[] = {1, 2};
  EXPECT_EQ(rows_in(layouts::flattened<int, host>(table{values}), {}), (nested<int>{{1, 2}}));
}

TEST(Sources, NoRowsStillHaveAnOffset) {
  const layouts::flattened<int, host> data(nested<int>{});
  EXPECT_EQ(data.view().offset(0), 0);
}

TEST(Refusals, ARowThatIsACopyInDisguise) {
  struct pair {
    int both[2];
    [[nodiscard]] const int* data() const { return both; }
    [[nodiscard]] static std::size_t size() { return 2; }
  };
  std::vector<int> numbers{1, 2};
  const auto rows = layouts::rows_of(numbers, [](int i) { return pair{{i, i}}; });
  EXPECT_THROW((layouts::flattened<int, host>(rows)), layouts::error);
}

// To the host, device memory is a closed page.
TEST(Refusals, MemoryThatTheHostCannotRead) {
  void* page = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  int* closed = static_cast<int*>(page);
  int values[] = {1, 2};
  const int offsets[] = {0, 0, 2};
  const int sizes[] = {0, 2};
  int* pointers[] = {values, closed};
  int* nulls[] = {nullptr, nullptr};
  using array = layouts::flattened<int, host>;
  EXPECT_THROW(array(layouts::flat_rows(closed, offsets, 2)), layouts::error);
  EXPECT_THROW(array(layouts::flat_rows(values, closed, 2)), layouts::error);
  EXPECT_THROW(array(layouts::rows_of(pointers, sizes, 2)), layouts::error);
  EXPECT_THROW(array(layouts::rows_of(pointers, closed, 2)), layouts::error);
  EXPECT_THROW(array(layouts::rows_of(static_cast<int**>(page), sizes, 2)), layouts::error);
  EXPECT_THROW(array(layouts::rows_of(nulls, sizes, 2)), layouts::error);
  EXPECT_THROW(array(nested<int>{{}, {1, 2}}).download(layouts::flat_rows(closed, offsets, 2)),
               layouts::error);
  munmap(page, 4096);
}

TEST(Refusals, ADownloadLeavesTheRowsUntouched) { check_refused_downloads<host>(); }
TEST(Refusals, PointersThatAKernelMoved) { check_moved_pointers<host>(); }

TEST(Refusals, AScheduleThatForEachRowCannotHonour) {
  const layouts::flattened<int, host> data(nested<int>{{1}});
  int calls = 0;
  const auto count = [&](auto... /*arguments*/) { ++calls; };
  layouts::for_each_row(data.view(), count, {schedule::thread});
  EXPECT_THROW(layouts::for_each_row(data.view(), count, {schedule::warp}), layouts::error);
  EXPECT_THROW(layouts::for_each_index<host>(1, count, {schedule::balanced}), layouts::error);
  EXPECT_EQ(calls, 1);
}

TEST(Refusals, ACopyBetweenOtherLengths) {
  const layouts::flattened<int, host> from(nested<int>{{1, 2}, {3}});
  const layouts::padded<int, host> to(nested<int>{{4}, {5, 6}});
  EXPECT_THROW(layouts::copy(from.view(), to.view()), layouts::shape_error);
}

TEST(HostSums, OfManyFloatsStayAccurate) {
  constexpr std::uint32_t count = 20'000'000;
  const layouts::matrices<layouts::flattened<float, host>> data(
      nested<float>{std::vector<float>(count, 1)}, {1, count});
  float sum = 0;
  layouts::reduce_rows(data.view(), &sum);
  EXPECT_EQ(sum, count);
  layouts::reduce_lines(data.batch(), &sum, 0, layouts::plus{},
                        [](float x, auto... /*place*/) { return 2 * x; });
  EXPECT_EQ(sum, 2 * count);
}

TEST(HostSums, TakeOptionsAfterAnyArgument) {
  const layouts::flattened<int, host> data(nested<int>{{2, 3}});
  layouts::staging own;
  int result = 0;
  layouts::reduce_rows(data.view(), &result, {.staging = &own});
  EXPECT_EQ(result, 5);
  layouts::reduce_rows(data.view(), &result, 10, {.staging = &own});
  EXPECT_EQ(result, 15);
  layouts::reduce_rows(data.view(), &result, 10, std::multiplies{}, {.staging = &own});
  EXPECT_EQ(result, 60);
  layouts::reduce_rows(data.view(), &result, 1, {}, {});
  EXPECT_EQ(result, 6);
}

TEST(SortedSliced, GivesThreadsTheLongestRowsOfEachWindowFirst) {
  std::mt19937 random(3);
  const lengths sizes = draw({0, 1, 2, 15, 16, 17, 255, 256, 300}, 1'000'000, random);
  const layouts::sorted_sliced<std::uint8_t, host> data(filled<std::uint8_t>(sizes, 1));
  std::vector<std::size_t> expected(sizes.size());
  std::iota(expected.begin(), expected.end(), 0);
  std::ranges::stable_sort(expected, {}, [&](std::size_t row) {
    return std::pair(row / layouts::window_rows, ~sizes[row]);
  });
  for (std::size_t n = 0; n < sizes.size(); ++n)
    ASSERT_EQ(layouts::row_for(data.view(), n), expected[n]);
}

TEST(SortedSliced, AFewLongRowsTakeLittlePadding) {
  for (const std::size_t long_rows : {1, 2, 31, 33, 129}) {
    lengths sizes(10'000, 50);
    for (std::size_t i = 0; i < long_rows; ++i) sizes[i * 7] = 1'000'000;
    static char any;
    const layouts::shape shape = layouts::shape_of(layouts::indexed_rows{
        sizes.size(), [&](std::size_t row) { return std::span(&any, sizes[row]); }});
    EXPECT_LT((layouts::sorted_sliced<char, host>::footprint(shape).bytes),
              shape.extent().elements * 4 / 3)
        << long_rows;
  }
}

// Sanitizers cannot see the masked moves, but a closed page can.
TEST(Sources, RowsAtTheEndOfTheirMemory) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* pages = mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(pages, MAP_FAILED);
  std::uint8_t* end = static_cast<std::uint8_t*>(pages) + page;
  ASSERT_EQ(mprotect(end, page, PROT_NONE), 0);
  for (std::uint32_t length = 1; length < 700; ++length) {
    const std::vector<std::uint8_t> values = filled<std::uint8_t>({length}, length)[0];
    const std::array rows{std::span(end - length, length)};
    std::ranges::copy(values, rows[0].begin());
    layouts::flattened<std::uint8_t, host> data(rows);
    std::ranges::fill(rows[0], 0);
    data.download(rows);
    ASSERT_TRUE(std::ranges::equal(rows[0], values)) << length;
    ASSERT_EQ(*(end - length - 1), 0) << length;
  }
  munmap(pages, 2 * page);
}

TEST(Sources, MillionsOfRows) {
  static const std::uint8_t values[300] = {};
  const auto length_of = [](std::size_t row) { return row % 7 + (row % 50'000 == 0 ? 290 : 0); };
  const auto rows = layouts::indexed_rows{
      1'700'001, [&](std::size_t row) { return std::span(values, length_of(row)); }};
  const layouts::shape shape = layouts::shape_of(rows);
  for (std::size_t block = 0, row = 0; block < shape.blocks(); ++block) {
    const auto found = shape.lengths_in(block);
    for (std::size_t i = 0; i < shape.rows_in(block); ++i) ASSERT_EQ(found[i], length_of(row++));
  }
}

TEST(Refusals, RowsOfAnotherShape) {
  layouts::flattened<int, host> data(nested<int>{{1, 2}, {}, {3}});
  EXPECT_THROW(data.upload(nested<int>{{1, 2}, {}}), layouts::shape_error);
  EXPECT_THROW(data.upload(nested<int>{{1}, {}, {2, 3}}), layouts::shape_error);
  EXPECT_THROW(data.upload(nested<int>{{1, 2}, {9}, {3}}), layouts::shape_error);
  int values[3] = {};
  const int offsets[] = {0, 1, 2, 3};
  EXPECT_THROW(data.download(layouts::flat_rows(values, offsets, 3)), layouts::shape_error);
}

TEST(Refusals, AFlatTargetThatIsTooShortStaysUntouched) {
  layouts::flattened<int, host> data(nested<int>(400, std::vector<int>(4000, 1)));
  nested<int> shorter(400, std::vector<int>(4000, 2));
  shorter[0].resize(3000);
  flat_copy<int> target(shorter);
  EXPECT_THROW(data.download(target.rows()), layouts::shape_error);
  EXPECT_TRUE(target.values == flat_copy<int>(shorter).values);
}

TEST(Refusals, NegativeLengthsAndFallingOffsets) {
  int value = 1;
  int* pointers[] = {&value};
  const int negative[] = {-1};
  const unsigned falling[] = {1, 0};
  EXPECT_THROW(layouts::shape_of(layouts::rows_of(pointers, negative, 1)), layouts::shape_error);
  EXPECT_THROW(layouts::shape_of(layouts::flat_rows(&value, falling, 1)), layouts::shape_error);
}

TEST(Refusals, SizesThatWouldOverflow) {
  struct page {
    char bytes[4096];
  };
  const auto rows =
      layouts::indexed_rows{20'000, [](std::size_t row) {
                              static page any;
                              return std::span(&any, row == 0 ? layouts::max_row_length : 0);
                            }};
  EXPECT_THROW((layouts::padded<page, host>::footprint(layouts::shape_of(rows))),
               layouts::shape_error);
}

TEST(Refusals, AViewBeforeAnyUpload) {
  const layouts::flattened<int, host> data(layouts::shape_of(nested<int>{{1}}));
  EXPECT_THROW(data.view(), layouts::error);
}

TEST(Refusals, RowsThatAreNotMatrices) {
  using batch = layouts::matrices<layouts::pitched<int, host>>;
  EXPECT_THROW(batch(nested<int>{{1, 2, 3}}, {2, 2}), layouts::shape_error);
}

TEST(Footprint, OffsetsWidenOnlyWhenTheyMust) {
  const auto table_bytes = [](std::size_t length) {
    static char any;
    const auto rows =
        layouts::indexed_rows{2, [=](std::size_t) { return std::span(&any, length); }};
    return layouts::flattened<char, host>::footprint(layouts::shape_of(rows)).table_bytes;
  };
  EXPECT_EQ(table_bytes((1U << 31) - 1), 3 * 4);
  EXPECT_EQ(table_bytes(1U << 31), 3 * 8);
}

}  // namespace tests
