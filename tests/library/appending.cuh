// What must hold of an append, in either memory.
#pragma once

#include "layouts/growable.cuh"
#include "tests/library/properties.cuh"

namespace tests {

using item = std::uint32_t;

/// Items and their rows' numbers, where the kernels run.
template <class Space>
class new_items {
 public:
  /// A third of them crowd into row 1, in stretches.
  new_items(std::size_t count, std::size_t rows, item first) : rows_(count), items_(count) {
    for (std::size_t i = 0; i < count; ++i) {
      rows_[i] = static_cast<int>((i / 20 % 3 == 0 ? 1 : layouts::detail::mix(i + first)) % rows);
      items_[i] = first + static_cast<item>(i);
    }
    place();
  }

  void misaddress(std::size_t i, int row) {
    rows_[i] = row;
    place();
  }
  [[nodiscard]] const int* rows() const { return reinterpret_cast<int*>(placed_rows_.get()); }
  [[nodiscard]] const item* items() const { return reinterpret_cast<item*>(placed_items_.get()); }
  [[nodiscard]] std::size_t count() const { return items_.size(); }

  /// `found` must be `before` and then these items, which come in no set order.
  void expect_added(const nested<item>& before, nested<item> found) const {
    nested<item> expected = before;
    for (std::size_t i = 0; i < count(); ++i) expected[rows_[i]].push_back(items_[i]);
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t row = 0; row < found.size(); ++row) {
      ASSERT_EQ(found[row].size(), expected[row].size()) << row;
      std::ranges::sort(std::span(found[row]).subspan(before[row].size()));
    }
    EXPECT_TRUE(found == expected);
  }

 private:
  void place() {
    for (auto [values, placed] : {std::pair<void*, memory*>{rows_.data(), &placed_rows_},
                                  std::pair<void*, memory*>{items_.data(), &placed_items_}}) {
      *placed = layouts::allocate_in<Space>(count() * sizeof(item));
      Space::copy(placed->get(), values, count() * sizeof(item), layouts::direction::upload, {});
    }
    Space::wait(nullptr);
  }

  using memory = layouts::unique_memory<Space>;
  std::vector<int> rows_;
  std::vector<item> items_;
  memory placed_rows_;
  memory placed_items_;
};

template <class Array>
nested<item> contents_of(const Array& data) {
  nested<item> rows;
  data.download(rows);
  return rows;
}

/// A user's kernel. It pushes the items that `pushed` does not mark, and marks them.
template <class Out>
struct push_missing {
  Out out;
  const int* rows;
  const item* items;
  item* pushed;

  LAYOUTS_HD void operator()(std::size_t i) const {
    if (pushed[i] != 1) pushed[i] = out.push_back(rows[i], items[i]) ? 1 : 0;
  }
};

template <class Space, class Out>
void push(const Out& out, const new_items<Space>& added, output<item, Space>& pushed) {
  layouts::for_each_index<Space>(
      added.count(), push_missing<Out>{out, added.rows(), added.items(), pushed.data()});
}

inline nested<item> rows_to_extend(std::size_t count) {
  lengths sizes(count);
  for (std::size_t row = 0; row < count; ++row) sizes[row] = row * 7 % 5;
  return filled<item>(sizes, 1);
}

template <class View, class Space>
void check_count_then_fill() {
  std::vector<std::pair<int, int>> cases{{33, 300}};
  if (!under_sanitizer) cases = {{0, 0}, {1, 0}, {1, 1}, {33, 0}, {33, 2049}, {4097, 2048}};
  for (const auto& [rows, count] : cases) {
    const nested<item> before = rows_to_extend(rows);
    layouts::array<View, Space> data(before);
    const new_items<Space> added(count, rows, 100);
    layouts::append(data, added.rows(), added.items(), added.count());
    added.expect_added(before, contents_of(data));
  }
}

template <class View, class Space>
void check_push_back() {
  const nested<item> first = rows_to_extend(70);
  layouts::growable<layouts::array<View, Space>> data(first, 3);
  EXPECT_EQ(contents_of(data), first);

  const new_items<Space> added(600, first.size(), 100);
  output<item, Space> pushed(added.count());
  push(data.appender(), added, pushed);
  EXPECT_EQ(data.refused(), std::ranges::count(pushed.fetch(), 0));
  if constexpr (!requires { View::capacity; }) {
    EXPECT_GT(data.refused(), 0);
    EXPECT_THROW(data.view(), layouts::capacity_error);
    EXPECT_THROW(contents_of(data), layouts::capacity_error);
    EXPECT_THROW(data.append(added.rows(), added.items(), 100), layouts::capacity_error);
  }
  data.grow();
  push(data.appender(), added, pushed);
  const nested<item> second = contents_of(data);
  added.expect_added(first, second);

  const new_items<Space> more(1200, first.size(), 1000);
  data.append(more.rows(), more.items(), more.count());
  more.expect_added(second, contents_of(data));
}

template <class Space>
void check_refusals() {
  const nested<item> first = rows_to_extend(9);
  new_items<Space> added(100, first.size(), 100);
  layouts::growable<layouts::embedded<item, 8, Space>> fixed(first, 0);
  EXPECT_THROW(fixed.append(added.rows(), added.items(), added.count()), layouts::shape_error);
  EXPECT_EQ(contents_of(fixed), first);

  layouts::flattened<item, Space> exact(first);
  layouts::growable<layouts::padded<item, Space>> spare(first, 1);
  for (const int no_row : {-1, 9}) {
    added.misaddress(50, no_row);
    EXPECT_THROW(layouts::append(exact, added.rows(), added.items(), added.count()),
                 layouts::shape_error);
    EXPECT_THROW(spare.append(added.rows(), added.items(), added.count()), layouts::shape_error);
    EXPECT_EQ(contents_of(exact), first);
    EXPECT_EQ(contents_of(spare), first);
  }

  output<item, Space> pushed(added.count());
  push(spare.appender(), added, pushed);
  EXPECT_THROW(spare.view(), layouts::shape_error);
  spare.discard_refused();
  EXPECT_EQ(spare.view().plan.shape.elements,
            exact.extent().elements + std::ranges::count(pushed.fetch(), 1));
}

struct edge {
  item to;
  float weight;
  bool operator==(const edge&) const = default;
};

template <class Out>
struct push_edge {
  Out out;
  LAYOUTS_HD void operator()(std::size_t i) const { out.push_back(i, {static_cast<item>(i), 2}); }
};

template <class Space>
void check_split_append() {
  layouts::growable<layouts::padded<layouts::soa<edge>, Space>> data(nested<edge>{{{7, 1}}, {}}, 0);
  data.append([]<class Out>(Out out) { layouts::for_each_index<Space>(2, push_edge<Out>{out}); });
  nested<edge> found;
  data.download(found);
  EXPECT_EQ(found, (nested<edge>{{{7, 1}, {0, 2}}, {{1, 2}}}));
}

template <class Space>
void check_reserve_and_clear() {
  layouts::growable<layouts::double_pointer<item, Space>> data(40, 0);
  data.reserve(200);
  EXPECT_EQ(data.capacity(), 40 * 200);
  const new_items<Space> added(400, data.rows(), 100);
  for (int round = 0; round < 2; ++round) {
    data.clear();
    data.append(added.rows(), added.items(), added.count());
    const nested<item> found = contents_of(data);
    added.expect_added(nested<item>(40), found);

    output<item, Space> sums(data.rows());
    layouts::reduce_rows(data.view(), sums.data());
    for (std::size_t row = 0; const item sum : sums.fetch()) {
      EXPECT_EQ(sum, std::reduce(found[row].begin(), found[row].end()));
      ++row;
    }
  }
  EXPECT_EQ(data.capacity(), 40 * 200);
  EXPECT_EQ(contents_of(decltype(data)(0, 5)), nested<item>{});
}

}  // namespace tests
