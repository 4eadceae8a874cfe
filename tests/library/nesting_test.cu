#include "tests/library/nesting.cuh"

namespace tests {

using Nesting = on_gpu;
using Large = on_gpu;

TEST_F(Nesting, MultipliesFlattenedMatrices) {
  check_products<layouts::flattened<float>>();
  check_products<layouts::flattened<double>>();
}
TEST_F(Nesting, MultipliesMatricesOfDifferentLayouts) {
  check_products<layouts::pointer_structs<float>, layouts::pitched<float>,
                 layouts::double_pointer<float>>();
}
TEST_F(Nesting, MultipliesInterleavedMatrices) { check_products<layouts::sorted_sliced<float>>(); }
TEST_F(Nesting, MultipliesMembersOfOneArray) {
  check_product_of_members<layouts::flattened<layouts::soa<operands>>>();
}
TEST_F(Nesting, MultipliesByVectors) { check_matvec<layouts::device>(); }

TEST_F(Nesting, MultipliesBorrowedMatricesThatStartAnywhere) {
  for (const size_list& sizes : {size_list(3, {4, 4}), size_list{{4, 4}, {1, 1}, {2, 2}}}) {
    const flat_copy<float> flat(small_matrices<float>(sizes, 1));
    const layouts::flattened<float> values(nested<float>{flat.values});
    const layouts::flattened<std::size_t> offsets(nested<std::size_t>{flat.offsets});
    const auto rows =
        layouts::borrow(values.view().values, offsets.view().values, 3).as_matrices(sizes);
    const layouts::matrices<layouts::flattened<float>> own(small_matrices<float>(sizes, 1), sizes);
    const layouts::matrices<layouts::flattened<float>> out(sizes);
    std::array<nested<float>, 2> found;
    layouts::matmul(layouts::as_batch(rows.view()), own.batch(), out.batch());
    out.download(found[0]);
    layouts::matmul(own.batch(), own.batch(), out.batch());
    out.download(found[1]);
    EXPECT_EQ(found[0], found[1]);

    // The products' own memory under another name. The offsets start at 1.
    const auto twin = layouts::borrow(out.view().values - 1, offsets.view().values, 3);
    EXPECT_THROW(layouts::matmul(layouts::as_batch(twin.as_matrices(sizes).view()), own.batch(),
                                 out.batch()),
                 layouts::error);
  }
}

TEST_F(Large, ATallMatrixIsMultipliedBesideAWideOne) {
  constexpr std::uint32_t side = 1 << 18;
  using batch = layouts::matrices<layouts::flattened<float>>;
  const batch a(nested<float>{std::vector<float>(side, 2), {5}}, size_list{{side, 1}, {1, 1}});
  const batch b(nested<float>{{3}, std::vector<float>(side, 7)}, size_list{{1, 1}, {1, side}});
  nested<float> products{std::vector<float>(side, -1), std::vector<float>(side, -1)};
  const batch c(products, size_list{{side, 1}, {1, side}});
  layouts::matmul(a.batch(), b.batch(), c.batch());
  c.download(products);
  EXPECT_TRUE(products ==
              (nested<float>{std::vector<float>(side, 6), std::vector<float>(side, 35)}));
}

TEST_F(Nesting, HoldsThreeLevels) {
  check_three_levels<layouts::flattened<entry>>();
  check_three_levels<layouts::double_pointer<entry>>();
}
TEST_F(Nesting, HoldsFourLevels) { check_four_levels<layouts::device>(); }

}  // namespace tests
