#include "tests/library/device.cuh"
#include "tests/library/records.cuh"

namespace tests {

using layouts::soa;
using layouts::tiled;

using Records = on_gpu;

TEST_F(Records, SoaHoldsAnyRows) { check_layout<layouts::flattened_view<soa<awkward>>, device>(); }
TEST_F(Records, TiledHoldsAnyRows) {
  check_layout<layouts::sorted_sliced_view<tiled<awkward>>, device>();
}
TEST_F(Records, PlainStructsMoveInWideWords) {
  check_layout<layouts::padded_view<several<8>>, device>();
}

TEST_F(Records, MembersOfAosAreViews) { check_fields<layouts::flattened_view<hit>, device>(); }
TEST_F(Records, MembersOfSoaAreViews) { check_fields<layouts::padded_view<soa<hit>>, device>(); }
TEST_F(Records, MembersOfTiledAreViews) {
  check_fields<layouts::sorted_sliced_view<tiled<hit>>, device>();
}

TEST_F(Records, TransfersMoveChosenMembers) {
  check_member_transfers<layouts::padded_view<soa<hit>>, device>(recipe::tuned);
  check_member_transfers<layouts::flattened_view<hit>, device>(recipe::tuned);
  check_member_transfers<layouts::double_pointer_view<hit>, device>(recipe::textbook);
}

TEST_F(Records, Convert) { check_field_conversions<device>(); }

TEST_F(Records, ArraysGoSideBySide) {
  check_zip<layouts::flattened_view<word>, layouts::padded_view<std::uint64_t>, device>();
}

TEST_F(Records, TheTransformGetsEachNumbersPlace) {
  for (const auto& [name, sizes] : shapes_for(sizeof(word))) {
    SCOPED_TRACE(name);
    const nested<word> ids = filled<word>(sizes, 1);
    check_reductions<device>(layouts::flattened<word>(ids).view(), ids, layouts::identity{});
  }
}

// The views outlive the temporaries that they were made of.
TEST_F(Records, BorrowedArraysGoSideBySideWhereverTheyStart) {
  const nested<word> ids = filled<word>(with_long_rows(), 1);
  const flat_copy<word> flat(ids);
  const on_device values(flat.values);
  const on_device offsets(flat.offsets);
  const layouts::flattened<word> owned(ids);
  const auto both =
      layouts::zip(layouts::borrow(values.data(), offsets.data(), ids.size()).view(), owned.view());
  check_reductions<device>(both, ids, id_of{});
}

template <std::size_t Count>
void check_structs_at_any_address() {
  const lengths sizes{5, 3000, 0, 1500};
  for (std::size_t shift = 0; shift < 4; ++shift) {
    const flat_copy<several<Count>> flat(filled<several<Count>>(sizes, 1));
    std::vector<word> words(flat.values.size() * Count + 4, 7);
    std::memcpy(&words[shift], flat.values.data(), flat.values.size() * Count * sizeof(word));
    const on_device memory(words);
    const on_device offsets(flat.offsets);
    auto* structs = reinterpret_cast<several<Count>*>(memory.data() + shift);
    layouts::transform_elements(layouts::borrow(structs, offsets.data(), sizes.size()).view(),
                                change{}, {schedule::balanced});
    std::vector<word> changed(words.size());
    device::copy(changed.data(), memory.data(), words.size() * sizeof(word),
                 layouts::direction::download, nullptr);
    device::wait(nullptr);
    auto* expected = reinterpret_cast<several<Count>*>(&words[shift]);
    std::transform(expected + 1, expected + flat.values.size(), expected + 1, change{});
    EXPECT_TRUE(changed == words) << Count << " words, shifted by " << shift;
  }
}

TEST_F(Records, BorrowedStructsMayLieAtAnyMultipleOfTheirAlignment) {
  check_structs_at_any_address<3>();
  check_structs_at_any_address<6>();
  check_structs_at_any_address<16>();
}

}  // namespace tests
