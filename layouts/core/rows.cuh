// The kinds of row that kernels know how to read fast. Any type with size() and operator[] is a
// row.
#pragma once

#include "layouts/core/portable.cuh"

namespace layouts {

/// Const if the row is read-only.
template <class Row>
using element_of = std::remove_reference_t<decltype(some<Row>()[std::size_t{}])>;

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

template <class Row>
concept folded = std::same_as<Row, folded_row<decltype(Row::lines)>>;

}  // namespace layouts
