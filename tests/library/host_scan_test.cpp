#include "tests/library/scans.cuh"

namespace tests {

using layouts::host;

template <class View>
class HostScans : public testing::Test {};
TYPED_TEST_SUITE(HostScans, every_layout);

TYPED_TEST(HostScans, ScanUpdateAndFilterAnyRows) { check_scans<TypeParam, host>(); }

TEST(HostScan, GivesARowAGroupOfOne) {
  check_groups<layouts::sorted_sliced_view<std::uint32_t>, host>();
}
TEST(HostScan, WritesAnotherArray) { check_two_arrays<host>(); }
TEST(HostScan, TakesRecordsMembersAndZips) { check_proxies<host>(); }
TEST(HostScan, AddsInTheTypeOfItsResults) { check_a_wider_scan<host>(); }
TEST(HostScan, KeepsAddingToALargeFloat) {
  nested<float> rows{std::vector<float>(16384, 1)};
  rows[0][4095] = 1 << 24;
  layouts::flattened<float, host> data(rows);
  layouts::scan(data.view());
  EXPECT_NEAR(data.view()[0][16383], (1 << 24) + 16384, 4);
}
TEST(HostScan, TakesASoftmaxWithNoOverflow) { check_softmax<float, host>(1e-5); }
TEST(HostScan, CountsNewRowsAndThenWritesThem) { check_new_rows<host>(); }

namespace own {

constexpr int scan(const auto& /*rows*/) { return 1; }
constexpr int softmax(const auto& /*rows*/) { return 2; }
constexpr int filter(const auto& /*rows*/, auto /*keep*/) { return 4; }

TEST(HostScan, LeavesItsNamesToAUsersOwnFunctions) {
  const layouts::flattened<float, host> data(nested<float>{{1}});
  EXPECT_EQ(scan(data.view()) + softmax(data.view()) + filter(data.view(), by_value{}), 7);
}

}  // namespace own
}  // namespace tests
