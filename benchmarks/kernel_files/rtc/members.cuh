// Finds a type's members at compile time, by making a constant of it in which every byte of a
// member holds that member's tag. Braces may be left out in an aggregate's initialiser, so one flat
// list reaches into arrays and nested structs.
#pragma once

#include <cuda/std/type_traits>

#include "benchmarks/kernel_files/facts.hpp"

struct __half;         // NOLINT(bugprone-reserved-identifier)
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier)

namespace layoutbench::rtc {

template <class T>
__device__ constexpr member_tag tag_of() {
  using enum member_tag;
  if constexpr (cuda::std::is_enum_v<T>) return tag_of<cuda::std::underlying_type_t<T>>();
  if (cuda::std::is_same_v<T, bool>) return boolean;
  if (cuda::std::is_same_v<T, __half>) return f16;
  if (cuda::std::is_same_v<T, __nv_bfloat16>) return bf16;
  if (cuda::std::is_same_v<T, float>) return f32;
  if (cuda::std::is_same_v<T, double>) return f64;
  if (!cuda::std::is_integral_v<T> || sizeof(T) > 8) return hidden;
  constexpr int step = sizeof(T) == 8 ? 3 : sizeof(T) / 2;
  return static_cast<member_tag>(static_cast<int>(cuda::std::is_signed_v<T> ? i8 : u8) + step);
}

template <size_t Count>
struct tag_bytes {
  member_tag tags[Count];

  __device__ constexpr explicit tag_bytes(member_tag all) {
    for (member_tag& each : tags) each = all;
  }
};

struct any_member {
  template <class T>
    requires(!cuda::std::is_aggregate_v<T>)
  __device__ constexpr operator T() const {
    if constexpr (cuda::std::is_pointer_v<T>) {
      return nullptr;  // as padding: addresses differ from one layout to the next
    } else {
      return __builtin_bit_cast(T, tag_bytes<sizeof(T)>(tag_of<T>()));
    }
  }
};

struct any_number {
  template <class T>
    requires cuda::std::is_arithmetic_v<T>
  __device__ operator T() const;
};

/// Makes an aggregate of any type.
template <class T>
struct holder {
  T value;
};

template <class T, class Member, size_t... Index>
__device__ constexpr auto make_of(cuda::std::index_sequence<Index...> /*members*/)
    -> decltype(holder<T>{(void(Index), Member{})...}) {
  return {(void(Index), Member{})...};
}

template <class T, class Member, size_t Count>
concept takes = requires { make_of<T, Member>(cuda::std::make_index_sequence<Count>{}); };

template <class T, size_t Least = 1, size_t Most = 2 * sizeof(T)>
__device__ constexpr size_t count_members() {
  constexpr size_t middle = (Least + Most + 1) / 2;
  if constexpr (Least == Most) {
    return Least;
  } else if constexpr (takes<T, any_member, middle>) {
    return count_members<T, middle, Most>();
  } else {
    return count_members<T, Least, middle - 1>();
  }
}

template <class T>
using member_indices = cuda::std::make_index_sequence<count_members<T>()>;

template <class T>
concept shows_members = requires {
  typename cuda::std::bool_constant<(make_of<T, any_member>(member_indices<T>{}), true)>;
};

template <class T>
__device__ constexpr auto tagged() {
  if constexpr (shows_members<T>) {
    return make_of<T, any_member>(member_indices<T>{});
  } else {
    return tag_bytes<sizeof(T)>(member_tag::hidden);
  }
}

template <class T>
__device__ constexpr type_facts facts_of() {
  constexpr size_t members = count_members<T>();
  constexpr bool is_plain = cuda::std::is_arithmetic_v<T> || cuda::std::is_aggregate_v<T>;
  return {sizeof(T), alignof(T), is_plain && takes<T, any_number, members> ? members : 0};
}

}  // namespace layoutbench::rtc
