// What must hold for rows of structs under aos, soa and tiled, and for arrays side by side.
#pragma once

#include "tests/library/properties.cuh"

namespace tests {

using layouts::field;
using layouts::fields;

/// Has constructors, padding, odd sizes, and a member that is not named below.
struct awkward {
  std::uint8_t low;
  std::uint16_t halves[3];
  std::uint64_t wide;
  std::uint8_t unnamed[3]{1, 2, 0};

  LAYOUTS_HD explicit awkward(std::uint32_t bits) : low(bits), wide(bits * 0x100000001) {
    halves[0] = bits;
    halves[1] = bits >> 16;
    halves[2] = bits >> 3;
    unnamed[2] = bits >> 8;
  }
  /// Any member that has gone astray changes it.
  LAYOUTS_HD explicit operator std::uint32_t() const {
    const std::uint32_t bits = halves[0] | std::uint32_t{halves[1]} << 16;
    const awkward right(bits);
    const bool whole = low == right.low && halves[2] == right.halves[2] && wide == right.wide &&
                       unnamed[0] == 1 && unnamed[2] == right.unnamed[2];
    return whole ? bits : ~bits;
  }
  bool operator==(const awkward&) const = default;
};

struct three_bytes {
  std::uint8_t r, g, b;
  bool operator==(const three_bytes&) const = default;
};

/// A plain aggregate, whose members nobody names.
struct hit {
  std::uint8_t layer = 0;
  std::uint32_t id = 0;
  three_bytes colour{};
  std::uint16_t adc[2]{};
  std::uint64_t time = 0;
  bool operator==(const hit&) const = default;
};

/// Promises 4 bytes of alignment, and moves in wider words.
template <std::size_t Count>
struct several {
  std::uint32_t words[Count];

  LAYOUTS_HD explicit several(std::uint32_t bits) {
    for (std::uint32_t i = 0; i < Count; ++i) words[i] = bits + i;
  }
  LAYOUTS_HD explicit operator std::uint32_t() const {
    std::uint32_t astray = 0;
    for (std::uint32_t i = 0; i < Count; ++i) astray |= words[i] - i - words[0];
    return words[0] + astray;
  }
  bool operator==(const several&) const = default;
};

}  // namespace tests

template <>
inline constexpr auto layouts::fields_of<tests::awkward> =
    layouts::fields<&tests::awkward::wide, &tests::awkward::low, &tests::awkward::halves>;

namespace tests {

inline nested<hit> hits_of(const nested<std::uint32_t>& ids) {
  nested<hit> rows(ids.size());
  for (std::size_t row = 0; row < ids.size(); ++row) {
    for (const std::uint32_t id : ids[row]) {
      const auto byte = [&](int shift) { return static_cast<std::uint8_t>(id >> shift); };
      rows[row].push_back(
          {byte(1), id, {byte(2), byte(3), byte(4)}, {byte(5), byte(6)}, id * 3ULL});
    }
  }
  return rows;
}

/// Every part of the place shows in the result, so a stray row or index would.
struct placed_term {
  LAYOUTS_HD affine operator()(std::uint32_t x, std::size_t row, std::uint32_t i) const {
    return to_affine{}(x + static_cast<std::uint32_t>(row) * 5 + i);
  }
  LAYOUTS_HD affine operator()(const hit& x, std::size_t row, std::uint32_t i) const {
    return (*this)(x.id, row, i);
  }
  template <class A, class B>
  LAYOUTS_HD affine operator()(const layouts::zipped<A, B>& x, std::size_t row,
                               std::uint32_t i) const {
    return (*this)(x.first, row, i);
  }
};

struct id_of {
  LAYOUTS_HD std::uint32_t operator()(const hit& x) const { return x.id; }
  template <class B>
  LAYOUTS_HD std::uint32_t operator()(const layouts::zipped<std::uint32_t, B>& both) const {
    const auto& [id, other] = both;
    return id + static_cast<std::uint32_t>(other != static_cast<B>(id));
  }
};

/// `view` holds `ids`, as `id` finds them.
template <class Space, class View, class Id>
void check_reductions(const View& view, const nested<std::uint32_t>& ids, Id id) {
  std::vector<affine> placed(ids.size(), start);
  std::vector<std::uint32_t> sums(ids.size());
  for (std::size_t row = 0; row < ids.size(); ++row) {
    for (std::uint32_t i = 0; i < ids[row].size(); ++i) {
      placed[row] = compose{}(placed[row], placed_term{}(ids[row][i], row, i));
      sums[row] += ids[row][i];
    }
  }
  for (const schedule kind : schedules_for<Space>(view.plan.shape)) {
    SCOPED_TRACE(layouts::schedule_names[static_cast<int>(kind)]);
    output<affine, Space> reduced(ids.size());
    layouts::reduce_rows(view, reduced.data(), start, compose{}, placed_term{}, {kind});
    ASSERT_TRUE(reduced.fetch() == placed);
    output<std::uint32_t, Space> summed(ids.size());
    layouts::reduce_rows(view, summed.data(), 0, layouts::plus{}, id, {kind});
    ASSERT_TRUE(summed.fetch() == sums);
  }
}

/// One text for all three: whole records, single members, and copies that stay copies.
struct edit_row {
  template <class Row>
  LAYOUTS_HD void operator()(const Row& row, std::size_t /*number*/) const {
    if (row.size() == 0) return;
    auto first = row[0];
    row[0] = row[row.size() - 1];
    first.layer += 1;
    row[row.size() - 1] = first;
    first = row[0];
    field<&hit::time>(row[0]) += row[row.size() - 1].layer;
    field<&hit::adc>(row, 1)[0] ^= 1;
  }
};

template <class View, class Space>
void check_fields() {
  small_staging staging;
  for (const auto& [name, sizes] : shapes_for(sizeof(std::uint64_t))) {
    SCOPED_TRACE(name);
    nested<std::uint32_t> ids = filled<std::uint32_t>(sizes, 1);
    nested<hit> rows = hits_of(ids);
    if (layouts::array<View, Space>::footprint(layouts::shape_of(rows)).bytes > 100 << 20) continue;
    layouts::array<View, Space> data(rows, {.staging = &staging});
    check_reductions<Space>(data.view(), ids, id_of{});
    check_reductions<Space>(field<&hit::id>(data.view()), ids, layouts::identity{});

    const std::vector<schedule> kinds = schedules_for<Space>(data.extent());
    for (const schedule kind : kinds) {
      layouts::transform_elements(field<&hit::id>(data.view()), change{}, {kind});
      layouts::for_each_element(field<&hit::adc>(data.view(), 1), change{}, {kind});
    }
    layouts::for_each_row(data.view(), edit_row{});
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (std::uint32_t i = 0; i < sizes[row]; ++i) {
        for (std::size_t round = 0; round < kinds.size(); ++round) {
          rows[row][i].id = change{}(rows[row][i].id);
          change{}(rows[row][i].adc[1], row, i);
        }
      }
      edit_row{}(layouts::contiguous_row<hit>{rows[row].data(), sizes[row]}, row);
    }
    nested<hit> back;
    data.download(back, {.staging = &staging});
    ASSERT_TRUE(back == rows);
  }
}

template <class View, class Space>
void check_member_transfers(recipe way) {
  small_staging staging;
  const layouts::transfer how{.staging = &staging};
  for (const auto& [name, sizes] : shapes_for(sizeof(hit))) {
    SCOPED_TRACE(name);
    const nested<std::uint32_t> ids = filled<std::uint32_t>(sizes, 1);
    const nested<hit> old = hits_of(filled<std::uint32_t>(sizes, 2));
    const nested<hit> fresh = hits_of(filled<std::uint32_t>(sizes, 3));
    const layouts::shape shape = layouts::shape_of(old);
    const layouts::footprint size = layouts::array<View, Space>::footprint(shape);
    if (size.bytes > 100 << 20 || (size.has_records && sizes.size() > 1000)) continue;
    // A member's upload may be the one that builds the tables.
    layouts::array<View, Space> data(shape, {.recipe = way, .staging = &staging});
    data.upload(ids, fields<&hit::id>, how);
    nested<std::uint32_t> ids_back;
    data.download(ids_back, fields<&hit::id>, how);
    ASSERT_TRUE(ids_back == ids);

    data.upload(old, how);
    data.upload(fresh, fields<&hit::adc, &hit::layer, &hit::colour>, how);
    nested<hit> all;
    data.download(all, how);
    flat_copy<hit> some(fresh);
    data.download(some.rows(), fields<&hit::time, &hit::layer>, how);
    for (std::size_t row = 0; row < sizes.size(); ++row) {
      for (std::uint32_t i = 0; i < sizes[row]; ++i) {
        hit mixed = fresh[row][i];
        mixed.time = old[row][i].time;
        ASSERT_TRUE(some.values[some.offsets[row] + i] == mixed);
        mixed.id = old[row][i].id;
        ASSERT_TRUE(all[row][i] == mixed);
      }
    }
  }
}

struct add_second_to_first {
  template <class B>
  LAYOUTS_HD auto operator()(layouts::zipped<std::uint32_t, B> both) const {
    both.first += both.second;
    return both;
  }
  template <class B>
  LAYOUTS_HD void operator()(layouts::zipped<std::uint32_t, B>& both, std::size_t /*row*/,
                             std::uint32_t i) const {
    both.second += i;
  }
};

template <class First, class Second, class Space>
void check_zip() {
  using B = typename Second::value_type;
  for (const auto& [name, sizes] : shapes_for(sizeof(std::uint32_t) + sizeof(B))) {
    SCOPED_TRACE(name);
    nested<std::uint32_t> ids = filled<std::uint32_t>(sizes, 1);
    nested<B> others = filled<B>(sizes, 1);
    const layouts::array<First, Space> first(ids);
    const layouts::array<Second, Space> second(others);
    const auto both = layouts::zip(first.view(), second.view());
    check_reductions<Space>(both, ids, id_of{});
    for (const schedule kind : schedules_for<Space>(first.extent())) {
      layouts::transform_elements(both, add_second_to_first{}, {kind});
      layouts::for_each_element(both, add_second_to_first{}, {kind});
      for (std::size_t row = 0; row < sizes.size(); ++row) {
        for (std::uint32_t i = 0; i < sizes[row]; ++i) {
          ids[row][i] += others[row][i];
          others[row][i] += i;
        }
      }
    }
    nested<std::uint32_t> ids_back;
    nested<B> others_back;
    first.download(ids_back);
    second.download(others_back);
    ASSERT_TRUE(ids_back == ids && others_back == others);
  }
  const layouts::array<First, Space> first(filled<std::uint32_t>({1, 2}, 1));
  const layouts::array<Second, Space> second(filled<B>({2, 1}, 1));
  EXPECT_THROW(layouts::zip(first.view(), second.view()), layouts::shape_error);
}

/// From aos to soa to tiled and back, where the data is.
template <class Space>
void check_field_conversions() {
  for (const auto& [name, sizes] : shapes_for(sizeof(hit))) {
    const nested<hit> rows = hits_of(filled<std::uint32_t>(sizes, 1));
    const layouts::flattened<hit, Space> plain(rows);
    const layouts::flattened<layouts::soa<hit>, Space> apart(plain);
    const layouts::sorted_sliced<layouts::tiled<hit>, Space> sorted(apart);
    nested<hit> back;
    // A kernel leaves a struct's padding unwritten, and initcheck would report its download.
    layouts::flattened<hit, Space> again(layouts::shape_of(rows));
    again.upload(hits_of(filled<std::uint32_t>(sizes, 2)));
    layouts::copy(sorted.view(), again.view());
    again.download(back);
    ASSERT_TRUE(back == rows) << name;
  }
}

}  // namespace tests
