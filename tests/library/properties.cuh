// What must hold for every layout, in either memory.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cstring>
#include <functional>
#include <random>

#include "layouts/all.cuh"
#include "tests/library/shapes.hpp"

namespace tests {

using layouts::recipe;
using layouts::schedule;

template <class T>
using nested = std::vector<std::vector<T>>;

/// Has no default constructor, and fits no packet.
struct triple {
  std::uint32_t a, b, c;

  LAYOUTS_HD explicit triple(std::uint32_t bits) : a(bits), b(~bits), c(bits * 3) {}
  LAYOUTS_HD explicit operator std::uint32_t() const { return a + (b ^ ~a) + (c ^ a * 3); }
  bool operator==(const triple&) const = default;
};

template <class T>
nested<T> filled(const lengths& sizes, std::uint32_t seed) {
  nested<T> rows(sizes.size());
  for (std::size_t row = 0; row < sizes.size(); ++row) {
    rows[row].assign(sizes[row], T(1));
    T* values = rows[row].data();
    for (std::uint32_t i = 0, end = sizes[row]; i < end; ++i)
      values[i] = T((seed = seed * 1664525 + 1013904223) >> 9 | 1);
  }
  return rows;
}

/// x -> factor * x + shift. Composing them is associative, and any change of order shows.
struct affine {
  std::uint32_t factor, shift;
  bool operator==(const affine&) const = default;
};

struct compose {
  LAYOUTS_HD affine operator()(affine first, affine then) const {
    return {first.factor * then.factor, first.shift * then.factor + then.shift};
  }
};

struct to_affine {
  template <class T>
  LAYOUTS_HD affine operator()(const T& value) const {
    const auto bits = static_cast<std::uint32_t>(value);
    return {2 * bits + 3, bits ^ 0x55};
  }
  template <class T>
  LAYOUTS_HD affine operator()(const T& value, std::size_t matrix, std::uint32_t column) const {
    return (*this)(static_cast<std::uint32_t>(value) + static_cast<std::uint32_t>(matrix) * 5 +
                   column);
  }
};

inline constexpr affine start{3, 4};

struct advance {
  template <class T>
  LAYOUTS_HD affine operator()(affine state, const T& value) const {
    return compose{}(state, to_affine{}(value));
  }
};

struct fold_row {
  affine* out;
  affine first;
  template <class Row>
  LAYOUTS_HD void operator()(const Row& row, std::size_t index) const {
    out[index] = layouts::fold(row, first, advance{});
  }
};

struct change {
  template <class T>
  LAYOUTS_HD T operator()(const T& value) const {
    return T((static_cast<std::uint32_t>(value) * 3 + 1) % 1000003);
  }
  template <class T>
  LAYOUTS_HD void operator()(T& element, std::size_t row, std::uint32_t index) const {
    element =
        T((static_cast<std::uint32_t>(element) + static_cast<std::uint32_t>(row) * 7 + index) %
          1000003);
  }
};

/// Poisoned results, where the kernels run.
template <class T, class Space>
class output {
 public:
  explicit output(std::size_t count)
      : values_(count), memory_(layouts::allocate_in<Space>(bytes())) {
    std::fill_n(reinterpret_cast<unsigned char*>(values_.data()), bytes(), 0xa5);
    move(layouts::direction::upload);
  }
  T* data() { return reinterpret_cast<T*>(memory_.get()); }
  const std::vector<T>& fetch() {
    move(layouts::direction::download);
    return values_;
  }

 private:
  [[nodiscard]] std::size_t bytes() const { return values_.size() * sizeof(T); }
  void move(layouts::direction way) {
    layouts::move_bytes<Space>(way, values_.data(), memory_.get(), bytes(), nullptr);
    Space::wait(nullptr);
  }

  std::vector<T> values_;
  layouts::unique_memory<Space> memory_;
};

template <class Space>
std::vector<schedule> schedules_in() {
  if (std::is_same_v<Space, layouts::host>) return {schedule::automatic};
  return {schedule::automatic, schedule::thread, schedule::subwarp,
          schedule::warp,      schedule::block,  schedule::balanced};
}

/// Under a sanitizer, a few threads would take minutes over a long row, and a block for each of
/// many rows only repeats what other shapes show.
template <class Space>
std::vector<schedule> schedules_for(const layouts::extent& rows) {
  std::vector<schedule> kinds = schedules_in<Space>();
  std::erase_if(kinds, [&](schedule kind) {
    if (!under_sanitizer || kind == schedule::automatic || kind == schedule::balanced) return false;
    return kind == schedule::block ? rows.rows > 500 : rows.longest > 5000;
  });
  return kinds;
}

/// So small that a few hundred kilobytes cross many batches.
struct small_staging : layouts::staging {
  small_staging() : staging({.bytes = least_bytes, .threads = 3}) { expect_reuse(); }
};

template <class T>
struct flat_copy {
  std::vector<T> values{T(1)};  // so that the offsets do not start at 0
  std::vector<std::size_t> offsets{1};

  explicit flat_copy(const nested<T>& rows) {
    for (const auto& row : rows) {
      values.insert(values.end(), row.begin(), row.end());
      offsets.push_back(values.size());
    }
  }
  auto rows() { return layouts::flat_rows(values.data(), offsets.data(), offsets.size() - 1); }
};

template <class Array, class T>
void check_kernels(Array& data, nested<T> rows, layouts::staging& staging) {
  using Space = typename Array::space;
  std::vector<affine> expected;
  for (const auto& row : rows)
    expected.push_back(std::accumulate(row.begin(), row.end(), start, advance{}));
  const std::vector<schedule> kinds = schedules_for<Space>(data.extent());
  if (!under_sanitizer || std::ranges::count(kinds, schedule::thread) > 0) {
    output<affine, Space> folded(rows.size());
    layouts::for_each_row(data.view(), fold_row{folded.data(), start});
    ASSERT_TRUE(folded.fetch() == expected);
  }
  for (const schedule kind : kinds) {
    output<affine, Space> reduced(rows.size());
    layouts::reduce_rows(data.view(), reduced.data(), start, compose{}, to_affine{}, {kind});
    ASSERT_TRUE(reduced.fetch() == expected) << layouts::schedule_names[static_cast<int>(kind)];
  }

  // Every step is one-to-one, so an element that any schedule misses or repeats stays wrong.
  const std::size_t rounds = kinds.size();
  for (const schedule kind : kinds) {
    layouts::transform_elements(data.view(), change{}, {kind});
    layouts::for_each_element(data.view(), change{}, {kind});
  }
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::uint32_t i = 0;
    for (T& value : rows[row]) {
      for (std::size_t round = 0; round < rounds; ++round)
        change{}(value = change{}(value), row, i);
      ++i;
    }
  }
  nested<T> back;
  if constexpr (!std::is_default_constructible_v<T>) {
    for (const auto& row : rows) back.emplace_back(row.size(), T(0));
  }
  data.download(back, {.staging = &staging});
  ASSERT_TRUE(back == rows);
}

/// New values from each other kind of source, and back into one.
template <class Array, class T>
void check_new_values(Array& data, nested<T> rows, nested<T> stale, layouts::staging& staging) {
  flat_copy<T> sent(rows);
  flat_copy<T> back(stale);
  data.upload(sent.rows(), {.staging = &staging});
  data.download(back.rows(), {.staging = &staging});
  ASSERT_TRUE(back.values == sent.values);

  std::vector<T*> pointers;
  lengths sizes;
  for (auto& row : stale) {
    pointers.push_back(row.data());
    sizes.push_back(static_cast<std::uint32_t>(row.size()));
  }
  data.upload(layouts::rows_of(pointers.data(), sizes.data(), sizes.size()), {.staging = &staging});
  data.download(layouts::rows_of(rows, [](std::vector<T>& row) { return std::span(row); }),
                {.staging = &staging});
  ASSERT_TRUE(rows == stale);
}

template <class View, class Space>
void check_layout() {
  using T = typename View::value_type;
  using array = layouts::array<View, Space>;
  small_staging staging;
  int checked = 0;
  for (const auto& [name, sizes] : shapes_for(sizeof(T))) {
    const nested<T> rows = filled<T>(sizes, 1);
    const layouts::shape shape = layouts::shape_of(rows);
    if constexpr (requires { View::capacity; }) {
      if (shape.extent().longest > View::capacity) {
        EXPECT_THROW(array{rows}, layouts::shape_error);
        continue;
      }
    }
    const layouts::footprint size = array::footprint(shape);
    if (size.bytes > 100 << 20) continue;
    std::vector<layouts::options> ways{{.staging = &staging}};
    if (size.has_records) ways.push_back({.staging = &staging, .record_alignment = 64});
    if (!size.has_records || sizes.size() < 1000)
      ways.push_back({.recipe = recipe::textbook, .staging = &staging});
    for (const layouts::options& how : ways) {
      SCOPED_TRACE(name + ", way " + std::to_string(&how - ways.data()));
      array data(rows, how);
      ASSERT_EQ(data.view().rows(), rows.size());
      // Without records, both recipes leave the kernels the same memory.
      if (!under_sanitizer || size.has_records || how.recipe == recipe::tuned)
        check_kernels(data, rows, staging);
      check_new_values(data, filled<T>(sizes, 2), rows, staging);
      ++checked;
    }
  }
  EXPECT_GE(checked, 10);
  EXPECT_LE(staging.bytes(), staging.limit());
}

using size_list = std::vector<layouts::matrix_size>;

inline size_list drawn_sizes(std::size_t count, layouts::matrix_size least,
                             layouts::matrix_size most) {
  std::minstd_rand random(count);
  size_list sizes(count);
  for (auto& [height, width] : sizes) {
    height = least.height + random() % (most.height - least.height + 1);
    width = least.width + random() % (most.width - least.width + 1);
  }
  return sizes;
}

inline lengths lengths_of(const size_list& sizes) {
  lengths all;
  for (const auto& [height, width] : sizes) all.push_back(height * width);
  return all;
}

/// Several rounds and blocks; one side equal; empty matrices; and one that no round holds.
inline std::vector<size_list> mixed_sizes() {
  size_list with_outsize = drawn_sizes(70, {0, 0}, {3, 5});
  with_outsize[0] = {0, 2};
  with_outsize[9] = under_sanitizer ? layouts::matrix_size{400, 12} : layouts::matrix_size{150, 60};
  return {drawn_sizes(under_sanitizer ? 24 : 200, {2, 2}, {32, 32}),
          drawn_sizes(under_sanitizer ? 140 : 4200, {2, 0}, {2, 4}),
          drawn_sizes(33, {0, 8}, {9, 8}), size_list{{0, 3}, {2, 0}}, with_outsize};
}

template <class T>
std::vector<affine> folds_of_lines(const nested<T>& rows, const size_list& sizes) {
  std::vector<affine> expected;
  for (std::size_t matrix = 0; matrix < sizes.size(); ++matrix) {
    const T* next = rows[matrix].data();
    for (std::uint32_t line = 0; line < sizes[matrix].height; ++line) {
      affine& total = expected.emplace_back(start);
      for (std::uint32_t column = 0; column < sizes[matrix].width; ++column)
        total = compose{}(total, to_affine{}(*next++, matrix, column));
    }
  }
  return expected;
}

template <class View, class Space>
void expect_lines(const layouts::matrix_batch<View, Space>& batch,
                  const std::vector<affine>& expected) {
  for (const schedule kind : schedules_in<Space>()) {
    if (kind == schedule::balanced && !layouts::detail::profile_of_lines(batch).can_balance)
      continue;
    if (under_sanitizer && (kind == schedule::warp || kind == schedule::block) &&
        expected.size() > 200)
      continue;
    output<affine, Space> lines(expected.size());
    layouts::reduce_lines(batch, lines.data(), start, compose{}, to_affine{}, {kind});
    ASSERT_TRUE(lines.fetch() == expected) << layouts::schedule_names[static_cast<int>(kind)];
  }
}

template <class View, class Space>
void check_matrices() {
  using T = typename View::value_type;
  std::vector<size_list> batches = mixed_sizes();
  batches.insert(batches.end(),
                 {size_list{}, size_list(5, {4, 4}), size_list(1, {1, 1}), size_list(33, {3, 5}),
                  size_list(under_sanitizer ? 90 : 900, {10, 10}), size_list(100, {8, 128})});
  small_staging staging;
  for (const size_list& sizes : batches) {
    const nested<T> rows = filled<T>(lengths_of(sizes), 3);
    if constexpr (requires { View::capacity; }) {
      if (layouts::shape_of(rows).extent().longest > View::capacity) continue;
    }
    const std::vector<affine> expected = folds_of_lines(rows, sizes);
    for (layouts::options how :
         {layouts::options{}, {.recipe = recipe::textbook}, {.record_alignment = 32}}) {
      const bool is_plain = how.recipe == recipe::tuned && how.record_alignment == 0;
      if (!is_plain && sizes.size() > (under_sanitizer ? 5 : 100)) continue;
      SCOPED_TRACE(std::to_string(sizes.size()) + " matrices" +
                   (how.recipe == recipe::tuned ? ", tuned" : ", textbook"));
      how.staging = &staging;
      layouts::matrices<layouts::array<View, Space>> data(rows, sizes, how);
      expect_lines(data.batch(), expected);
      // Unless its lines lie apart, a matrix is a row like any other to these.
      if (!under_sanitizer || !std::is_same_v<View, layouts::matrix_view<View>>)
        check_kernels(data, rows, staging);
    }
  }
}

template <class Array>
auto rows_in(const Array& data, nested<typename Array::value_type> poisoned) {
  data.download(poisoned);
  return poisoned;
}

/// Each element of the values' memory is a row's, or else has the padding's value.
template <class Array, class T>
void expect_padding(const Array& data, const T& padding) {
  using View = typename Array::view_type;
  if constexpr (layouts::has_padding<View> && sizeof(T) == sizeof(std::uint32_t)) {
    // initcheck would report the unwritten bytes between the tables.
    if (data.allocations().empty() || under_sanitizer) return;
    std::vector<T> memory(data.allocations().back().size() / sizeof(T), T(0));
    layouts::move_bytes<typename Array::space>(layouts::direction::download, memory.data(),
                                               data.allocations().back().data(),
                                               memory.size() * sizeof(T), nullptr);
    Array::space::wait(nullptr);
    const auto filled = static_cast<std::size_t>(std::ranges::count(memory, padding));
    const layouts::extent& rows = data.extent();
    // What is left is tables, tiles and the gaps that align them.
    EXPECT_LE(memory.size() - filled - rows.elements, rows.rows * 3 + rows.elements / 500 + 800);
  }
}

/// From `flattened` and back, from a structure alone, and with a value for the padding.
template <class View, class Space>
void check_conversions() {
  using T = typename View::value_type;
  using array = layouts::array<View, Space>;
  using flat = layouts::flattened<T, Space>;
  const auto padding = static_cast<T>(0xfe000000U);  // which filled() never gives
  int checked = 0;
  for (const auto& [name, sizes] : shapes_for(sizeof(T))) {
    SCOPED_TRACE(name);
    const nested<T> rows = filled<T>(sizes, 1);
    const nested<T> others = filled<T>(sizes, 2);
    const flat source(rows);
    if constexpr (requires { View::capacity; }) {
      if (source.extent().longest > View::capacity) {
        EXPECT_THROW(array{source.view()}, layouts::shape_error);
        continue;
      }
    }
    const layouts::footprint size = array::footprint(layouts::shape_of(rows));
    if (size.bytes > 20 << 20) continue;

    array converted(source.view(), layouts::pad_with{padding},
                    {.record_alignment = sizes.size() % 2 * 64});
    ASSERT_TRUE(rows_in(converted, others) == rows);
    ASSERT_TRUE(rows_in(flat(converted.view()), others) == rows);
    expect_padding(converted, padding);
    converted.upload(others);
    expect_padding(converted, padding);

    array born(layouts::structure_of(source));
    layouts::copy(converted.view(), born.view());
    small_staging staging;
    if (under_sanitizer) {
      ASSERT_TRUE(rows_in(born, rows) == others);
    } else {
      check_kernels(born, others, staging);
    }
    ++checked;
  }
  EXPECT_GE(checked, 5);
}

template <class Space>
void check_refused_downloads() {
  small_staging staging;
  for (const std::size_t count : {3, 9000}) {
    for (const recipe how : {recipe::tuned, recipe::textbook}) {
      const nested<std::uint32_t> rows = filled<std::uint32_t>(lengths(count, 20), 1);
      const layouts::flattened<std::uint32_t, Space> data(rows,
                                                          {.recipe = how, .staging = &staging});
      nested<std::uint32_t> target = filled<std::uint32_t>(lengths(count + 1, 20), 2);
      const nested<std::uint32_t> before = target;
      std::vector<std::span<std::uint32_t>> spans(target.begin(), target.end());
      spans[count - 1] = spans[count - 1].first(19);
      EXPECT_THROW(data.download(spans, {.staging = &staging}), layouts::shape_error);
      EXPECT_EQ(spans.size(), count + 1);
      spans.resize(1);
      EXPECT_THROW(data.download(spans, {.staging = &staging}), layouts::shape_error);
      EXPECT_EQ(spans.size(), 1);
      EXPECT_THROW(
          (layouts::flattened<std::uint32_t, Space>(layouts::shape_of(rows)).download(target)),
          layouts::error);
      EXPECT_TRUE(target == before);
    }
  }
}

template <class Entry>
struct swap_first_two {
  Entry* table;

  LAYOUTS_HD void operator()(std::size_t /*thread*/) const {
    const Entry first = table[0];
    table[0] = table[1];
    table[1] = first;
  }
};

template <class Space>
void check_moved_pointers() {
  const auto check = [](auto data, auto table_of) {
    nested<int> back{{7}};
    const auto swap = [&] {
      auto* table = table_of(data.view());
      layouts::for_each_index<Space>(1,
                                     swap_first_two<std::remove_pointer_t<decltype(table)>>{table});
    };
    swap();
    EXPECT_THROW(data.download(back), layouts::error);
    EXPECT_THROW(data.upload(nested<int>{{0, 0}, {0, 0}}), layouts::error);
    EXPECT_EQ(back, nested<int>{{7}});
    swap();
    data.download(back);
    EXPECT_EQ(back, (nested<int>{{1, 2}, {3, 4}}));
  };
  const nested<int> rows{{1, 2}, {3, 4}};
  for (const recipe how : {recipe::tuned, recipe::textbook}) {
    check(layouts::double_pointer<int, Space>(rows, {how}),
          [](const auto& view) { return view.pointers; });
    check(layouts::pointer_structs<int, Space>(rows, {how}),
          [](const auto& view) { return view.structs; });
  }
  check(layouts::matrices<layouts::double_pointer<int, Space>>(rows, {2, 1}),
        [](const auto& view) { return view.line_tables; });
}

template <class List>
struct as_test_types;

template <class... Views>
struct as_test_types<layouts::type_list<Views...>> {
  using type = testing::Types<Views...>;
};

using every_layout = as_test_types<layouts::all_views<std::uint32_t, 1025>>::type;

using other_elements =
    testing::Types<layouts::flattened_view<std::uint8_t>,
                   layouts::pointer_structs_view<std::uint8_t>, layouts::flattened_view<double>,
                   layouts::flattened_view<triple>, layouts::embedded_view<triple, 1025>,
                   layouts::sorted_sliced_view<triple>, layouts::sliced_view<std::uint8_t>>;

#ifdef __CUDACC__
class on_gpu : public testing::Test {
 protected:
  void SetUp() override {
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0) GTEST_SKIP() << "there is no GPU";
  }
};
#endif

}  // namespace tests
