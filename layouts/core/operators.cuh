// The default operator and transform of a reduction, usable on the host and the device.
#pragma once

#include "layouts/core/portable.cuh"

namespace layouts {

struct plus {
  template <class T>
  LAYOUTS_HD T operator()(const T& a, const T& b) const {
    return static_cast<T>(a + b);
  }
};

struct identity {
  template <class T>
  LAYOUTS_HD T operator()(const T& value) const {
    return value;
  }
};

namespace detail {

template <class T>
struct constant {
  T value;
  LAYOUTS_HD T operator()(const T& /*old*/) const { return value; }
};

/// Stands for the value that each row starts from, where there is none.
struct no_init {};

/// What products of T are summed in: T, but float for the 16-bit floating-point types.
template <class T>
using product_sum =
    std::conditional_t<sizeof(T) == 2 && !std::is_integral_v<T> && std::is_convertible_v<T, float>,
                       float, T>;

LAYOUTS_NO_SPACE_CHECK
template <class T>
LAYOUTS_HD product_sum<T> add_product(const product_sum<T>& sum, const T& a, const T& b) {
  using Sum = product_sum<T>;
  return static_cast<Sum>(sum + static_cast<Sum>(a) * static_cast<Sum>(b));
}

/// Floating point, with the types of 16 bits, which are classes.
template <class T>
concept has_fractions =
    std::is_floating_point_v<T> ||
    (std::is_class_v<T> && std::is_convertible_v<T, float> && std::is_convertible_v<float, T>);

/// As an `init` of 0 would do to a row of floats.
template <class Transform, class T, class Acc>
concept truncates = std::is_integral_v<Acc> && requires(const Transform& call, const T& x) {
  requires has_fractions<std::remove_cvref_t<decltype(call(x))>>;
};

/// A transform takes an element, and perhaps its row and its index too.
template <class Transform, class T>
concept takes_place = !requires(const Transform& transform, const T& x) { transform(x); };

LAYOUTS_NO_SPACE_CHECK
template <class Transform, class T>
LAYOUTS_HD auto term_of(const Transform& transform, const T& x, [[maybe_unused]] std::size_t row,
                        [[maybe_unused]] std::uint32_t index) {
  if constexpr (takes_place<Transform, T>) {
    return transform(x, row, index);
  } else {
    return transform(x);
  }
}

}  // namespace detail
}  // namespace layouts
