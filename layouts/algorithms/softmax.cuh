// The softmax of each row. One reduction finds both the largest element and the sum of the
// exponentials, by rescaling a partial sum whenever it meets a larger element (an online softmax).
#pragma once

#include <cmath>
#include <limits>

#include "layouts/algorithms/update.cuh"

namespace layouts {

namespace detail {

/// For x of at most 0. On the device, a float below 2^-126 becomes 0.
template <class Real>
LAYOUTS_HD Real exponential(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>) {
    constexpr float log2_e = 1.44269504F;
    float result = 0;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x * log2_e));
    return result;
  }
#endif
  return std::exp(x);
}

/// 0 for an infinity or NaN.
template <class Real>
LAYOUTS_HD Real one_if_finite(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>) return __saturatef(x * 0 + 1);  // one instruction
#endif
  return std::isfinite(x) ? 1 : 0;
}

/// For x of 0, or of at least 1.
template <class Real>
LAYOUTS_HD Real reciprocal(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>) {
    float result = 0;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
  }
#endif
  return 1 / x;
}

/// The operator, the transform and the update of a softmax.
template <class T>
struct online_softmax {
  using real = std::conditional_t<(sizeof(T) > sizeof(float)), T, float>;
  static constexpr real lowest = std::numeric_limits<real>::lowest();

  struct alignas(2 * sizeof(real)) total {
    real largest = lowest;
    real sum = 0;  // of exp(x - largest)
  };

  struct join {
    LAYOUTS_HD total operator()(const total& a, const total& b) const {
      const real scale = exponential(-std::fabs(a.largest - b.largest));
      if (a.largest > b.largest) return {a.largest, a.sum + b.sum * scale};
      return {b.largest, a.sum * scale + b.sum};
    }
  };

  /// Two elements of -infinity would differ by NaN, so they count as the lowest finite number, with
  /// no weight. +infinity has none either, which leaves its row a sum of 0 to divide by.
  struct term {
    LAYOUTS_HD total operator()(const T& element) const {
      const auto x = static_cast<real>(element);
      return {x < lowest ? +lowest : x, one_if_finite(x)};
    }
  };

  struct update {
    LAYOUTS_HD T operator()(const T& x, const total& row) const {
      return static_cast<T>(exponential(static_cast<real>(x) - row.largest) * reciprocal(row.sum));
    }
  };
};

}  // namespace detail

namespace calls {

/// to[row][i] = exp(xi) / (exp(x0) + exp(x1) + ...), with no overflow. An element of -infinity gets
/// 0. A row that has only those, or has +infinity or NaN, becomes all NaN.
template <class From, detail::is_data To>
void softmax(const From& from, const To& to, const launch& how = {}) {
  if constexpr (!detail::check_two_views<From, To>()) {
  } else if constexpr (std::is_integral_v<value_of<To>> ||
                       !std::is_convertible_v<value_of<To>, float>) {
    static_assert(sizeof(To) == 0, "softmax takes floating-point elements");
  } else {
    using steps = detail::online_softmax<value_of<To>>;
    reduce_then_update(from, to, typename steps::total{}, typename steps::join{},
                       typename steps::term{}, typename steps::update{}, how);
  }
}

/// The same in place.
template <class View>
void softmax(const View& data, const launch& how = {}) {
  if constexpr (detail::check_view<View>()) softmax(data, data, how);
}

}  // namespace calls
}  // namespace layouts
