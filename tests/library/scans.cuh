// What must hold for groups, scans, updates and filters, on any view and in either memory.
#pragma once

#include "tests/library/properties.cuh"

namespace tests {

/// An element of any size and alignment.
template <class Part, unsigned Count>
struct parts {
  static_assert(Count % 3 == 0, "the last part must have the third byte");
  Part at[Count];

  LAYOUTS_HD explicit parts(std::uint32_t bits = 0) {
    for (unsigned i = 0; i < Count; ++i) at[i] = static_cast<Part>(bits >> (8 * i % 24));
  }
  LAYOUTS_HD explicit operator std::uint32_t() const {
    return at[0] | std::uint32_t{at[1]} << 8 | std::uint32_t{at[Count - 1]} << 16;
  }
  bool operator==(const parts&) const = default;
};

/// The lowest 8 or 24 bits of an element as x -> factor * x + shift, composed. The factor is odd,
/// so nothing is ever forgotten, and any change of order shows.
struct chain {
  template <class T>
  LAYOUTS_HD T operator()(const T& first, const T& then) const {
    constexpr std::uint32_t half = sizeof(T) < 3 ? 4 : 12;
    constexpr std::uint32_t mask = (1U << half) - 1;
    const std::uint32_t a = bits_of(first);
    const std::uint32_t b = bits_of(then);
    return T(((a | 1) * (b | 1) & mask) | (((a >> half) * (b | 1) + (b >> half)) & mask) << half);
  }

  template <class T>
  LAYOUTS_HD static std::uint32_t bits_of(const T& value) {
    return static_cast<std::uint32_t>(value);
  }
};

struct mix_in {
  template <class T>
  LAYOUTS_HD T operator()(const T& x, affine total) const {
    return T((static_cast<std::uint32_t>(x) + total.factor * 5 + total.shift) % 1000003);
  }
};

/// Keeps all of some rows, none of others, and about half of the rest.
struct by_place {
  template <class T>
  LAYOUTS_HD bool operator()(const T& x, std::size_t row, std::uint32_t i) const {
    if (row % 5 == 1 || row % 5 == 2) return row % 5 == 1;
    return ((static_cast<std::uint32_t>(x) >> 2 ^ i) & 1) != 0;
  }
};

struct by_value {
  template <class T>
  LAYOUTS_HD bool operator()(const T& x) const {
    return (static_cast<std::uint32_t>(x) & 4) != 0;
  }
};

template <class T>
nested<T> scanned(nested<T> rows) {
  for (auto& row : rows) std::partial_sum(row.begin(), row.end(), row.begin(), chain{});
  return rows;
}

template <class T>
nested<T> scanned_from(nested<T> rows, const T& init) {
  for (auto& row : rows) std::exclusive_scan(row.begin(), row.end(), row.begin(), init, chain{});
  return rows;
}

template <class T>
nested<T> updated(nested<T> rows) {
  for (auto& row : rows) {
    const affine total = std::accumulate(row.begin(), row.end(), start, advance{});
    for (T& x : row) x = mix_in{}(x, total);
  }
  return rows;
}

template <class T, class Keep>
nested<T> filtered(const nested<T>& rows, const Keep& keep) {
  nested<T> kept(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::uint32_t i = 0;
    for (const T& x : rows[row]) {
      if constexpr (std::is_same_v<Keep, by_value>) {
        if (keep(x)) kept[row].push_back(x);
      } else {
        if (keep(x, row, i++)) kept[row].push_back(x);
      }
    }
  }
  return kept;
}

/// Into poisoned memory, of which the part after the last value must stay so.
template <class Index, class T, class View, class Keep>
void check_filter(const View& view, const nested<T>& rows, const Keep& keep,
                  const layouts::launch& how) {
  using Space = layouts::detail::space_of<View>;
  std::vector<std::byte> expected;
  std::vector<Index> offsets{0};
  for (const auto& row : filtered(rows, keep)) {
    const auto bytes = std::as_bytes(std::span(row));
    expected.insert(expected.end(), bytes.begin(), bytes.end());
    offsets.push_back(offsets.back() + static_cast<Index>(row.size()));
  }
  expected.insert(expected.end(), 40 * sizeof(T), std::byte{0xa5});
  output<std::byte, Space> values(expected.size());
  output<Index, Space> found(offsets.size());
  layouts::filter_into(view, keep, reinterpret_cast<T*>(values.data()), found.data(), how);
  ASSERT_TRUE(found.fetch() == offsets) << "filter";
  ASSERT_TRUE(values.fetch() == expected) << "filter";
}

/// The library's boundaries, and those of strips and of the rows that one block updates.
inline std::vector<named_lengths> shapes_for_scans(std::size_t element_bytes) {
  const layouts::detail::tiling tile(element_bytes);
  std::mt19937 random(11);
  const std::size_t enough = std::size_t{under_sanitizer ? 1U : 8U} * tile.size;
  std::vector<named_lengths> all{
      {"strips", draw(around({1, 5, 10, 20, 40, 160, 320, 640}), enough, random)},
      {"split rows", {3, tile.size, 0, 0, 2 * tile.size + 5, tile.slack + 1, 1}}};
  if (under_sanitizer) return all;
  all.push_back({"long rows", around({8 * tile.size})});
  all.push_back({"single elements", lengths(enough, 1)});
  all.push_back({"equal strips", lengths(enough / 20, 20)});
  std::ranges::copy(shapes_for(element_bytes), std::back_inserter(all));
  return all;
}

/// Calls check(lengths, launch) for each shape, with tiles if there can be any and with one other
/// schedule, which `turn` rotates.
template <class T, class Space, class Check>
void for_each_shape(std::size_t turn, bool has_tiles, const Check& check) {
  for (const auto& [name, sizes] : shapes_for_scans(sizeof(T))) {
    std::vector<schedule> kinds{schedule::automatic};
    if (!std::is_same_v<Space, layouts::host>) {
      if (has_tiles) kinds[0] = schedule::balanced;
      // Under a sanitizer, a few threads would take minutes over a long row.
      if (!under_sanitizer || name == "strips") kinds.push_back(static_cast<schedule>(++turn % 5));
    }
    for (const schedule kind : kinds) {
      SCOPED_TRACE(name + ", " + layouts::schedule_names[static_cast<int>(kind)]);
      check(sizes, layouts::launch{kind});
      if (testing::Test::HasFatalFailure()) return;
    }
  }
}

template <class Array, class T>
bool can_hold(const nested<T>& rows) {
  try {
    return Array::footprint(layouts::shape_of(rows)).bytes <= 20 << 20;
  } catch (const layouts::shape_error&) {
    return false;
  }
}

/// A filter, a scan and an update, each on what the last has left.
template <class View, class T, class Fetch>
void check_in_place(const View& view, const nested<T>& rows, const layouts::launch& how,
                    const Fetch& fetch) {
  check_filter<std::uint32_t>(view, rows, by_place{}, how);
  const nested<T> sums = scanned(rows);
  layouts::scan(view, chain{}, how);
  ASSERT_TRUE(fetch() == sums) << "scan";
  layouts::reduce_then_update(view, start, compose{}, to_affine{}, mix_in{}, how);
  ASSERT_TRUE(fetch() == updated(sums)) << "update";
}

template <class View, class Space>
void check_scans() {
  using T = layouts::value_of<View>;
  using array = layouts::array<View, Space>;
  int checked = 0;
  const std::size_t turn = std::string_view(View::name).size();
  for_each_shape<T, Space>(turn, true, [&](const lengths& sizes, const layouts::launch& how) {
    const nested<T> rows = filled<T>(sizes, 1);
    if (!can_hold<array>(rows)) return;
    // Every other array of pointers has gaps between its rows.
    const array data(rows, {.record_alignment = ++checked % 4 < 2 ? 0U : 64U});
    check_in_place(data.view(), rows, how, [&] { return rows_in(data, rows); });
  });
  EXPECT_GE(checked, under_sanitizer ? 1 : 10);
}

/// Uses each call of a group, and leaves in out[row] what only all of them together get right.
struct use_group {
  affine* out;
  affine first = start;

  LAYOUTS_NO_SPACE_CHECK
  template <class Row, class Group>
  LAYOUTS_HD void operator()(const Row& row, std::size_t number, const Group& threads) const {
    const affine total = threads.reduce_row(row, first, compose{}, to_affine{});
    std::uint32_t sum = 0;
    threads.sync();
    for (const std::uint32_t i : threads.indices(row.size())) sum += row[i] += i;
    sum = threads.reduce(sum);

    const affine own = to_affine{}(threads.rank());
    affine before = first;
    for (unsigned rank = 0; rank < threads.rank(); ++rank)
      before = compose{}(before, to_affine{}(rank));
    const affine exclusive = threads.exclusive_scan(own, first, compose{});
    const affine inclusive = compose{}(first, threads.scan(own, compose{}));
    const unsigned from = number % threads.size();
    const bool right = exclusive.shift == before.shift &&
                       inclusive.shift == compose{}(before, own).shift &&
                       threads.broadcast(threads.rank() + 7, from) == from + 7;
    const bool all_right = threads.reduce(right ? 1U : 0U) == threads.size();
    if (threads.rank() == from) out[number] = {all_right ? total.shift : 0, sum};
  }
};

template <class View, class Space>
void check_groups() {
  std::mt19937 random(3);
  lengths sizes = around({1, 8, 32, 256, 2048});
  std::ranges::copy(draw({0, 1, 3, 9}, under_sanitizer ? 40 : 900, random),
                    std::back_inserter(sizes));
  nested<std::uint32_t> rows = filled<std::uint32_t>(sizes, 4);
  const layouts::array<View, Space> data(rows);
  const auto check = [&](layouts::groups each, schedule kind) {
    output<affine, Space> found(rows.size());
    layouts::for_each_row(data.view(), each, use_group{found.data()}, {kind});
    std::vector<affine> expected;
    for (auto& row : rows) {
      expected.push_back({std::accumulate(row.begin(), row.end(), start, advance{}).shift, 0});
      for (std::uint32_t i = 0; i < row.size(); ++i) expected.back().shift += row[i] += i;
    }
    EXPECT_TRUE(found.fetch() == expected) << each.threads << ", " << static_cast<int>(kind);
  };
  for (const unsigned threads : {0, 1, 2, 4, 8, 16, 32, 256}) check({threads}, schedule::automatic);
  for (const schedule kind : {schedule::subwarp, schedule::block}) check({}, kind);
  EXPECT_TRUE(rows_in(data, {}) == rows);

  for (const lengths& empty : {lengths{}, lengths(3, 0)}) {
    const layouts::array<View, Space> nothing(filled<std::uint32_t>(empty, 1));
    output<affine, Space> found(empty.size());
    layouts::for_each_row(nothing.view(), layouts::groups{}, use_group{found.data()});
    EXPECT_TRUE(found.fetch() == std::vector(empty.size(), affine{start.shift, 0}));
  }

  const use_group unused{nullptr};
  for (const unsigned threads : {3, 64, 512})
    EXPECT_THROW(layouts::for_each_row(data.view(), {threads}, unused), layouts::error);
  EXPECT_THROW(layouts::for_each_row(data.view(), {8}, unused, {schedule::warp}), layouts::error);
  EXPECT_THROW(layouts::for_each_row(data.view(), {}, unused, {schedule::balanced}),
               layouts::error);
}

/// From one layout into another, which is poisoned first; and a filter's new array.
template <class Space>
void check_two_arrays() {
  using T = std::uint32_t;
  for_each_shape<T, Space>(0, true, [](const lengths& sizes, const layouts::launch& how) {
    const nested<T> rows = filled<T>(sizes, 1);
    if (!can_hold<layouts::sorted_sliced<T, Space>>(rows)) return;
    const layouts::flattened<T, Space> from(rows);
    nested<T> poison = rows;
    for (auto& row : poison) std::ranges::fill(row, 0xa5a5a5a5);
    const layouts::sorted_sliced<T, Space> to(poison);
    layouts::exclusive_scan(from.view(), to.view(), 77, chain{}, how);
    ASSERT_TRUE(rows_in(to, {}) == scanned_from(rows, 77U));
    layouts::reduce_then_update(from.view(), to.view(), start, compose{}, to_affine{}, mix_in{},
                                how);
    ASSERT_TRUE(rows_in(to, {}) == updated(rows));
    ASSERT_TRUE(rows_in(from, {}) == rows);

    const auto kept = layouts::filter(from.view(), by_place{});
    ASSERT_TRUE(rows_in(kept, {}) == filtered(rows, by_place{}));
    layouts::scan(kept.view(), chain{});
    ASSERT_TRUE(rows_in(kept, {}) == scanned(filtered(rows, by_place{})));
  });
  const layouts::flattened<T, Space> from(nested<T>{{1, 2}, {3}});
  const layouts::sorted_sliced<T, Space> other(nested<T>{{1}, {2, 3}});
  EXPECT_THROW(layouts::exclusive_scan(from.view(), other.view(), 0, chain{}),
               layouts::shape_error);
}

/// A record whose members can lie apart.
struct halves {
  std::uint16_t low, high;
  std::uint32_t rest;
  bool operator==(const halves&) const = default;
};

struct chain_members {
  LAYOUTS_HD halves operator()(const halves& a, const halves& b) const {
    return {chain{}(a.low, b.low), b.high, chain{}(a.rest, b.rest)};
  }
  LAYOUTS_HD auto operator()(const layouts::zipped<std::uint32_t, std::uint32_t>& a,
                             const layouts::zipped<std::uint32_t, std::uint32_t>& b) const {
    return layouts::zipped<std::uint32_t, std::uint32_t>{chain{}(a.first, b.first),
                                                         a.second + b.second};
  }
  LAYOUTS_HD bool operator()(const halves& x) const { return by_value{}(x.rest); }
};

/// Whole split records, one member of them, and two arrays side by side.
template <class Space>
void check_proxies() {
  using word = std::uint32_t;
  for_each_shape<halves, Space>(2, true, [](const lengths& sizes, const layouts::launch& how) {
    const nested<word> words = filled<word>(sizes, 1);
    nested<halves> records;
    for (const auto& row : words) {
      records.emplace_back();
      for (const word x : row)
        records.back().push_back(
            {static_cast<std::uint16_t>(x), static_cast<std::uint16_t>(x >> 8), x});
    }
    const layouts::flattened<layouts::soa<halves>, Space> split(records);
    nested<halves> kept = records;
    for (auto& row : kept) std::erase_if(row, std::not_fn(chain_members{}));
    ASSERT_TRUE(rows_in(layouts::filter(split.view(), chain_members{}), {}) == kept);

    layouts::scan(split.view(), chain_members{}, how);
    for (auto& row : records)
      std::partial_sum(row.begin(), row.end(), row.begin(), chain_members{});
    layouts::reduce_then_update(layouts::field<&halves::rest>(split.view()), start, compose{},
                                to_affine{}, mix_in{}, how);
    const nested<word> rests = updated(scanned(words));
    for (std::size_t row = 0; row < records.size(); ++row) {
      for (std::size_t i = 0; i < records[row].size(); ++i) records[row][i].rest = rests[row][i];
    }
    ASSERT_TRUE(rows_in(split, {}) == records);

    if (!can_hold<layouts::sorted_sliced<word, Space>>(words)) return;
    const layouts::flattened<word, Space> first(words);
    const layouts::sorted_sliced<word, Space> second(words);
    layouts::scan(layouts::zip(first.view(), second.view()), chain_members{}, how);
    nested<word> sums = words;
    for (auto& row : sums) std::partial_sum(row.begin(), row.end(), row.begin());
    ASSERT_TRUE(rows_in(first, {}) == scanned(words));
    ASSERT_TRUE(rows_in(second, {}) == sums);
  });
}

template <class Space>
void check_a_wider_scan() {
  const layouts::flattened<std::uint8_t, Space> bytes(nested<std::uint8_t>{{200, 100, 1}, {}, {9}});
  const layouts::flattened<int, Space> sums(layouts::structure_of(bytes));
  layouts::scan(bytes.view(), sums.view());
  EXPECT_EQ(rows_in(sums, {}), (nested<int>{{200, 300, 301}, {}, {9}}));
}

template <class T, class Space>
void check_softmax(double tolerance) {
  for_each_shape<T, Space>(1, true, [&](const lengths& sizes, const layouts::launch& how) {
    nested<T> rows = filled<T>(sizes, 1);
    // So far from 0 that exp(x) overflows or vanishes.
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (T& x : rows[row]) x = std::fmod(x, T(1021)) / 50 + (row % 2 == 0 ? T(900) : T(-900));
    }
    const layouts::flattened<T, Space> data(rows);
    layouts::softmax(data.view(), how);
    const nested<T> found = rows_in(data, {});
    for (std::size_t row = 0; row < rows.size(); ++row) {
      double sum = 0;
      for (const T x : rows[row]) sum += std::exp(double{x} - rows[row][0]);
      for (std::size_t i = 0; i < rows[row].size(); ++i) {
        const double ratio = found[row][i] * sum / std::exp(double{rows[row][i]} - rows[row][0]);
        if (!(std::abs(ratio - 1) <= tolerance)) FAIL() << ratio << " in row " << row;
      }
    }
  });

  constexpr T huge = std::numeric_limits<T>::max();
  constexpr T inf = std::numeric_limits<T>::infinity();
  const nested<T> rows{{-inf, -inf, 3, -inf, 3},
                       {-huge, huge},
                       {-huge, -inf, -huge},
                       {-inf, -inf},
                       {1, inf, 2},
                       {1, std::numeric_limits<T>::quiet_NaN(), 2},
                       {5}};
  for (const schedule kind : schedules_in<Space>()) {
    const layouts::flattened<T, Space> data(rows);
    layouts::softmax(data.view(), {kind});
    nested<T> found = rows_in(data, {});
    for (auto& row : found) std::ranges::replace_if(row, [](T x) { return std::isnan(x); }, -1);
    EXPECT_EQ(found, (nested<T>{{0, 0, 0.5, 0, 0.5},
                                {0, 1},
                                {0.5, 0, 0.5},
                                {-1, -1},
                                {-1, -1, -1},
                                {-1, -1, -1},
                                {1}}));
  }
}

// New rows that have each letter twice.

struct doubled_length {
  template <class Row, class... Group>
  LAYOUTS_HD int operator()(const Row& row, std::size_t /*number*/, const Group&... /*all*/) const {
    return row.size() > 0 && row[0] == '-' ? -1 : static_cast<int>(2 * row.size());
  }
};

struct write_doubled {
  template <class Row, class New>
  LAYOUTS_HD void operator()(const Row& row, std::size_t /*number*/, const New& made) const {
    for (std::uint32_t i = 0; i < made.size(); ++i) made[i] = row[i / 2];
  }
  LAYOUTS_NO_SPACE_CHECK
  template <class Row, class New, class Group>
  LAYOUTS_HD void operator()(const Row& row, std::size_t /*number*/, const New& made,
                             const Group& threads) const {
    for (const std::uint32_t i : threads.indices(made.size())) made[i] = row[i / 2];
  }
};

template <class Space>
void check_new_rows() {
  using strings = std::vector<std::string>;
  using text = layouts::flattened<char, Space>;
  const auto strings_in = [](const auto& data) {
    strings back;
    data.download(back);
    return back;
  };
  const text words(strings{"abc", "", std::string(700, 'x'), "d"});
  const strings expected{"aabbcc", "", std::string(1400, 'x'), "dd"};
  EXPECT_EQ(strings_in(layouts::make_rows<text>(words.view(), doubled_length{}, write_doubled{})),
            expected);
  EXPECT_EQ(strings_in(layouts::make_rows<layouts::sliced<char, Space>>(
                words.view(), layouts::groups{8}, doubled_length{}, write_doubled{})),
            expected);
  for (const strings& empty : {strings{}, strings(3)}) {
    EXPECT_EQ(
        strings_in(layouts::make_rows<text>(text(empty).view(), doubled_length{}, write_doubled{})),
        empty);
  }
  EXPECT_THROW(
      layouts::make_rows<text>(text(strings{"a", "-"}).view(), doubled_length{}, write_doubled{}),
      layouts::shape_error);
}

}  // namespace tests
