// The orders in which rows can be sorted, usable on the host and the device.
#pragma once

#include "layouts/core/operators.cuh"

namespace layouts {

namespace detail {

template <class T>
LAYOUTS_HD bool is_nan([[maybe_unused]] const T& value) {
  if constexpr (std::is_floating_point_v<T>) {
    return value != value;  // NOLINT(misc-redundant-expression)
  } else if constexpr (std::is_class_v<T> && sizeof(T) <= 2 && std::is_convertible_v<T, float>) {
    return is_nan<float>(value);  // __half and its like
  } else {
    return false;
  }
}

template <bool Descending>
struct by_less {
  LAYOUTS_NO_SPACE_CHECK
  template <class T>
    requires requires(const T& a) { a < a; }  // NOLINT(misc-redundant-expression)
  LAYOUTS_HD bool operator()(const T& a, const T& b) const {
    if constexpr (std::is_floating_point_v<T>) {
      return !(Descending ? a <= b : a >= b) && !is_nan(a);  // the same in one comparison fewer
    } else {
      return (Descending ? b < a : a < b) || (is_nan(b) && !is_nan(a));
    }
  }
};

template <class Order>
concept is_by_less = std::is_same_v<Order, by_less<false>> || std::is_same_v<Order, by_less<true>>;

template <class Key, class Compare>
struct keyed_order {
  Key key;
  Compare compare;
};

template <class Record, class Member>
struct member_key {
  using pointer = Member Record::*;
  pointer member;
  LAYOUTS_HD Member operator()(const Record& record) const { return record.*member; }
};

struct first_key {
  template <class Zipped>
  LAYOUTS_HD auto operator()(const Zipped& zipped) const {
    return zipped.first;
  }
};

}  // namespace detail

/// Both go by `<`, and both put NaN last.
using ascending = detail::by_less<false>;
using descending = detail::by_less<true>;

/// Orders elements as `compare` orders their keys: key(element), or a member such as &Hit::time.
template <class Key, class Compare = ascending>
detail::keyed_order<Key, Compare> by_key(Key key, Compare compare = {}) {
  return {key, compare};
}

template <class Record, class Member, class Compare = ascending>
  requires std::is_object_v<Member>
auto by_key(Member Record::* member, Compare compare = {}) {
  return by_key(detail::member_key<Record, Member>{member}, compare);
}

}  // namespace layouts
