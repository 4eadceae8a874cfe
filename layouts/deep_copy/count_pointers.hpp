// Counting the pointers in a type at compile time, as far as C++20 can see into it: through the
// members, bases and arrays of an aggregate.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

namespace layouts::detail {

/// Initialises one member. It refuses aggregates, so brace elision passes it on to their members.
struct pointer_counter {
  std::size_t* pointers;

  template <class T>
    requires(!std::is_aggregate_v<T> || std::is_empty_v<T>) && std::is_default_constructible_v<T>
  constexpr operator T() const {
    if (std::is_pointer_v<T> && !std::is_function_v<std::remove_pointer_t<T>>) ++*pointers;
    return T{};
  }
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

template <std::size_t>
constexpr pointer_counter counter_for(std::size_t* pointers) {
  return {pointers};
}

template <class T, std::size_t... Members>
  requires requires { T{counter_for<Members>(nullptr)...}; }
constexpr std::size_t count_among(std::index_sequence<Members...> /*members*/) {
  std::size_t pointers = 0;
  static_cast<void>(T{counter_for<Members>(&pointers)...});
  return pointers;
}

#pragma GCC diagnostic pop

template <class T, std::size_t Members>
concept can_count_among = requires {
  typename std::integral_constant<std::size_t, count_among<T>(std::make_index_sequence<Members>{})>;
};

/// A binary search for the most members that can be counted.
template <class T, std::size_t Fewest, std::size_t Most>
consteval std::size_t count_between() {
  constexpr std::size_t middle = (Fewest + Most + 1) / 2;
  if constexpr (Most == 0) {
    return 0;
  } else if constexpr (Fewest == Most) {
    return count_among<T>(std::make_index_sequence<Most>{});
  } else if constexpr (can_count_among<T, middle>) {
    return count_between<T, middle, Most>();
  } else {
    return count_between<T, Fewest, middle - 1>();
  }
}

/// Never more than T has.
template <class T>
consteval std::size_t visible_pointers() {
  constexpr std::size_t most_members = 1024;  // which bounds the compiler's time
  if constexpr (std::is_array_v<T>) {
    return std::extent_v<T> * visible_pointers<std::remove_extent_t<T>>();
  } else if constexpr (std::is_aggregate_v<T> && alignof(T) >= alignof(void*)) {
    return count_between<T, 0, (sizeof(T) < most_members ? sizeof(T) : most_members)>();
  } else {
    return std::is_pointer_v<T> && !std::is_function_v<std::remove_pointer_t<T>> ? 1 : 0;
  }
}

}  // namespace layouts::detail
