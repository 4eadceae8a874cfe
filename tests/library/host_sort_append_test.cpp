#include "tests/library/appending.cuh"
#include "tests/library/sorting.cuh"

namespace tests {

using layouts::host;

template <class View>
class HostRows : public testing::Test {};
TYPED_TEST_SUITE(HostRows, every_layout);

TYPED_TEST(HostRows, AreSorted) { check_number_sort<TypeParam, host>(); }
TYPED_TEST(HostRows, AreCountedThenFilled) { check_count_then_fill<TypeParam, host>(); }
TYPED_TEST(HostRows, TakePushBacksAndGrow) { check_push_back<TypeParam, host>(); }

TEST(HostSort, IsStableByKeyOrComparison) {
  check_record_sort<layouts::sliced_view<tagged<2>>, host>(1);
  check_comparison_sort<layouts::flattened_view<std::uint32_t>, host>();
}

TEST(HostSort, TakesSplitRecordsAndZippedArrays) {
  check_split_sort<layouts::flattened_view<layouts::soa<reading>>, host>();
  check_zip_sort<host>();
}

TEST(HostSort, PutsNanLast) {
  check_special_floats<float, host, layouts::ascending, true>();
  check_special_floats<float, host, layouts::descending, false>();
}

TEST(HostAppend, LosesNothingWhenItRefuses) { check_refusals<host>(); }
TEST(HostAppend, TakesSplitRecords) { check_split_append<host>(); }
TEST(HostAppend, ReservesAndClears) { check_reserve_and_clear<host>(); }

}  // namespace tests
