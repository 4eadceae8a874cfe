// One member of a record, of a row or of a whole view, written the same under aos, soa and tiled.
#pragma once

#include "layouts/core/plan.cuh"
#include "layouts/core/split.cuh"
#include "layouts/core/zip.cuh"

namespace layouts {

namespace detail {

template <auto Pointer>
using field_type = part_of<member_type<Pointer>>;

template <auto Pointer, class T>
LAYOUTS_HD auto& field_at(T* record, std::size_t index) {
  return part_at(record->*Pointer, index);
}

/// Null for an array with no elements.
template <auto Pointer, class T, std::size_t Tile>
LAYOUTS_HD auto* field_address(const indirect_pointer<columns<T, Tile>>& record,
                               std::size_t index) {
  static_assert(!names_members<T> || is_among<Pointer>(named_members<T>{}),
                "this member is missing from the struct's layouts::fields_of");
  const uninitialized<T> sample;
  const std::size_t offset =
      locate_in(sample[0], &(sample[0].*Pointer)).offset + index * sizeof(field_type<Pointer>);
  return record.place.template find<field_type<Pointer>>(offset, record.index);
}

template <auto Pointer, class T, std::size_t Tile>
LAYOUTS_HD auto& field_at(const indirect_pointer<columns<T, Tile>>& record, std::size_t index) {
  return *field_address<Pointer>(record, index);
}

/// The Place of one member of the records of a row, or of a pointer.
template <auto Pointer, class Records>
struct one_field {
  Records records;
  std::size_t index;

  LAYOUTS_HD auto& at(std::size_t k) const { return field_at<Pointer>(&records[k], index); }
};

template <auto Pointer>
struct pick_field {
  std::size_t index;

  template <class Records>
  LAYOUTS_HD one_field<Pointer, Records> operator()(const Records& records) const {
    return {records, index};
  }
};

template <auto Pointer, class View>
LAYOUTS_HD auto view_of_field(const View& records, std::size_t index) {
  using T = value_of<View>;
  if constexpr (requires {
                  requires std::is_same_v<decltype(records.values.place), columns<T, 0>>;
                  records.with_values(records.values);
                }) {
    return records.with_values(field_address<Pointer>(records.values, index));
  } else {
    const pick_field<Pointer> pick{index};
    const std::size_t no_shift = 0;
    return derived_view<pick_field<Pointer>, View>{{pick, {records}, &no_shift}, pick, {records}};
  }
}

template <auto Pointer, class T, std::size_t Indices>
LAYOUTS_HD consteval bool check_field() {
  static_assert(
      leads_into<Pointer, T>,
      "field<&S::x> takes an S, a row of them or a view of them; for an array, its view()");
  if constexpr (leads_into<Pointer, T>) {
    constexpr bool right = Indices == (std::is_array_v<member_type<Pointer>> ? 1 : 0);
    static_assert(right, "only a member that is an array takes an index: field<&S::v>(record, i)");
    return right;
  }
  return false;
}

}  // namespace detail

/// For a record, a reference to the member. For a row or a view, a row or a view of that member;
/// under soa its `values` is a plain pointer. A member that is an array takes an index as well.
template <auto Pointer, class Records, class... Index>
LAYOUTS_HD decltype(auto) field(Records&& records, Index... index) {
  using Plain = std::remove_cvref_t<Records>;
  const std::size_t part = (static_cast<std::size_t>(index) + ... + 0);
  if constexpr (has_rows<Plain> && !detail::leads_into<Pointer, Plain>) {
    if constexpr (!detail::check_field<Pointer, value_of<Plain>, sizeof...(Index)>()) {
    } else if constexpr (requires { records.plan; }) {
      return records.with_view(detail::view_of_field<Pointer>(records.bare(), part));
    } else {
      return detail::view_of_field<Pointer>(records, part);
    }
  } else if constexpr (requires { records[records.size()].*Pointer; }) {
    if constexpr (detail::check_field<Pointer, element_of<Plain>, sizeof...(Index)>()) {
      return indirect_row<detail::one_field<Pointer, Plain>, interleaved<Plain>>{
          {{records, part}, 0}, static_cast<std::uint32_t>(records.size()), 1};
    }
  } else if constexpr (detail::check_field<Pointer, Plain, sizeof...(Index)>()) {
    if constexpr (detail::referred<Records>::by_proxy) {
      return detail::field_at<Pointer>(&static_cast<Records&&>(records), part);
    } else {
      return detail::part_at(records.*Pointer, part);
    }
  }
}

}  // namespace layouts
