#include "tests/library/records.cuh"

namespace tests {

using layouts::host;
using layouts::soa;
using layouts::tiled;

TEST(HostRecords, SplitLayoutsHoldAnyRows) {
  check_layout<layouts::flattened_view<soa<awkward>>, host>();
  check_layout<layouts::sliced_view<tiled<awkward>>, host>();
}

TEST(HostRecords, MembersAreViews) {
  check_fields<layouts::flattened_view<hit>, host>();
  check_fields<layouts::padded_view<tiled<hit>>, host>();
  check_fields<layouts::sorted_sliced_view<soa<hit>>, host>();
}

TEST(HostRecords, TransfersMoveChosenMembers) {
  check_member_transfers<layouts::transposed_view<soa<hit>>, host>(recipe::tuned);
  check_member_transfers<layouts::double_pointer_view<hit>, host>(recipe::textbook);
}

TEST(HostRecords, ArraysGoSideBySide) {
  check_zip<layouts::sorted_sliced_view<std::uint32_t>, layouts::flattened_view<std::uint8_t>,
            host>();
}

TEST(HostRecords, Convert) { check_field_conversions<host>(); }

TEST(HostRecords, MembersLieWhereTheirChoiceSays) {
  const nested<hit> rows = hits_of(filled<std::uint32_t>({40, 30}, 1));
  const layouts::flattened<soa<hit>, host> apart(rows);
  const std::uint32_t* ids = field<&hit::id>(apart.view()).values;
  EXPECT_EQ(ids[41], rows[1][1].id);

  const layouts::flattened<tiled<hit>, host> tiles(rows);
  const auto row = field<&hit::id>(tiles.view())[0];
  EXPECT_EQ(&row[31] - &row[0], 31);
  EXPECT_EQ(&row[32] - &row[0], 32 * sizeof(hit) / sizeof(std::uint32_t));
}

TEST(HostRecords, PaddingHoldsWholeRecords) {
  const nested<hit> rows = hits_of(filled<std::uint32_t>({3, 1}, 1));
  const layouts::padded<soa<hit>, host> data(rows, layouts::pad_with{rows[0][1]});
  EXPECT_TRUE(hit(data.view().padding(1)[1]) == rows[0][1]);
  EXPECT_TRUE(hit(data.view()[1][0]) == rows[1][0]);
}

}  // namespace tests
