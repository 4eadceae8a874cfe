// Elements that have no one address, such as a struct whose members lie in separate arrays.
//
// A Place finds the k-th of some elements with at(k). Where that gives a proxy, it also has
// value_type, load(k), store(k, value), store_changes(k, before, after) and address(k).
#pragma once

#include "layouts/core/portable.cuh"

namespace layouts {

/// Does for the elements of a Place what a pointer does for an array.
template <class Place>
struct indirect_pointer {
  Place place;
  std::size_t index;

  LAYOUTS_HD decltype(auto) operator*() const { return place.at(index); }
  LAYOUTS_HD decltype(auto) operator[](std::size_t i) const { return place.at(index + i); }
  LAYOUTS_HD indirect_pointer operator+(std::size_t i) const { return {place, index + i}; }
};

/// A copy of an element that knows where it came from, so that `row[i].x` reads and `row[i] = e`
/// writes. The compiler drops the loads of members that nothing uses. Rows hand it out as const,
/// so a write that would change only the copy does not compile.
template <class Place>
class proxy : public std::remove_const_t<typename Place::value_type> {
  using record = std::remove_const_t<typename Place::value_type>;

 public:
  LAYOUTS_HD proxy(const Place& place, std::size_t index)
      : record(place.load(index)), proxied_{place, index} {}
  proxy(const proxy&) = default;

  // NOLINTBEGIN(misc-unconventional-assign-operator, google-runtime-operator)
  LAYOUTS_HD void operator=(const record& value) const&& {
    static_assert(!std::is_const_v<typename Place::value_type>, "this view's elements are const");
    proxied_.place.store(proxied_.index, value);
  }

  /// A variable, as from `auto e = row[i]`, is a copy as it would be of a plain element.
  LAYOUTS_HD void operator=(const record& value) & { record::operator=(value); }
  proxy& operator=(const proxy&) & = default;

  LAYOUTS_HD indirect_pointer<Place> operator&() const&& { return proxied_; }
  // NOLINTEND(misc-unconventional-assign-operator, google-runtime-operator)

 private:
  indirect_pointer<Place> proxied_;
};

namespace detail {

template <class Reference>
struct referred {
  using type = std::remove_reference_t<Reference>;
  static constexpr bool by_proxy = false;
};

template <class Place>
struct referred<const proxy<Place>> {
  using type = typename Place::value_type;
  static constexpr bool by_proxy = true;
};

/// For hashes and hints.
template <class Place>
LAYOUTS_HD std::uintptr_t address_of(const indirect_pointer<Place>& element) {
  return element.place.address(element.index);
}

/// Which of its members will be used is not known.
template <class Place>
LAYOUTS_HD void prefetch_on_device(const indirect_pointer<Place>& /*element*/) {}

template <class T>
LAYOUTS_HD bool same_bits(const T& a, const T& b) {
  using word = std::conditional_t<sizeof(T) % sizeof(unsigned) == 0, unsigned, unsigned char>;
  constexpr std::size_t count = divide_up(sizeof(T), sizeof(word));
  word words[2][count];
  memcpy(words[0], &a, sizeof(T));
  memcpy(words[1], &b, sizeof(T));
  unsigned differences = 0;
  LAYOUTS_UNROLL
  for (std::size_t i = 0; i < count; ++i)
    differences |= static_cast<unsigned>(words[0][i] ^ words[1][i]);
  return differences == 0;
}

// Where code leaves a member alone, the compiler sees that it is equal to itself, and drops both
// its store and its load.

template <class T>
LAYOUTS_HD void store_changes(T* element, const T& before, const T& after) {
  if (!same_bits(before, after)) *element = after;
}

template <class Place, class T>
LAYOUTS_HD void store_changes(const indirect_pointer<Place>& element, const T& before,
                              const T& after) {
  element.place.store_changes(element.index, before, after);
}

/// Calls visit(T&) for the element at a pointer of either kind.
LAYOUTS_NO_SPACE_CHECK
template <class Pointer, class Visit>
LAYOUTS_HD void with_element(const Pointer& element, const Visit& visit) {
  if constexpr (!referred<decltype(*element)>::by_proxy) {
    visit(*element);
  } else {
    using T = typename referred<decltype(*element)>::type;
    const T before = *element;
    T after = before;
    visit(after);
    if constexpr (!std::is_const_v<T>) store_changes(element, before, after);
  }
}

}  // namespace detail
}  // namespace layouts
