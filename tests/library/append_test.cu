#include "tests/library/appending.cuh"

namespace tests {

using layouts::device;
using Append = on_gpu;

template <class View>
class AppendLayout : public on_gpu {};
TYPED_TEST_SUITE(AppendLayout, every_layout);

TYPED_TEST(AppendLayout, CountsThenFills) { check_count_then_fill<TypeParam, device>(); }
TYPED_TEST(AppendLayout, PushesBackAndGrows) { check_push_back<TypeParam, device>(); }

TEST_F(Append, LosesNothingWhenItRefuses) { check_refusals<device>(); }
TEST_F(Append, TakesSplitRecords) { check_split_append<device>(); }
TEST_F(Append, ReservesAndClears) { check_reserve_and_clear<device>(); }

/// Enough items to be dealt into bands: of one row, of few, and of more than a block deals.
TEST_F(Append, DealsManyItemsOnAStream) {
  const auto stream = layouts::detail::make_stream();
  const layouts::transfer on_stream{stream.get()};
  for (const std::size_t rows : {1024U, 70'001U, 1'100'000U}) {
    if (under_sanitizer && rows > 1024) break;
    const nested<item> before = rows_to_extend(rows);
    new_items<device> added((1 << 17) + 1, rows, 100);
    layouts::flattened<item> exact(before, {.stream = stream.get()});
    layouts::growable<layouts::double_pointer<item>> spare(exact, 1, {.stream = stream.get()});
    const auto append_to_both = [&] {
      spare.append(added.rows(), added.items(), added.count(), on_stream);
      layouts::append(exact, added.rows(), added.items(), added.count(), {.stream = stream.get()});
    };
    append_to_both();
    added.expect_added(before, contents_of(exact));
    added.expect_added(before, contents_of(spare));
    added.misaddress(7, -1);
    EXPECT_THROW(append_to_both(), layouts::shape_error);
  }
}

}  // namespace tests
