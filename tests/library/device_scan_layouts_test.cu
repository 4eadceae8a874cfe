#include "tests/library/scans.cuh"

namespace tests {

template <class View>
class DeviceScans : public on_gpu {};
TYPED_TEST_SUITE(DeviceScans, every_layout);

TYPED_TEST(DeviceScans, ScanUpdateAndFilterAnyRows) { check_scans<TypeParam, layouts::device>(); }

}  // namespace tests
