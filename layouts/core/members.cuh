// Walking the members of a struct. Those of a plain aggregate are found through structured
// bindings, and any other struct names them in one line.
#pragma once

#include "layouts/core/portable.cuh"

namespace layouts {

template <auto... Pointers>
struct field_list {};

/// Some members of one struct, as in fields<&hit::x, &hit::y>.
template <auto... Pointers>
inline constexpr field_list<Pointers...> fields{};

/// Names the members of a struct that has constructors, base classes or bit-fields:
///
///   template <>
///   inline constexpr auto layouts::fields_of<hit> = layouts::fields<&hit::x, &hit::y>;
template <class T>
inline constexpr auto fields_of = fields<>;

namespace detail {

template <class T>
using named_members = std::remove_const_t<decltype(fields_of<T>)>;

template <class T>
concept names_members = !std::is_same_v<named_members<T>, field_list<>>;

template <class Member, class Struct>
LAYOUTS_HD Member* member_of(Member Struct::* pointer);

/// The type of the member that Pointer leads to.
template <auto Pointer>
using member_type = std::remove_pointer_t<decltype(member_of(Pointer))>;

template <auto Pointer, class T>
concept leads_into =
    std::is_member_object_pointer_v<decltype(Pointer)> && requires(T& record) { record.*Pointer; };

/// An array is taken apart into its elements.
template <class Member>
using part_of = std::remove_all_extents_t<Member>;

template <class Member>  // NOLINTNEXTLINE(bugprone-sizeof-expression): 1 unless it is an array
inline constexpr std::size_t parts_in = sizeof(Member) / sizeof(part_of<Member>);

template <class Member>
LAYOUTS_HD part_of<Member>& part_at(Member& member, std::size_t index) {
  return reinterpret_cast<part_of<Member>*>(&member)[index];
}

template <class Member>
struct located {
  Member* member;
  std::size_t offset;
};

/// The optimiser makes a constant of the offset, where it sees the member being named. nvcc's own
/// constant evaluation gets it wrong.
template <class T, class Member>
LAYOUTS_HD located<Member> locate_in(const T& record, Member* member) {
  return {member, static_cast<std::size_t>(reinterpret_cast<const unsigned char*>(member) -
                                           reinterpret_cast<const unsigned char*>(&record))};
}

/// Calls visit(located...) and gives true_type, for an aggregate of up to 32 members with no
/// bit-field. It has as many as it takes empty braces, which never reach into an array.
// NOLINTBEGIN(bugprone-*, readability-*): the language has no loop over the number of bindings
template <class T, class Visit>
LAYOUTS_HD auto bind_members(T& record, const Visit& visit) {
  // clang-format off
#define LAYOUTS_BRACES(name) {}
#define LAYOUTS_NAME(name) name
#define LAYOUTS_LOCATE(name) locate_in(record, &name)
#define LAYOUTS_1(f, x) f(x##1)
#define LAYOUTS_2(f, x) LAYOUTS_1(f, x), f(x##2)
#define LAYOUTS_3(f, x) LAYOUTS_2(f, x), f(x##3)
#define LAYOUTS_4(f, x) LAYOUTS_3(f, x), f(x##4)
#define LAYOUTS_5(f, x) LAYOUTS_4(f, x), f(x##5)
#define LAYOUTS_6(f, x) LAYOUTS_5(f, x), f(x##6)
#define LAYOUTS_7(f, x) LAYOUTS_6(f, x), f(x##7)
#define LAYOUTS_8(f, x) LAYOUTS_7(f, x), f(x##8)
#define LAYOUTS_AFTER_0(f)
#define LAYOUTS_AFTER_8(f) LAYOUTS_8(f, a),
#define LAYOUTS_AFTER_16(f) LAYOUTS_AFTER_8(f) LAYOUTS_8(f, b),
#define LAYOUTS_AFTER_24(f) LAYOUTS_AFTER_16(f) LAYOUTS_8(f, c),
#define LAYOUTS_TRY(first, last)                                                            \
  if constexpr (requires { T{first(LAYOUTS_BRACES) last(LAYOUTS_BRACES, z)}; }) {           \
    auto& [first(LAYOUTS_NAME) last(LAYOUTS_NAME, z)] = record;                             \
    constexpr bool plain = requires { visit(first(LAYOUTS_LOCATE) last(LAYOUTS_LOCATE, z)); }; \
    if constexpr (plain) visit(first(LAYOUTS_LOCATE) last(LAYOUTS_LOCATE, z));            \
    return std::bool_constant<plain>{};                                                     \
  } else
#define LAYOUTS_TRY_8(first)                                                                \
  LAYOUTS_TRY(first, LAYOUTS_8) LAYOUTS_TRY(first, LAYOUTS_7) LAYOUTS_TRY(first, LAYOUTS_6) \
  LAYOUTS_TRY(first, LAYOUTS_5) LAYOUTS_TRY(first, LAYOUTS_4) LAYOUTS_TRY(first, LAYOUTS_3) \
  LAYOUTS_TRY(first, LAYOUTS_2) LAYOUTS_TRY(first, LAYOUTS_1)
  if constexpr (requires { T{LAYOUTS_AFTER_24(LAYOUTS_BRACES) LAYOUTS_8(LAYOUTS_BRACES, z), {}}; })
    return std::false_type{};
  else
  LAYOUTS_TRY_8(LAYOUTS_AFTER_24)
  LAYOUTS_TRY_8(LAYOUTS_AFTER_16)
  LAYOUTS_TRY_8(LAYOUTS_AFTER_8)
  LAYOUTS_TRY_8(LAYOUTS_AFTER_0)
    return std::false_type{};
  // clang-format on
}
// NOLINTEND(bugprone-*, readability-*)

template <class T>
struct any_base_of {
  template <class Base>
    requires(std::is_base_of_v<Base, T> && !std::is_same_v<Base, T>)
  LAYOUTS_HD operator Base() const;
};

struct ignore_members {
  template <class... Members>
  LAYOUTS_HD void operator()(const Members&... /*members*/) const {}
};

/// A container such as std::array binds its elements, and not its members.
template <class T>
concept shows_members = std::is_aggregate_v<T> && !requires { T{any_base_of<T>{}}; } && !requires {
  typename T::iterator;
} && decltype(bind_members(const_cast<T&>(some<T>()), ignore_members{}))::value;

template <class Visit>
struct part_visitor {
  const Visit& visit;

  template <class... Members>
  LAYOUTS_HD void operator()(located<Members>... members) const {
    (take_apart(members), ...);
  }

  template <class Member>
  LAYOUTS_HD void take_apart(located<Member> whole) const {
    LAYOUTS_UNROLL
    for (std::size_t i = 0; i < parts_in<Member>; ++i)
      visit(part_at(*whole.member, i), whole.offset + i * sizeof(part_of<Member>));
  }
};

/// A byte outside the named members may be of one that was left out, so it is a part of its own.
template <class T, class Visit, auto... Pointers>
LAYOUTS_HD void visit_named(T& record, const Visit& visit, field_list<Pointers...> /*named*/) {
  const auto visit_all = [&]<class... Members>(located<Members>... members) {
    part_visitor<Visit>{visit}(members...);
    LAYOUTS_UNROLL
    for (std::size_t at = 0; at < sizeof(T); ++at) {
      if (((at - members.offset >= sizeof(Members)) && ...))
        visit(reinterpret_cast<unsigned char*>(&record)[at], at);
    }
  };
  visit_all(locate_in(record, &(record.*Pointers))...);
}

/// Calls visit(part, offset) for each member, or for each element of one that is an array.
template <class T, class Visit>
LAYOUTS_HD void for_each_part(T& record, const Visit& visit) {
  if constexpr (names_members<T>) {
    visit_named(record, visit, named_members<T>{});
  } else if constexpr (shows_members<T>) {
    bind_members(record, part_visitor<Visit>{visit});
  }
}

template <auto Pointer, auto... Listed>
LAYOUTS_HD consteval bool is_among(field_list<Listed...> /*list*/) {
  return (std::is_same_v<field_list<Pointer>, field_list<Listed>> || ...);
}

}  // namespace detail
}  // namespace layouts
