// How a program names the pointers in its structs.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>

namespace layouts {

namespace detail {

/// A named pointer, and the pointers in what it leads to.
template <class Named, class... Inner>
struct leading_to {
  Named named;
  std::tuple<Inner...> inner;
};

struct leave_all {};

}  // namespace detail

/// A T* member, or an array of them. Its size in elements is the product of one to three factors,
/// each a number, a member of the struct or a function of it. They are multiplied in 64 bits.
template <class Pointer, class Size, class Second = int, class Third = int>
struct member {
  Pointer pointer;
  Size size;
  Second second = 1;
  Third third = 1;

  /// Names the pointers in T.
  template <class... Inner>
  detail::leading_to<member, Inner...> with(const Inner&... inner) const {
    return {*this, {inner...}};
  }
  /// Leaves all pointers in T as they are.
  auto as_is() const { return with(detail::leave_all{}); }
};

/// A T** member, with `height` lines. `width` is a member of the struct, a function of it, or a
/// function of it and the line.
template <class Pointer, class Height, class Width>
struct nested_member {
  Pointer pointer;
  Height height;
  Width width;

  template <class... Inner>
  detail::leading_to<nested_member, Inner...> with(const Inner&... inner) const {
    return {*this, {inner...}};
  }
  auto as_is() const { return with(detail::leave_all{}); }
};

/// The pointers in a struct that is held by value, or in each of an array of them.
template <class Part, class... Inner>
struct within {
  Part part;
  std::tuple<Inner...> inner;

  explicit within(Part held, const Inner&... members) : part(held), inner(members...) {}
};

/// A pointer that crosses like a number, as one to device memory should.
template <class Pointer>
struct leave {
  Pointer pointer;
};

template <class Pointer, class... Factors>
member(Pointer, Factors...) -> member<Pointer, Factors...>;
template <class Pointer, class Height, class Width>
nested_member(Pointer, Height, Width) -> nested_member<Pointer, Height, Width>;
template <class Pointer>
leave(Pointer) -> leave<Pointer>;

namespace detail {

template <class Pointer>
struct string_size {
  Pointer pointer;

  template <class Struct>
  std::size_t operator()(const Struct& owner) const {
    const auto* text = owner.*pointer;
    if (text == nullptr) return 0;
    return std::char_traits<std::remove_cvref_t<decltype(*text)>>::length(text) + 1;
  }
};

}  // namespace detail

/// A pointer to text that ends in a zero, or null.
template <class Pointer>
member<Pointer, detail::string_size<Pointer>> c_string(Pointer pointer) {
  return {pointer, {pointer}};
}

namespace detail {

template <class Type, class Class>
std::type_identity<Type> type_of_member(Type Class::*);
template <class Type, class Class>
Class* class_of_member(Type Class::*);
template <class T>
T* plain_pointer(T*);

template <class Pointer>
using declared_type = typename decltype(type_of_member(Pointer{}))::type;
template <class Pointer>
using class_of = std::remove_pointer_t<decltype(class_of_member(Pointer{}))>;

/// The member's type, or that of an array's entries; and how many of those it has.
template <class Pointer>
using entry_of = std::remove_all_extents_t<declared_type<Pointer>>;
template <class Pointer>
inline constexpr std::size_t entries_in =
    sizeof(declared_type<Pointer>) / sizeof(entry_of<Pointer>);  // NOLINT(bugprone-sizeof-*)

/// What a pointer type leads to, even if it is const or __restrict__.
template <class Type>
using target_of = std::remove_pointer_t<decltype(plain_pointer(std::declval<Type&>()))>;

/// The T of a T* or a T**.
template <class Type>
using innermost = std::remove_pointer_t<target_of<Type>>;

template <class Pointer, class Struct>
concept is_data_of = std::is_member_object_pointer_v<Pointer> &&
                     requires(const Struct& owner, Pointer pointer) { owner.*pointer; };

template <class Size>
concept is_number = std::is_integral_v<Size> || std::is_enum_v<Size>;

template <class Size, class Struct>
concept is_size_of = is_number<Size> || std::is_invocable_v<const Size&, const Struct&>;

template <class Width, class Struct>
concept is_width_by_line = std::is_invocable_v<const Width&, const Struct&, std::size_t>;

/// Whether Member describes pointers of Struct.
template <class Member, class Struct>
inline constexpr bool is_member_of = std::is_same_v<Member, leave_all>;

/// How many pointers it names.
template <class Member>
inline constexpr std::size_t pointers_named = entries_in<decltype(Member::pointer)>;

/// What it finally leads to.
template <class Member>
struct leads_to {};

template <class Pointer, class... Factors>
  requires requires { typename target_of<entry_of<Pointer>>; }
struct leads_to<member<Pointer, Factors...>> {
  using type = target_of<entry_of<Pointer>>;
};

template <class Pointer, class Height, class Width>
  requires requires { typename target_of<target_of<entry_of<Pointer>>>; }
struct leads_to<nested_member<Pointer, Height, Width>> {
  using type = target_of<target_of<entry_of<Pointer>>>;
};

template <class Member, class Struct>
concept names_pointer_of =
    is_data_of<decltype(Member::pointer), Struct> && requires { typename leads_to<Member>::type; };

template <class Pointer, class Size, class Second, class Third, class Struct>
  requires names_pointer_of<member<Pointer, Size, Second, Third>, Struct>
inline constexpr bool is_member_of<member<Pointer, Size, Second, Third>, Struct> =
    is_size_of<Size, Struct> && is_size_of<Second, Struct> && is_size_of<Third, Struct>;

template <class Pointer, class Height, class Width, class Struct>
  requires names_pointer_of<nested_member<Pointer, Height, Width>, Struct>
inline constexpr bool is_member_of<nested_member<Pointer, Height, Width>, Struct> =
    is_size_of<Height, Struct> && (is_size_of<Width, Struct> || is_width_by_line<Width, Struct>);

template <class Named, class... Inner, class Struct>
  requires is_member_of<Named, Struct>
inline constexpr bool is_member_of<leading_to<Named, Inner...>, Struct> =
    (is_member_of<Inner, std::remove_cv_t<typename leads_to<Named>::type>> && ...);
template <class Named, class... Inner>
inline constexpr std::size_t pointers_named<leading_to<Named, Inner...>> = pointers_named<Named>;

template <class Part, class... Inner, class Struct>
  requires is_data_of<Part, Struct>
inline constexpr bool is_member_of<within<Part, Inner...>, Struct> =
    (is_member_of<Inner, std::remove_cv_t<entry_of<Part>>> && ...);
template <class Part, class... Inner>
inline constexpr std::size_t pointers_named<within<Part, Inner...>> =
    entries_in<Part> * (pointers_named<Inner> + ... + 0);

template <class Pointer, class Struct>
  requires is_data_of<Pointer, Struct>
inline constexpr bool is_member_of<leave<Pointer>, Struct> =
    requires { typename target_of<entry_of<Pointer>>; };

template <>
inline constexpr std::size_t pointers_named<leave_all> = UINT32_MAX;

}  // namespace detail
}  // namespace layouts
