// What must hold of a sort, in either memory.
#pragma once

#include <bit>
#include <cmath>
#include <limits>

#include "layouts/sort.cuh"
#include "tests/library/properties.cuh"

namespace tests {

/// Rows around each length at which a sort on the device changes its way, for runs of `run`.
inline std::vector<named_lengths> sort_shapes(std::size_t element_bytes, std::uint32_t run) {
  std::mt19937 random(11);
  const layouts::detail::tiling tile(element_bytes);
  const std::uint32_t elements = (under_sanitizer ? 1 : 6) * tile.size;
  const auto shuffled = [&](lengths rows) {
    std::ranges::shuffle(rows, random);
    return rows;
  };
  std::vector<named_lengths> all{
      {"no rows", {}},
      {"only empty rows", lengths(70, 0)},
      {"nothing to sort", {0, 1, 0, 1}},
      {"tiny", draw({0, 1, 2, 3, 4, 5, 7, 8}, elements / 4, random)},
      {"one run", draw({0, run / 4, run / 4 + 1, run / 2, run - 1, run}, elements / 4, random)},
      {"runs",
       draw(around({1, 8, 16, run, 2 * run, 3 * run, 4 * run, 16 * run}), elements, random)}};
  if (under_sanitizer) {
    all.push_back({"a row too long for its tile", {tile.size * 3 / 4, tile.size}});
    return all;
  }
  all.insert(all.end(),
             {{"tiles", shuffled(around({1, tile.slack, tile.size / 2, tile.size}))},
              {"merge passes", {3, 1024 * run + 1, 0, 512 * run + 1}},
              {"blocks", shuffled(around({64 * run, 128 * run, 192 * run, 256 * run, 512 * run}))},
              {"uneven merges",
               {2, 2560 * run + 7, 768 * run, 1024 * run, 600 * run, 200 * run, 600 * run}},
              {"equal 32", lengths(elements / 32, 32)},
              {"equal 1024", lengths(elements / 1024 + 1, 1024)},
              {"mostly empty", mostly_empty(elements / 4, random)}});
  for (int i = 0; i < 3; ++i)
    all.push_back({"random " + std::to_string(i), random_lengths(elements, random)});
  return all;
}

/// Rows of make(bits). In turn, a row's bits are random, few, rising, falling and all equal.
template <class Make>
auto keyed_rows(const lengths& sizes, const Make& make) {
  nested<decltype(make(0))> rows(sizes.size());
  std::uint64_t drawn = 0;
  for (std::size_t row = 0; row < sizes.size(); ++row) {
    for (std::uint64_t i = 0; i < sizes[row]; ++i) {
      const std::uint64_t bits = layouts::detail::mix(++drawn);
      const std::uint64_t kinds[] = {bits, bits, bits % 5 - 2, bits, i, ~i, ~std::uint64_t{0}};
      rows[row].push_back(make(kinds[row % std::size(kinds)]));
    }
  }
  return rows;
}

template <class T>
T from_bits(std::uint64_t bits) {
  return static_cast<T>(bits);
}

/// Of any size. Its place in the row shows whether the sort was stable and moved it whole.
template <std::size_t Words>
struct tagged {
  std::int32_t key;
  std::array<std::uint32_t, Words> tags;

  explicit tagged(std::uint64_t bits) : key(static_cast<std::int32_t>(bits % 1000) - 500) {
    static std::uint32_t made = 0;
    std::iota(tags.begin(), tags.end(), ++made);
  }
  bool operator==(const tagged&) const = default;
};

inline constexpr auto has_lower_key = [](const auto& a, const auto& b) { return a.key < b.key; };

/// sort(view) must do what std::stable_sort does with `before`.
template <class View, class Space, class Make, class Sort, class Before>
void check_sort(std::uint32_t run, const Make& make, const Sort& sort, const Before& before) {
  using array = layouts::array<View, Space>;
  int checked = 0;
  for (const auto& [name, sizes] : sort_shapes(sizeof(layouts::value_of<View>), run)) {
    auto rows = keyed_rows(sizes, make);
    if constexpr (requires { View::capacity; }) {
      if (layouts::shape_of(rows).extent().longest > View::capacity) continue;
    }
    // Gaps between a pointer layout's rows take another path than neighbours do.
    const array data(rows, {.record_alignment = ++checked % 2 == 0 ? 0U : 64U});
    sort(data.view());
    auto found = rows;
    data.download(found);
    for (auto& row : rows) std::stable_sort(row.begin(), row.end(), before);
    ASSERT_TRUE(found == rows) << name;
  }
  EXPECT_GE(checked, 4);
}

template <class View, class Space, class Order = layouts::ascending>
void check_number_sort() {
  using T = layouts::value_of<View>;
  check_sort<View, Space>(
      sizeof(T) <= 4 ? 33 : 17, from_bits<T>,
      [](const auto& view) { layouts::sort_rows(view, Order{}); },
      [](T a, T b) { return std::is_same_v<Order, layouts::ascending> ? a < b : b < a; });
}

template <class View, class Space>
void check_record_sort(std::uint32_t run) {
  using T = layouts::value_of<View>;
  check_sort<View, Space>(
      run, [](std::uint64_t bits) { return T(bits); },
      [](const auto& view) { layouts::stable_sort_rows(view, layouts::by_key(&T::key)); },
      has_lower_key);
}

/// NaNs of both signs go last, no bit is changed, and a stable sort keeps 0 and -0 in their order.
template <class T, class Space, class Order, bool Stable>
void check_special_floats() {
  using limits = std::numeric_limits<T>;
  using bits_type = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  const std::vector<T> special{0,
                               limits::quiet_NaN(),
                               std::bit_cast<T>(~bits_type{0}),
                               limits::infinity(),
                               limits::max(),
                               limits::denorm_min(),
                               1};
  nested<T> rows = keyed_rows({4, 8, 30, 300, 5, 5, 5, 9000}, [&](std::uint64_t bits) {
    return (bits >> 20) % 2 == 0 ? special[bits % special.size()] : -special[bits % special.size()];
  });
  const layouts::flattened<T, Space> data(rows);
  if constexpr (Stable) {
    layouts::stable_sort_rows(data.view(), Order{});
  } else {
    layouts::sort_rows(data.view(), Order{});
  }
  nested<T> found;
  data.download(found);
  const auto before = [](T a, T b) {
    if (std::isnan(a) || std::isnan(b)) return !std::isnan(a);
    return std::is_same_v<Order, layouts::ascending> ? a < b : b < a;
  };
  const auto bits_of = [](T value) { return std::bit_cast<bits_type>(value); };
  for (std::size_t row = 0; row < rows.size(); ++row) {
    ASSERT_TRUE(std::ranges::is_sorted(found[row], before)) << row;
    std::ranges::stable_sort(rows[row], before);
    if (!Stable) {
      std::ranges::sort(rows[row], {}, bits_of);
      std::ranges::sort(found[row], {}, bits_of);
    }
    ASSERT_TRUE(std::ranges::equal(found[row], rows[row], {}, bits_of, bits_of)) << row;
  }
}

struct reading {
  float time;
  std::uint16_t sensor;
  bool operator==(const reading&) const = default;
};

inline reading reading_from(std::uint64_t bits) {
  return {static_cast<float>(bits % 97), static_cast<std::uint16_t>(bits >> 40)};
}

template <class View, class Space>
void check_split_sort() {
  check_sort<View, Space>(
      11, reading_from,
      [](const auto& view) {
        layouts::stable_sort_rows(view, layouts::by_key(&reading::time, layouts::descending{}));
      },
      [](const reading& a, const reading& b) { return a.time > b.time; });
}

/// The keys are in one layout, and what they carry is in another.
template <class Space>
void check_zip_sort() {
  for (const auto& [name, sizes] : sort_shapes(sizeof(reading), 11)) {
    nested<reading> rows = keyed_rows(sizes, reading_from);
    auto times = keyed_rows(sizes, [](std::uint64_t bits) { return reading_from(bits).time; });
    auto sensors = keyed_rows(sizes, [](std::uint64_t bits) { return reading_from(bits).sensor; });
    const layouts::flattened<float, Space> keys(times);
    const layouts::double_pointer<std::uint16_t, Space> values(sensors);
    layouts::stable_sort_rows(layouts::zip(keys.view(), values.view()));
    keys.download(times);
    values.download(sensors);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      std::ranges::stable_sort(rows[row], {}, &reading::time);
      ASSERT_TRUE(std::ranges::equal(rows[row], times[row], {}, &reading::time)) << name;
      ASSERT_TRUE(std::ranges::equal(rows[row], sensors[row], {}, &reading::sensor)) << name;
    }
  }
}

struct by_last_digit {
  LAYOUTS_HD bool operator()(std::uint32_t a, std::uint32_t b) const { return a % 10 < b % 10; }
};

template <class View, class Space>
void check_comparison_sort() {
  check_sort<View, Space>(
      17, from_bits<std::uint32_t>,
      [](const auto& view) { layouts::stable_sort_rows(view, by_last_digit{}); }, by_last_digit{});
}

}  // namespace tests
