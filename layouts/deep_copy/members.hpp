// How a program names the pointers in its struct, and the buffers that they lead to on the host.
#pragma once

#include <span>
#include <vector>

#include "layouts/core/limits.cuh"
#include "layouts/host/error.hpp"
#include "layouts/host/invoke.hpp"
#include "layouts/transfer/host_copy.hpp"

namespace layouts {

template <class Struct, class Type>
using member_pointer = Type Struct::*;

/// A T* member. Its size in elements is the product of one to three factors, each a number, a
/// member of the struct or a function of it. They are multiplied in 64 bits.
template <class Struct, class T, class Size, class Second = int, class Third = int>
struct member {
  member_pointer<Struct, T*> pointer;
  Size size;
  Second second = 1;
  Third third = 1;
};

/// A T** member, with `height` lines. `width` is a member of the struct, a function of it, or a
/// function of it and the line.
template <class Struct, class T, class Height, class Width>
struct nested_member {
  member_pointer<Struct, T**> pointer;
  Height height;
  Width width;
};

template <class Struct, class T, class... Factors>
member(member_pointer<Struct, T*>, Factors...) -> member<Struct, T, Factors...>;
template <class Struct, class T, class Height, class Width>
nested_member(member_pointer<Struct, T**>, Height, Width)
    -> nested_member<Struct, T, Height, Width>;

namespace detail {

template <class Size, class Struct>
concept is_size_of = std::is_integral_v<Size> || std::is_member_pointer_v<Size> ||
                     std::is_invocable_v<const Size&, const Struct&>;

template <class Member, class Struct>
inline constexpr bool is_member_of = false;
template <class Struct, class T, class Size, class Second, class Third>
inline constexpr bool is_member_of<member<Struct, T, Size, Second, Third>, Struct> =
    is_size_of<Size, Struct> && is_size_of<Second, Struct> && is_size_of<Third, Struct>;
template <class Struct, class T, class Height, class Width>
inline constexpr bool is_member_of<nested_member<Struct, T, Height, Width>, Struct> =
    is_size_of<Height, Struct> &&
    (is_size_of<Width, Struct> || std::is_invocable_v<const Width&, const Struct&, std::size_t>);

template <class Size, class Struct>
auto size_in(const Struct& owner, const Size& size) {
  if constexpr (std::is_integral_v<Size>) {
    return size;
  } else {
    return detail::invoke(size, owner);
  }
}

[[noreturn]] inline void refuse_size() {
  throw shape_error("a struct has a size that is negative, or more than any memory holds");
}

template <class... Factors>
std::size_t product_of(Factors... factors) {
  std::int64_t product = 1;
  if (((static_cast<std::int64_t>(factors) < 0 ||
        __builtin_mul_overflow(product, static_cast<std::int64_t>(factors), &product)) ||
       ...))
    refuse_size();
  return static_cast<std::size_t>(product);
}

/// A level is one kind of buffer: what a member points to, or the lines that its tables point to.
/// It has size() buffers of `element`s. Buffer i has count(i) of them, and pointer(i) leads to it.
template <class Member, class Struct, class T>
struct member_level {
  using element = T;
  static constexpr bool in_tables = false;

  std::span<const Struct> structs;
  member_pointer<Struct, T*> which;
  Member size_of;

  std::size_t size() const { return structs.size(); }
  T* const& pointer(std::size_t i) const {
    prefetch(&structs[i], prefetch_distance);
    return structs[i].*which;
  }
  std::size_t count(std::size_t i) const { return size_of(structs[i]); }
  /// The buffer of the level above, or the struct, in which pointer(i) lies.
  std::size_t owner(std::size_t i) const { return i; }
};

template <class Struct, class T, class Width>
class line_level {
 public:
  using element = T;
  static constexpr bool in_tables = true;

  template <class Tables>
  line_level(const Tables& tables, const Width& width)
      : structs_(tables.structs), which_(tables.which), width_(width) {
    firsts_.reserve(tables.size());
    for (std::size_t i = 0; i < tables.size(); ++i) {
      const std::size_t height = tables.count(i);
      if (height > max_rows - owners_.size()) throw shape_error("the structs have too many lines");
      if (height > 0 && tables.pointer(i) == nullptr)
        throw shape_error("a struct has a height but a null pointer");
      firsts_.push_back(owners_.size());
      owners_.resize(owners_.size() + height, static_cast<std::uint32_t>(i));
    }
  }

  std::size_t size() const { return owners_.size(); }
  T* const& pointer(std::size_t i) const { return (structs_[owner(i)].*which_)[line(i)]; }
  std::size_t count(std::size_t i) const {
    if constexpr (std::is_invocable_v<const Width&, const Struct&, std::size_t>) {
      return product_of(width_(structs_[owner(i)], line(i)));
    } else {
      return product_of(size_in(structs_[owner(i)], width_));
    }
  }
  std::size_t owner(std::size_t i) const { return owners_[i]; }

 private:
  std::size_t line(std::size_t i) const { return i - firsts_[owner(i)]; }

  std::span<const Struct> structs_;
  member_pointer<Struct, T**> which_;
  const Width& width_;
  std::vector<std::size_t> firsts_;
  std::vector<std::uint32_t> owners_;
};

/// Calls visit(level) for a member's levels, from the structs outwards.
template <class Struct, class T, class... Factors, class Visit>
void for_each_level(const member<Struct, T, Factors...>& named, std::span<const Struct> structs,
                    const Visit& visit) {
  const auto size_of = [named](const Struct& each) {
    return product_of(size_in(each, named.size), size_in(each, named.second),
                      size_in(each, named.third));
  };
  visit(member_level<decltype(size_of), Struct, T>{structs, named.pointer, size_of});
}

template <class Struct, class T, class Height, class Width, class Visit>
void for_each_level(const nested_member<Struct, T, Height, Width>& named,
                    std::span<const Struct> structs, const Visit& visit) {
  for_each_level(member{named.pointer, named.height}, structs, [&](const auto& tables) {
    visit(tables);
    visit(line_level<Struct, T, Width>(tables, named.width));
  });
}

}  // namespace detail
}  // namespace layouts
