#include "tests/library/properties.cuh"

namespace tests {

template <class View>
class DeviceElement : public on_gpu {};
TYPED_TEST_SUITE(DeviceElement, other_elements);

TYPED_TEST(DeviceElement, HoldsAnyRowsUnderEverySchedule) {
  check_layout<TypeParam, layouts::device>();
}
TYPED_TEST(DeviceElement, Converts) { check_conversions<TypeParam, layouts::device>(); }

}  // namespace tests
