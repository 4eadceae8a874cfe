#include "tests/library/properties.cuh"

namespace tests {

template <class View>
class DeviceLayout : public on_gpu {};
TYPED_TEST_SUITE(DeviceLayout, every_layout);

TYPED_TEST(DeviceLayout, HoldsAnyRowsUnderEverySchedule) {
  check_layout<TypeParam, layouts::device>();
}
TYPED_TEST(DeviceLayout, HoldsMatrices) { check_matrices<TypeParam, layouts::device>(); }
TYPED_TEST(DeviceLayout, ConvertsAndPads) { check_conversions<TypeParam, layouts::device>(); }

}  // namespace tests
