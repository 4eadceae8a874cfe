// Groups, scans, updates and filters on the device, beyond what each layout is tested for.
#include <cuda_fp16.h>

#include "tests/library/device.cuh"
#include "tests/library/scans.cuh"

namespace tests {

using DeviceScan = on_gpu;
using Large = on_gpu;

/// Rows in someone else's memory, which start one element into it.
template <class T>
class lent_rows {
 public:
  explicit lent_rows(const nested<T>& rows)
      : flat_(rows), values_(flat_.values), offsets_(flat_.offsets) {}

  layouts::csr_view<T, std::size_t> bare() const {
    return {values_.data(), offsets_.data(), flat_.offsets.size() - 1};
  }
  nested<T> fetch() {
    device::copy(flat_.values.data(), values_.data(), flat_.values.size() * sizeof(T),
                 layouts::direction::download, nullptr);
    device::wait(nullptr);
    EXPECT_TRUE(flat_.values[0] == T(1));
    nested<T> rows;
    for (auto offset = flat_.offsets.begin(); offset + 1 != flat_.offsets.end(); ++offset)
      rows.emplace_back(flat_.values.data() + offset[0], flat_.values.data() + offset[1]);
    return rows;
  }

 private:
  flat_copy<T> flat_;
  on_device<T> values_;
  on_device<std::size_t> offsets_;
};

template <class T>
class BorrowedScans : public on_gpu {};
using scanned_elements = testing::Types<std::uint8_t, std::uint16_t, std::uint64_t, triple,
                                        parts<std::uint8_t, 3>, parts<word, 66>>;
TYPED_TEST_SUITE(BorrowedScans, scanned_elements);

TYPED_TEST(BorrowedScans, TakeElementsOfAnySize) {
  using T = TypeParam;
  for_each_shape<T, device>(sizeof(T), /*has_tiles=*/sizeof(T) <= 32,
                            [](const lengths& sizes, const layouts::launch& how) {
                              const nested<T> rows = filled<T>(sizes, 1);
                              lent_rows<T> lent(rows);
                              check_in_place(layouts::borrow(lent.bare()).view(), rows, how,
                                             [&] { return lent.fetch(); });
                            });
}

TEST_F(DeviceScan, GroupsLoopReduceScanAndBroadcast) {
  check_groups<layouts::flattened_view<word>, device>();
  check_groups<layouts::sorted_sliced_view<word>, device>();
}
TEST_F(DeviceScan, WritesAnotherArray) { check_two_arrays<device>(); }
TEST_F(DeviceScan, TakesRecordsMembersAndZips) { check_proxies<device>(); }
TEST_F(DeviceScan, AddsInTheTypeOfItsResults) { check_a_wider_scan<device>(); }
TEST_F(DeviceScan, CountsNewRowsAndThenWritesThem) { check_new_rows<device>(); }

TEST_F(DeviceScan, TakesASoftmaxWithNoOverflow) {
  check_softmax<float, device>(1e-4);
  check_softmax<double, device>(1e-11);
}

TEST_F(DeviceScan, SumsASoftmaxOfHalvesInFloats) {
  const nested<__half> rows{std::vector<__half>(8192, 3.0F), {1.0F, 1.0F}};
  const layouts::flattened<__half> data(rows);
  layouts::softmax(data.view());
  const nested<__half> found = rows_in(data, {});
  EXPECT_TRUE(found[0] == std::vector<__half>(8192, 1.0F / 8192));
  EXPECT_TRUE(found[1] == std::vector<__half>(2, 0.5F));
}

TEST_F(DeviceScan, WritesAViewThatIsAlignedOtherwise) {
  const auto rows = filled<word>({3, 9000, 0, 40}, 1);
  const layouts::flattened<word> from(rows);
  lent_rows<word> to(filled<word>({3, 9000, 0, 40}, 2));
  layouts::scan(from.view(), to.bare(), chain{}, {schedule::balanced});
  EXPECT_TRUE(to.fetch() == scanned(rows));
}

/// Keeps more each time that it is asked.
struct fickle {
  unsigned* calls;
  __device__ bool operator()(word /*x*/) const { return atomicAdd(calls, 1) >= 4990; }
};

TEST_F(DeviceScan, AFilterThatChangesItsMindStaysInItsArray) {
  const layouts::flattened<word> data(nested<word>{std::vector<word>(5000, 7)});
  const on_device<unsigned> calls({0});
  const auto kept = layouts::filter(data.view(), fickle{calls.data()});
  const word end = device::read(kept.view().offsets + 1, nullptr);
  EXPECT_EQ(end, kept.extent().elements);
  EXPECT_LT(end, 5000U);
}

TEST_F(DeviceScan, IsCapturedInAGraph) {
  nested<word> rows = filled<word>({3, 40'000, 0, 9}, 1);
  const layouts::flattened<word> data(rows);
  output<word, device> values(data.extent().elements);
  output<word, device> offsets(rows.size() + 1);
  const graph steps([&](cudaStream_t stream) {
    const layouts::launch how{schedule::balanced, stream};
    layouts::scan(data.view(), chain{}, how);
    layouts::reduce_then_update(data.view(), start, compose{}, to_affine{}, mix_in{}, how);
    layouts::filter_into(data.view(), by_value{}, values.data(), offsets.data(), how);
    EXPECT_THROW(layouts::filter(data.view(), by_value{}, {.stream = stream}), layouts::error);
  });
  for (int replay = 0; replay < 2; ++replay) {
    synchronize();
    steps.launch();
    synchronize();
    rows = updated(scanned(rows));
    EXPECT_TRUE(rows_in(data, {}) == rows);
    const nested<word> kept = filtered(rows, by_value{});
    EXPECT_EQ(offsets.fetch()[2], kept[0].size() + kept[1].size());
    EXPECT_TRUE(std::ranges::equal(
        kept[1], std::span(values.fetch()).subspan(kept[0].size(), kept[1].size())));
  }
}

// More than 1,024 tiles need a third level of carries.

TEST_F(Large, AScanAnUpdateAndAFilterCrossThousandsOfTiles) {
  const auto rows = filled<word>({5, 2100 * layouts::detail::tiling(sizeof(word)).size, 3}, 1);
  const layouts::flattened<word> data(rows);
  check_filter<std::int64_t>(data.view(), rows, by_value{}, {});
  layouts::scan(data.view(), chain{});
  layouts::reduce_then_update(data.view(), start, compose{}, to_affine{}, mix_in{});
  EXPECT_TRUE(rows_in(data, {}) == updated(scanned(rows)));
}

TEST_F(Large, AScanOfFloatsRepeatsBitForBit) {
  nested<float> rows = filled<float>({5'000'000, 3, 700, 100'000}, 1);
  for (float& x : rows[0]) x = 1 / x;
  const layouts::flattened<float> from(rows);
  const layouts::flattened<float> to(rows);
  layouts::scan(from.view(), to.view());
  const nested<float> first = rows_in(to, {});
  EXPECT_NEAR(first[0].back() / std::accumulate(rows[0].begin(), rows[0].end(), 0.0), 1, 1e-5);
  for (int again = 0; again < 4; ++again) {
    layouts::scan(from.view(), to.view());
    ASSERT_TRUE(rows_in(to, {}) == first);
  }
}

}  // namespace tests
