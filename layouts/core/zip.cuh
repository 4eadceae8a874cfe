// Views that are made of other views with the same rows: several side by side, or one member.
#pragma once

#include "layouts/core/view.cuh"

namespace layouts {

/// An element of each of up to four views. It takes structured bindings.
template <class... Types>
struct zipped;

template <class A>
struct zipped<A> {
  A first;
  LAYOUTS_HD decltype(auto) apply(const auto& call) const { return call(first); }
};

template <class A, class B>
struct zipped<A, B> {
  A first;
  B second;
  LAYOUTS_HD decltype(auto) apply(const auto& call) const { return call(first, second); }
};

template <class A, class B, class C>
struct zipped<A, B, C> {
  A first;
  B second;
  C third;
  LAYOUTS_HD decltype(auto) apply(const auto& call) const { return call(first, second, third); }
};

template <class A, class B, class C, class D>
struct zipped<A, B, C, D> {
  A first;
  B second;
  C third;
  D fourth;
  LAYOUTS_HD decltype(auto) apply(const auto& call) const {
    return call(first, second, third, fourth);
  }
};

namespace detail {

/// The Place of the elements of several rows, or of several pointers.
template <class... Parts>
struct side_by_side {
  using record = zipped<std::remove_const_t<element_of<Parts>>...>;
  using value_type =
      std::conditional_t<(std::is_const_v<element_of<Parts>> || ...), const record, record>;

  zipped<Parts...> parts;

  // NOLINTNEXTLINE(readability-const-return-type): see proxy
  LAYOUTS_HD const proxy<side_by_side> at(std::size_t k) const { return {*this, k}; }
  LAYOUTS_HD std::uintptr_t address(std::size_t k) const { return address_of(&parts.first[k]); }

  LAYOUTS_HD record load(std::size_t k) const {
    return parts.apply([&](const Parts&... part) { return record{part[k]...}; });
  }

  LAYOUTS_HD void store(std::size_t k, const record& all) const {
    parts.apply([&](const Parts&... part) {
      all.apply([&](const element_of<Parts>&... value) { ((part[k] = value), ...); });
    });
  }

  LAYOUTS_HD void store_changes(std::size_t k, const record& before, const record& after) const {
    parts.apply([&](const Parts&... part) {
      before.apply([&](const element_of<Parts>&... old) {
        after.apply([&](const element_of<Parts>&... value) {
          (detail::store_changes(&part[k], old, value), ...);
        });
      });
    });
  }
};

struct join_parts {
  template <class... Parts>
  LAYOUTS_HD side_by_side<Parts...> operator()(const Parts&... parts) const {
    return {{parts...}};
  }
};

/// What a derived view has beyond its rows: `values`, if all the views that it is made of are flat.
template <class Make, class... Views>
struct flat_part {
  flat_part() = default;
  LAYOUTS_HD flat_part(const Make& /*make*/, const zipped<Views...>& /*views*/,
                       const std::size_t* /*shifts*/) {}
};

template <class Make, flat_view... Views>
struct flat_part<Make, Views...> {
  indirect_pointer<decltype(some<Make>()(some<Views>().values...))> values;

  flat_part() = default;
  LAYOUTS_HD flat_part(const Make& make, const zipped<Views...>& views, const std::size_t* shifts) {
    views.apply([&, this](const Views&... view) {
      // Braces evaluate in order.
      values = {zipped<decltype(Views::values)...>{(view.values + *shifts++)...}.apply(make), 0};
    });
  }
};

}  // namespace detail

/// Its elements are those of the Place that make(rows...) gives for a row of each view.
template <class Make, class First, class... Others>
struct derived_view : detail::flat_part<Make, First, Others...> {
  using row_type =
      indirect_row<decltype(some<Make>()(some<row_of<First>>(), some<row_of<Others>>()...)),
                   (interleaved<row_of<First>> || ... || interleaved<row_of<Others>>)>;
  using value_type = element_of<row_type>;
  static constexpr bool inherits_plan = true;
  static constexpr bool is_flat = (flat_view<First> && ... && flat_view<Others>);

  Make make;
  zipped<First, Others...> views;

  LAYOUTS_HD std::size_t rows() const { return views.first.rows(); }
  LAYOUTS_HD row_type operator[](std::size_t row) const { return beside(views.first[row], row); }

  LAYOUTS_HD std::size_t row_for(std::size_t n) const
    requires sorts_rows<First>
  {
    return views.first.row_for(n);
  }
  LAYOUTS_HD row_type stored_at(std::size_t n) const {
    return beside(row_of<First>{detail::stored_at(views.first, n)},
                  layouts::row_for(views.first, n));
  }

  LAYOUTS_HD bool packed() const
    requires is_flat
  {
    return views.apply([](const auto&... view) { return (view.packed() && ...); });
  }
  LAYOUTS_HD std::size_t offset(std::size_t row) const
    requires is_flat
  {
    return views.first.offset(row);
  }

 private:
  LAYOUTS_HD row_type beside(const row_of<First>& own, [[maybe_unused]] std::size_t row) const {
    return views.apply([&, this](const First& /*view*/, const Others&... other) {
      return row_type{{make(own, other[row]...), 0}, static_cast<std::uint32_t>(own.size()), 1};
    });
  }
};

template <class... Views>
using zip_view = derived_view<detail::join_parts, Views...>;

}  // namespace layouts
