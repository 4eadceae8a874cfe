// The kinds of row that kernels read fast. Any type with size() and operator[] is a row.
#pragma once

#include "layouts/core/proxy.cuh"

namespace layouts {

/// Const if the row is read-only.
template <class Row>
using element_of = typename detail::referred<decltype(some<Row>()[std::size_t{}])>::type;

/// Whether row[i] is a proxy, and not a reference.
template <class Row>
concept has_proxies = detail::referred<decltype(some<Row>()[std::size_t{}])>::by_proxy;

/// A row whose elements are neighbours. Kernels use 16-byte accesses on it.
template <class T>
struct contiguous_row {
  T* elements;
  std::uint32_t length;

  LAYOUTS_HD std::uint32_t size() const { return length; }
  LAYOUTS_HD T& operator[](std::size_t i) const { return elements[i]; }
  LAYOUTS_HD T* begin() const { return elements; }
  LAYOUTS_HD T* end() const { return elements + length; }
};

/// A row interleaved with its neighbours. Kernels give neighbouring rows to neighbouring threads.
template <class T>
struct strided_row {
  T* first;
  std::uint32_t length;
  std::size_t stride;

  LAYOUTS_HD std::uint32_t size() const { return length; }
  LAYOUTS_HD T& operator[](std::size_t i) const { return first[i * stride]; }
};

/// A row of a Place's elements: split records, one member of records, or rows side by side.
template <class Place, bool Interleaved>
struct indirect_row {
  static constexpr bool is_interleaved = Interleaved;

  indirect_pointer<Place> first;
  std::uint32_t length;
  std::size_t stride;

  LAYOUTS_HD std::uint32_t size() const { return length; }
  LAYOUTS_HD decltype(auto) operator[](std::size_t i) const { return first[i * stride]; }
};

template <class Row>
concept indirect = requires { Row::is_interleaved; };

namespace detail {

/// Part of a row of a kind that the library does not know.
template <class Row>
struct row_part {
  Row row;
  std::uint32_t first;
  std::uint32_t length;

  LAYOUTS_HD std::uint32_t size() const { return length; }
  LAYOUTS_HD decltype(auto) operator[](std::size_t i) const { return row[first + i]; }
};

/// The row of `length` elements from a pointer of either kind on.
template <class T>
LAYOUTS_HD contiguous_row<T> row_from(T* first, std::uint32_t length) {
  return {first, length};
}

template <class Place>
LAYOUTS_HD indirect_row<Place, false> row_from(const indirect_pointer<Place>& first,
                                               std::uint32_t length) {
  return {first, length, 1};
}

}  // namespace detail

/// A matrix whose lines lie apart, read as one row. `lines[r]` points to line r.
template <class Lines>
struct folded_row {
  Lines lines;
  std::uint32_t length;
  std::uint32_t width;

  LAYOUTS_HD std::uint32_t size() const { return length; }
  LAYOUTS_HD auto& operator[](std::size_t i) const {
    const auto index = static_cast<std::uint32_t>(i);
    return lines[index / width][index % width];
  }
};

/// Lines of equal width, `pitch` bytes apart.
template <class T>
struct pitched_lines {
  std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>* first;
  std::size_t pitch;

  LAYOUTS_HD T* operator[](std::size_t line) const {
    return reinterpret_cast<T*>(first + line * pitch);
  }
  /// What lies between a line's first `used` elements and the next line.
  LAYOUTS_HD contiguous_row<T> rest(std::size_t line, std::uint32_t used) const {
    return {(*this)[line] + used, static_cast<std::uint32_t>(pitch / sizeof(T) - used)};
  }
};

template <class Row>
concept contiguous = std::same_as<Row, contiguous_row<element_of<Row>>>;

template <class Row>
concept strided = std::is_base_of_v<strided_row<element_of<Row>>, Row>;

/// Neighbouring rows, and not neighbouring elements, share cache lines.
template <class Row>
concept interleaved = strided<Row> || requires { requires Row::is_interleaved; };

template <class Row>
concept folded = std::same_as<Row, folded_row<decltype(Row::lines)>>;

}  // namespace layouts
