// From the members that a program names to a list of levels, in which no types are left.
#pragma once

#include "layouts/deep_copy/count_pointers.hpp"
#include "layouts/deep_copy/host_levels.hpp"
#include "layouts/deep_copy/levels.cuh"
#include "layouts/deep_copy/members.hpp"
#include "layouts/flattened.cuh"
#include "layouts/host/invoke.hpp"

namespace layouts::detail {

/// What the transfers move in place of a T, which may have const members and so no assignment.
template <std::size_t Bytes, std::size_t Alignment>
struct alignas(Alignment) plain_bytes {
  std::byte bytes[Bytes];
};

/// The size of a void* is in bytes.
template <class T>
using stored_type = std::conditional_t<std::is_void_v<T>, std::byte, std::remove_cv_t<T>>;

template <template <class> class View, class T>
level level_of() {
  using stored = stored_type<T>;
  static_assert(std::is_trivially_copyable_v<stored>,
                "the structs, and what their members point to, must be trivially copyable");
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a table's elements are pointers
  constexpr std::size_t bytes = sizeof(stored);
  using view = View<plain_bytes<bytes, alignof(stored)>>;
  return {bytes, alignof(stored), !std::is_const_v<T>, erase<view>(), kernels_for<view, device>()};
}

template <class Struct, class Pointer>
std::size_t offset_in(Pointer pointer) {
  alignas(Struct) static std::byte room[sizeof(Struct)];
  const Struct& any = *reinterpret_cast<const Struct*>(room);
  // In this form it takes a __restrict__ member too.
  return reinterpret_cast<std::uintptr_t>(&(any.*pointer)) - address_of(room);
}

template <class Pointer>
member_name name_of(Pointer pointer) {
  static char type = 0;
  return {&type, offset_in<class_of<Pointer>>(pointer)};
}

template <class Size, class Struct>
auto size_in(const Struct& owner, const Size& size) {
  if constexpr (is_number<Size>) {
    return size;
  } else {
    return detail::invoke(size, owner);
  }
}

/// For holders that are Stride bytes long. size_of(holders, i) gives each size.
template <std::size_t Stride, class SizeOf>
class reader_of final : public size_reader {
 public:
  reader_of(std::size_t offset, const SizeOf& size_of) : offset_(offset), size_of_(size_of) {}

  std::size_t size(const element_run& holders, std::size_t i) const override {
    return size_of_(holders, i);
  }

  void read(element_run holders, bool sized, segment* out) const override {
    const std::byte* place = holders.first + offset_;
    for (std::size_t i = 0; i < holders.count; ++i, place += Stride) {
      prefetch(place, prefetch_distance);
      out[i] = {pointer_at(place), sized ? saturated(size_of_(holders, i)) : 0, 0};
    }
  }

 private:
  std::size_t offset_;
  SizeOf size_of_;
};

/// Adds levels for the pointers of a Struct that lies `base` bytes into each Element of a level.
template <class Element, class Struct = Element>
struct describer {
  std::vector<level>& levels;
  std::size_t parent;
  std::size_t base;
  std::vector<member_name> path;

  template <class... Members>
  void add_all(const std::tuple<Members...>& members) const {
    std::apply([this](const auto&... each) { (this->add(each), ...); }, members);
  }

  void add(leave_all /*nothing*/) const {}
  template <class Pointer>
  void add(const leave<Pointer>& /*nothing*/) const {}

  template <class Part, class... Inner>
  void add(const within<Part, Inner...>& held) const {
    using inner = describer<Element, std::remove_cv_t<entry_of<Part>>>;
    for (std::size_t i = 0; i < entries_in<Part>; ++i)
      inner{levels, parent, offset_of(held.part, i), path_to(held.part)}.add_all(held.inner);
  }

  template <class Named>
  void add(const Named& named) const {
    add(leading_to<Named>{named, {}});
  }

  template <class Named, class... Inner>
  void add(const leading_to<Named, Inner...>& chain) const {
    using T = stored_type<typename leads_to<Named>::type>;
    using Pointer = decltype(Named::pointer);
    constexpr bool repeats = sizeof...(Inner) == 0 && std::is_same_v<T, Element> &&
                             std::is_same_v<T, stored_type<target_of<entry_of<Pointer>>>>;
    static_assert(repeats || visible_pointers<T>() <= (pointers_named<Inner> + ... + 0),
                  "what a member points to holds a pointer that would stay a host address: name "
                  "each in member{...}.with(member{...}, leave{&T::pointer}), or say .as_is()");
    for (std::size_t i = 0; i < entries_in<Pointer>; ++i) {
      add_buffers(chain.named, offset_of(chain.named.pointer, i));
      levels.back().repeats = repeats;
      levels.back().path = path_to(chain.named.pointer);
      describer<T>{levels, levels.size() - 1, 0, levels.back().path}.add_all(chain.inner);
    }
  }

  template <class Pointer, class... Factors>
  void add_buffers(const member<Pointer, Factors...>& named, std::size_t offset) const {
    append<target_of<entry_of<Pointer>>, sizeof(Element)>(
        parent, offset, [named, at = base](const element_run& holders, std::size_t i) {
          const Struct& owner = struct_at(holders.first + i * sizeof(Element) + at);
          return product_of(size_in(owner, named.size), size_in(owner, named.second),
                            size_in(owner, named.third));
        });
  }

  template <class Pointer, class Height, class Width>
  void add_buffers(const nested_member<Pointer, Height, Width>& named, std::size_t offset) const {
    add_buffers(member{named.pointer, named.height}, offset);
    levels.back().is_table = true;
    append<target_of<target_of<entry_of<Pointer>>>, sizeof(void*)>(
        levels.size() - 1, 0,
        [width = named.width, at = base](const element_run& lines, [[maybe_unused]] std::size_t i) {
          if constexpr (is_width_by_line<Width, Struct>) {
            return product_of(width(struct_at(lines.holder + at), lines.skip + i));
          } else {
            return product_of(size_in(struct_at(lines.holder + at), width));
          }
        });
  }

  template <class T, std::size_t Stride, class SizeOf>
  void append(std::size_t above, std::size_t offset, const SizeOf& size_of) const {
    if ((offset | Stride) % sizeof(void*) != 0)
      throw error("a packed struct's pointers are not aligned, as the device needs them");
    levels[above].children.push_back(levels.size());
    level& added = levels.emplace_back(level_of<gapped_view, T>());
    added.parent = above;
    added.offset = offset;
    added.sizes = std::make_shared<reader_of<Stride, SizeOf>>(offset, size_of);
  }

  static const Struct& struct_at(const std::byte* place) {
    return *reinterpret_cast<const Struct*>(place);
  }

  template <class Pointer>
  std::size_t offset_of(Pointer pointer, std::size_t entry) const {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the entries may be pointers
    return base + offset_in<Struct>(pointer) + entry * sizeof(entry_of<Pointer>);
  }

  template <class Pointer>
  std::vector<member_name> path_to(Pointer pointer) const {
    std::vector<member_name> longer = path;
    longer.push_back(name_of(pointer));
    return longer;
  }
};

template <class Struct, class... Members>
std::vector<level> describe(const Members&... members) {
  std::vector<level> levels{level_of<flattened_view, Struct>()};
  describer<Struct>{levels, 0, 0, {}}.add_all(std::tuple(members...));
  return levels;
}

}  // namespace layouts::detail
