#include "tests/library/device.cuh"
#include "tests/library/sorting.cuh"

namespace tests {

using layouts::ascending;
using layouts::descending;
using layouts::flattened_view;
using Sort = on_gpu;

template <class View>
class SortLayout : public on_gpu {};
TYPED_TEST_SUITE(SortLayout, every_layout);

TYPED_TEST(SortLayout, SortsNumbers) { check_number_sort<TypeParam, device>(); }

TEST_F(Sort, TakesNumbersOfEachWidth) {
  check_number_sort<flattened_view<std::int8_t>, device, descending>();
  check_number_sort<flattened_view<double>, device, descending>();
}

TEST_F(Sort, PutsNanLast) {
  check_special_floats<float, device, ascending, false>();
  check_special_floats<double, device, descending, false>();
  check_special_floats<float, device, descending, true>();
}

TEST_F(Sort, IsStableByComparison) {
  check_comparison_sort<layouts::sorted_sliced_view<word>, device>();
}

TEST_F(Sort, CarriesRecordsAlong) {
  check_record_sort<layouts::pointer_structs_view<tagged<2>>, device>(7);
  check_record_sort<flattened_view<tagged<63>>, device>(1);
}

TEST_F(Sort, TakesSplitRecordsAndZippedArrays) {
  check_split_sort<flattened_view<layouts::soa<reading>>, device>();
  check_split_sort<layouts::sliced_view<layouts::tiled<reading>>, device>();
  check_zip_sort<device>();
}

/// The rows of `values`, from the second element on, as another library would own them.
struct borrowed_rows {
  on_device<word> values;
  on_device<std::size_t> offsets;
  layouts::borrowed<layouts::csr_view<word, std::size_t>> rows;

  explicit borrowed_rows(const flat_copy<word>& flat)
      : values(flat.values),
        offsets(flat.offsets),
        rows(layouts::borrow(values.data(), offsets.data(), flat.offsets.size() - 1)) {}

  void expect(const nested<word>& expected) const {
    const std::vector<word> all = flat_copy<word>(expected).values;
    std::vector<word> found(all.size());
    device::copy(found.data(), values.data(), all.size() * sizeof(word),
                 layouts::direction::download, nullptr);
    EXPECT_TRUE(found == all);
  }
};

TEST_F(Sort, RunsInAGraphOnBorrowedMemory) {
  nested<word> rows = filled<word>({3, 20'000, 0, 900, 1}, 1);
  const borrowed_rows data{flat_copy<word>(rows)};
  graph([&](cudaStream_t stream) {
    layouts::sort_rows(data.rows.view(), {.stream = stream});
  }).launch();
  synchronize();
  for (auto& row : rows) std::ranges::sort(row);
  data.expect(rows);
  EXPECT_THROW(layouts::sort_rows(data.rows.view(), {schedule::warp}), layouts::error);
}

TEST_F(Sort, HandsGiantRowsToCub) {
  constexpr std::uint32_t giant = (1 << 22) + 5;
  nested<word> sorted(2, std::vector<word>(giant));
  nested<word> rows = sorted;
  for (std::uint32_t i = 0; i < giant; ++i) {
    sorted[0][i] = rows[0][i * 1'000'003ULL % giant] = i * 1000;
    sorted[1][i] = rows[1][i * 7919ULL % giant] = i * 999;
  }
  // Once the rows differ in length, CUB gets only one, and the other is merged. Sanitizers see
  // merges in the other tests.
  for (int round = 0; round < (under_sanitizer ? 1 : 2); ++round) {
    const borrowed_rows data{flat_copy<word>(rows)};
    layouts::sort_rows(data.rows.view());
    data.expect(sorted);
    rows.push_back({6, 5});
    sorted.push_back({5, 6});
  }
}

}  // namespace tests
