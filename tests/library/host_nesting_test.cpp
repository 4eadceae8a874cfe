#include "tests/library/nesting.cuh"

namespace tests {

using layouts::host;
using layouts::shape_error;
using flat = layouts::flattened<entry, host>;

TEST(HostNesting, MultipliesMatrices) {
  check_products<flat>();
  check_products<layouts::sliced<entry, host>, layouts::pitched<entry, host>,
                 layouts::double_pointer<entry, host>>();
  check_matvec<host>();
}

TEST(HostNesting, MultipliesMembersOfOneArray) {
  check_product_of_members<layouts::flattened<operands, host>>();
  check_product_of_members<layouts::flattened<layouts::soa<operands>, host>>();
  check_product_of_members<layouts::sliced<layouts::soa<operands>, host>>();
}

TEST(HostNesting, ConvertsMatricesWithTheirSizes) {
  using pitched = layouts::matrices<layouts::pitched<entry, host>>;
  for (const size_list& sizes : {size_list(2, {2, 3}), size_list{{1, 2}, {3, 2}}}) {
    const nested<entry> rows = filled<entry>(lengths_of(sizes), 1);
    const layouts::matrices<flat> from(rows, sizes);
    expect_lines(pitched(from).batch(), folds_of_lines(rows, sizes));
    expect_lines(pitched(from.view()).batch(), folds_of_lines(rows, sizes));
    EXPECT_THROW(pitched{flat(rows)}, shape_error);
  }
}

TEST(HostNesting, HoldsThreeLevels) {
  check_three_levels<flat>();
  check_three_levels<layouts::sorted_sliced<entry, host>>();
}

TEST(HostNesting, HoldsFourLevels) { check_four_levels<host>(); }

TEST(HostNesting, ConvertsAndChangesTheOuterLevel) {
  const std::vector<nested<entry>> events{{{1, 2}, {3}}, {}, {{}, {4}}};
  const layouts::nested<layouts::padded<entry, host>> data{layouts::nested<flat>(events)};
  layouts::for_each_element(data.outer(), [](entry& x, std::size_t event, unsigned i) {
    x += 100 * static_cast<entry>(event) + 10 * i;
  });
  std::vector<nested<entry>> back;
  data.download(back);
  EXPECT_EQ(back, (std::vector<nested<entry>>{{{1, 12}, {23}}, {}, {{}, {204}}}));
}

TEST(HostNesting, GivesAMemberOfSplitRecordsAtTheOuterLevel) {
  struct hit {
    float energy;
    entry id;
  };
  const std::vector<nested<hit>> events{{{{1, 2}}, {{1, 3}}}, {{{1, 4}}}};
  const layouts::nested<layouts::flattened<layouts::soa<hit>, host>> data(events);
  std::array<entry, 2> sums{};
  layouts::reduce_rows(layouts::field<&hit::id>(data.outer()), sums.data());
  EXPECT_EQ(sums, (std::array<entry, 2>{5, 4}));
}

TEST(HostNesting, RefusesOtherSizesAtAnyLevelAndLosesNothing) {
  using events = std::vector<nested<entry>>;
  layouts::nested<flat> data(events{{{1}, {2}}, {{3}}});
  EXPECT_THROW(data.upload(events{{{1}, {2}, {3}}}), shape_error);
  EXPECT_THROW(data.upload(events{{{1}}, {{2}, {3}}}), shape_error);
  EXPECT_THROW(data.upload(events{{{1}, {2}}, {{3, 4}}}), shape_error);
  layouts::nested<flat> gaps(events{{}, {{}}, {}});
  EXPECT_THROW(gaps.upload(events{{{}}, {{}}, {}}), shape_error);
  EXPECT_THROW(gaps.upload(events{{}, {{}}, {{}}}), shape_error);
  events resized{{{5}}, {}, {{6}, {7}}};
  gaps.download(resized);
  EXPECT_EQ(resized, (events{{}, {{}}, {}}));
  std::vector<std::vector<std::array<entry, 1>>> fixed{{{7}}, {{8}, {9}}};
  const auto before = fixed;
  EXPECT_THROW(data.download(fixed), shape_error);
  EXPECT_EQ(fixed, before);
}

TEST(HostNesting, RefusesSizesThatDoNotFit) {
  using batch = layouts::matrices<flat>;
  const nested<entry> rows{{1, 2}, {3, 4, 5, 6}};
  EXPECT_THROW(batch(rows, size_list{{1, 2}}), shape_error);
  EXPECT_THROW(batch(rows, size_list{{2, 2}, {1, 2}}), shape_error);
  EXPECT_THROW(layouts::matrix_sizes(1, [](std::size_t) { return std::pair{-1, 2}; }), shape_error);

  const batch a(rows, size_list{{1, 2}, {2, 2}});
  const batch square(size_list{{2, 2}, {2, 2}});
  const batch c(size_list{{1, 2}, {2, 2}});
  const batch swapped(size_list{{2, 2}, {1, 2}});
  EXPECT_THROW(layouts::matmul(a.batch(), a.batch(), c.batch()), shape_error);
  EXPECT_THROW(layouts::matmul(a.batch(), square.batch(), swapped.batch()), shape_error);
  EXPECT_THROW(layouts::matmul(a.batch(), square.batch(), a.batch()), layouts::error);
}

}  // namespace tests
