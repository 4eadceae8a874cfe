// The forms that host rows come in. A range of contiguous ranges, such as vector<vector<T>> or
// vector<string>, is taken as it is; rows_of and flat_rows describe the others without copying.
#pragma once

#include <concepts>
#include <cstddef>
#include <iterator>
#include <span>
#include <type_traits>
#include <utility>

#include "layouts/host/invoke.hpp"
#include "layouts/host/readable.hpp"

namespace layouts {

template <class Rows>
concept host_rows = requires(Rows& rows) {
  std::size(rows);
  std::data(*std::begin(rows));
  std::size(*std::begin(rows));
};

namespace detail {

/// A map's operator[] takes keys, and inserts those that it lacks.
template <class Rows>
concept keyed = requires {
  typename Rows::key_type;
  typename Rows::mapped_type;
};

}  // namespace detail

/// Rows made on demand: `row(i)` gives a span, or a reference to a container.
template <class RowAt>
struct indexed_rows {
  std::size_t count;
  RowAt row;

  std::size_t size() const { return count; }
  decltype(auto) operator[](std::size_t i) const { return row(i); }
};

template <class RowAt>
indexed_rows(std::size_t, RowAt) -> indexed_rows<RowAt>;

template <class T, std::integral Length>
struct pointer_source {
  T* const* pointers;
  const Length* lengths;
  std::size_t count;

  std::size_t size() const { return count; }
  std::span<T> operator[](std::size_t i) const {
    return {pointers[i], static_cast<std::size_t>(lengths[i])};
  }
  void require_readable() const {
    if (count == 0) return;
    detail::require_readable(pointers, "the pointers");
    detail::require_readable(lengths, "the lengths");
  }
};

/// A T** and its rows' lengths.
template <class T, std::integral Length>
pointer_source<T, Length> rows_of(T* const* pointers, const Length* lengths, std::size_t count) {
  return {pointers, lengths, count};
}

/// One row for each struct. `projection` gives a span, or names a member that is a container.
template <class Structs, class Projection>
auto rows_of(Structs& structs, Projection projection) {
  constexpr bool numbered = !detail::keyed<Structs> && requires { structs[std::size(structs)]; };
  static_assert(numbered,
                "rows_of needs structs that are numbered from 0, as in a vector; those of a map or "
                "a list are not");
  if constexpr (numbered) {
    using item = decltype(structs[0]);
    static_assert(
        std::is_reference_v<item> ||
            !std::is_reference_v<decltype(detail::invoke(projection, std::declval<item>()))>,
        "these structs are given by value, so their rows would be copies");
    return indexed_rows{std::size(structs),
                        [&structs, projection](std::size_t i) -> decltype(auto) {
                          return detail::invoke(projection, structs[i]);
                        }};
  } else {
    return pointer_source<char, int>{};
  }
}

/// Rows that already lie back to back. In pinned memory they cross the bus with no packing.
template <class T, std::integral Offset>
struct flat_source {
  T* values;
  const Offset* offsets;  // count + 1 of them
  std::size_t count;

  std::size_t size() const { return count; }
  std::span<T> operator[](std::size_t i) const {
    // Offsets that fall wrap to a length past the limit, which is refused.
    return {values + offsets[i],
            static_cast<std::size_t>(offsets[i + 1]) - static_cast<std::size_t>(offsets[i])};
  }
  T* first_value() const { return count == 0 ? values : values + offsets[0]; }
  void require_readable() const {
    if (count > 0) detail::require_readable(offsets, "the offsets");
  }
};

/// `offsets` has one entry more than there are rows.
template <class T, std::integral Offset>
flat_source<T, Offset> flat_rows(T* values, const Offset* offsets, std::size_t rows) {
  return {values, offsets, rows};
}

}  // namespace layouts
