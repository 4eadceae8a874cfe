// Views: what a kernel sees of a layout. `view[row][i]` is an element in all of them.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#ifdef __CUDACC__
#define LAYOUTS_HD __host__ __device__
#else
#define LAYOUTS_HD
#endif

// Before a LAYOUTS_HD function that calls the user's lambda, which may be for one side only.
#ifdef __NVCC__
#define LAYOUTS_NO_SPACE_CHECK _Pragma("nv_exec_check_disable")
#else
#define LAYOUTS_NO_SPACE_CHECK
#endif

namespace layouts {

/// std::declval, which device code cannot name.
template <class T>
LAYOUTS_HD const T& some();

template <class View>
using row_of = decltype(some<View>()[std::size_t{}]);

/// Const if the row is read-only.
template <class Row>
using element_of = std::remove_reference_t<decltype(some<Row>()[std::size_t{}])>;

template <class View>
concept counts_rows = requires(const View& view) {
  { view.rows() } -> std::convertible_to<std::size_t>;
};

template <class View>
concept has_sized_rows = requires(const View& view, std::size_t row) {
  { view[row].size() } -> std::convertible_to<std::size_t>;
};

template <class View>
concept has_elements = requires(const View& view, std::size_t row, std::size_t i) {
  { view[row][i] } -> std::same_as<typename View::value_type&>;
};

template <class View>
concept view = std::is_trivially_copyable_v<View> && counts_rows<View> && has_sized_rows<View> &&
               has_elements<View>;

/// Optional: where `packed()` is true, all rows lie back to back in `values`, and row r starts at
/// `offset(r)`, for r up to and including rows(). Kernels then stream across rows.
template <class View>
concept packable_view = requires(const View& view, std::size_t row) {
  { view.packed() } -> std::same_as<bool>;
  { view.offset(row) } -> std::convertible_to<std::size_t>;
  { +view.values } -> std::same_as<typename View::value_type*>;
};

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

template <class Row>
concept contiguous = std::same_as<Row, contiguous_row<element_of<Row>>>;

template <class Row>
concept strided = std::same_as<Row, strided_row<element_of<Row>>>;

template <class Row>
concept folded = std::same_as<Row, folded_row<decltype(Row::lines)>>;

template <class Unsigned>
LAYOUTS_HD constexpr Unsigned divide_up(Unsigned n, std::type_identity_t<Unsigned> divisor) {
  return (n + divisor - 1) / divisor;
}

template <class Unsigned>
LAYOUTS_HD constexpr Unsigned round_up(Unsigned n, std::type_identity_t<Unsigned> multiple) {
  return divide_up(n, multiple) * multiple;
}

/// std::min, which device code cannot call.
template <class Number>
LAYOUTS_HD constexpr Number lesser(Number a, std::type_identity_t<Number> b) {
  return b < a ? b : a;
}

}  // namespace layouts
