// The toolkit's sort of each row.
#include <cub/device/device_segmented_sort.cuh>

#include "benchmarks/cases/sort.cuh"
#include "benchmarks/peers/support.cuh"

namespace layoutbench {
namespace {

/// It may overwrite its input, which is CUB's faster form, and is not charged for copying back.
ready_kernel cub_segmented_sort(const peer_input& input) {
  const rows_view<float>& rows = rows_for<float>(input);
  const auto* offsets = reinterpret_cast<const int*>(rows.offsets);
  const std::size_t count = input.shape.elements;
  const auto other = device_array<float>(count);
  const auto keys = std::make_shared<cub::DoubleBuffer<float>>();
  const auto sort = [=](void* scratch, std::size_t& bytes) {
    *keys = {rows.values, other.get()};
    return cub::DeviceSegmentedSort::SortKeys(scratch, bytes, *keys, static_cast<int>(count),
                                              static_cast<int>(rows.rows()), offsets, offsets + 1);
  };
  const auto copy_back = [=] {
    if (keys->Current() == rows.values) return;
    check(cudaMemcpy(rows.values, keys->Current(), count * sizeof(float), cudaMemcpyDeviceToDevice),
          "cudaMemcpy");
  };
  return {with_scratch("cub::DeviceSegmentedSort::SortKeys", sort), copy_back,
          workloads::sort::unsort(rows, input.call)};
}

}  // namespace

std::vector<kernel_peer> sort_peers() {
  return {{"cub_segmented_sort", "sort", cub_segmented_sort, typeid(float)}};
}

}  // namespace layoutbench
