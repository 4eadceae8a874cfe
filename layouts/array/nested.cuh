// The owner of data of three levels or more, such as vector<vector<vector<T>>>.
//
//   level   [0][2][3]      parent 0 has rows 0 and 1, and parent 1 has row 2
//   inner   abc  d  ef     in any layout
#pragma once

#include <mutex>

#include "layouts/array/array.cuh"
#include "layouts/core/nested.cuh"
#include "layouts/transfer/nested_rows.hpp"

namespace layouts {

template <class Array>
class nested;

namespace detail {

template <class Array>
inline constexpr bool is_nested = false;
template <class Array>
inline constexpr bool is_nested<nested<Array>> = true;

template <class Parents>
consteval bool check_parents() {
  static_assert(has_children<Parents>,
                "layouts::nested takes one more level than its inner array, each with size() and "
                "[], as in vector<vector<vector<T>>>");
  return has_children<Parents>;
}

/// Whether a download into Rows can give every level below the outermost its sizes.
template <class Array, class Rows>
consteval bool resizes_all() {
  if constexpr (!is_nested<Array>) {
    return resizable_row<host_row_of<Rows>>;
  } else if constexpr (has_children<Rows>) {
    return resizable_row<decltype(std::declval<Rows&>()[0])> &&
           resizes_all<typename Array::inner_type, const children_of<Rows>>();
  }
  return false;
}

template <class View>
planned<View, host> make_plan(host /*space*/, const View& rows, int /*device*/,
                              const transfer& how) {
  const shape found =
      shape_from(rows.rows(), length_in<View>{rows}, staging::or_default(how.staging)->threads());
  return {rows, {.shape = found.extent(), .packed = always_flat<View>}};
}

#ifdef __CUDACC__
template <class View>
borrowed<View> make_plan(device /*space*/, const View& rows, int number, const transfer& how) {
  return {rows, number, {}, how.stream};
}
#endif

struct write_length {
  std::uint32_t* lengths;

  template <class Row>
  LAYOUTS_HD void operator()(const Row& row, std::size_t index) const {
    lengths[index] = row.size();
  }
};

/// The level of nesting between a view's rows and its elements.
template <class View, class Space>
placed_nesting<Space> nesting_of(const planned<View, Space>& rows, const transfer& how) {
  std::vector<std::uint32_t> lengths(rows.rows());
  const std::size_t bytes = lengths.size() * sizeof(std::uint32_t);
  const unique_memory<Space> written = allocate_in<Space>(bytes);
  for_each_row(rows, write_length{reinterpret_cast<std::uint32_t*>(written.get())}, launch_on(how));
  Space::copy(lengths.data(), written.get(), bytes, direction::download, how.stream);
  Space::wait(how.stream);
  const auto read = [&](std::size_t first, std::size_t count, std::uint32_t* out) {
    std::memcpy(out, &lengths[first], count * sizeof(*out));
  };
  placed_nesting<Space> placed({lengths.size(), read, "elements"}, {}, how.stream);
  placed.upload(how.stream);
  return placed;
}

}  // namespace detail

/// For example nested<flattened<float>>, or nested<nested<sliced<float>>> for four levels.
/// Move-only, and its views are valid as long as it is, through moves too.
template <class Array>
class nested {
 public:
  using inner_type = Array;
  using space = typename Array::space;
  using value_type = typename Array::value_type;
  using view_type = nested_view<typename Array::view_type>;

  template <class Parents>
    requires(!detail::is_nested<Parents> && detail::has_children<const Parents>)
  explicit nested(const Parents& parents, const options& how = {})
      : nested(parents, staging::or_default(how.staging), how) {}

  template <class Other>
    requires(!detail::is_nested<Other> && !detail::has_children<const Other>)
  explicit nested(const Other& /*wrong*/, const options& /*how*/ = {})
      : inner_(refuse<const Other>()) {}

  /// The same data in another layout.
  template <class Other>
    requires(!std::is_same_v<Other, Array>)
  explicit nested(const nested<Other>& from, const options& how = {}) : inner_(from.inner(), how) {
    place(from.level_.on_host(), how);
  }

  /// Replaces the values. Every level must have the sizes that the array was made for.
  template <class Parents>
  void upload(const Parents& parents, const transfer& how = {}) {
    if constexpr (detail::check_parents<const Parents>()) {
      // The transfer checks the sizes as it goes, if it has rows to go through.
      on_host().total > 0 ? require_count(parents) : require_sizes(parents, how);
      inner_.upload(children(parents), how);
    }
  }

  /// Resizes every level of `parents`, if all allow it. If it refuses them, they are as they were.
  template <class Target>
  void download(Target&& parents, const transfer& how = {}) const {
    using Parents = std::remove_reference_t<Target>;
    if constexpr (detail::check_parents<Parents>()) {
      if constexpr (detail::resizes_all<nested, Parents>()) {
        space::refuse_capture(how.stream, "an upload or a download");
        if (download_as_sized(parents, how)) return;
        if constexpr (detail::resizable<Target>) parents.resize(size());
        require_count(parents);
        detail::for_each_parent(parents, staging::or_default(how.staging)->threads(),
                                [&](auto& own, std::size_t n) { own.resize(on_host().size(n)); });
      } else {
        require_sizes(parents, how);
      }
      inner_.download(children(parents), how);
    }
  }

  std::size_t size() const { return level_.on_host().parents(); }
  int device_number() const { return inner_.device_number(); }

  /// For kernels: view()[parent][child][i].
  view_type view() const { return {inner_.view(), level_.level(), size()}; }

  /// The array of all parents' children. Its view() runs the algorithms at the level below.
  const Array& inner() const { return inner_; }

  /// For the algorithms at this level: a row for each parent, with the elements of all its
  /// children. The first call waits for the stream, to make the plan.
  auto outer(const transfer& how = {}) const {
    const auto below = rows_below(how);
    using Below = typename decltype(below)::bare_type;
    using result = planned<joined_view<Below>, space>;
    const std::scoped_lock lock(outer_->mutex);
    if (!outer_->view) {
      const typename space::guard own(device_number());
      joined_view<Below> joined{over<Below>(below)};
      if constexpr (!always_flat<Below>) {
        outer_->elements = detail::nesting_of(below, how);
        joined.elements = outer_->elements.level();
      }
      const auto made = detail::make_plan(space{}, joined, device_number(), how);
      outer_->view = std::shared_ptr<const result>(std::make_shared<decltype(made)>(made));
      space::wait(how.stream);
    }
    return *static_cast<const result*>(outer_->view.get());
  }

  /// One value for each child, such as the result of reducing inner(), as a view with a row for
  /// each parent. Like layouts::borrow, it waits for the stream.
  template <class T>
  auto by_parent(T* of_children, const transfer& how = {}) const {
    using singles = detail::single_elements<T>;
    return detail::make_plan(space{},
                             joined_view<singles>{over(singles{of_children, on_host().total})},
                             device_number(), how);
  }

 private:
  template <class Other>
  friend class nested;

  struct outer_plan {
    std::mutex mutex;
    detail::placed_nesting<space> elements;
    std::shared_ptr<const void> view;
  };

  /// The staging is held, so that the scan and the upload use the same threads.
  template <class Parents>
  nested(const Parents& parents, const std::shared_ptr<staging>& with, const options& how)
      : nested(parents, detail::table_of(parents, with->threads()), how) {}

  template <class Parents>
  nested(const Parents& parents, const detail::nesting_table& table, const options& how)
      : inner_(detail::children_of<const Parents>{parents, table.level()}, how) {
    place(table, how);
  }

  template <class Other>
  [[noreturn]] static Array refuse() {
    static_cast<void>(detail::check_parents<Other>());
    throw error("not nested rows");  // never compiled, but spares the error above a second one
  }

  void place(const detail::nesting_table& table, const options& how) {
    const typename space::guard own(device_number());
    level_ = {table, how.memory, how.stream};
    level_.upload(how.stream);
  }

  const nesting& on_host() const { return level_.on_host().level(); }

  template <class Parents>
  detail::children_of<Parents> children(Parents& parents) const {
    return {parents, on_host()};
  }

  template <class Below>
  nested_view<Below> over(const Below& below) const {
    return {below, level_.level(), size()};
  }

  auto rows_below([[maybe_unused]] const transfer& how) const {
    if constexpr (detail::is_nested<Array>) {
      return inner_.outer(how);
    } else {
      return inner_.view();
    }
  }

  /// Returns false if a parent has another size. That is rare, so no pass checks them first.
  template <class Parents>
  bool download_as_sized(Parents& parents, const transfer& how) const try {
    if (std::size(parents) != size() || on_host().total == 0) return false;
    inner_.download(children(parents), how);
    return true;
  } catch (const shape_error&) {
    return false;
  }

  template <class Parents>
  void require_count(const Parents& parents) const {
    if (std::size(parents) == size()) return;
    throw shape_error("the host has " + std::to_string(std::size(parents)) +
                      " parents where the array has " + std::to_string(size()));
  }

  template <class Parents>
  void require_sizes(Parents& parents, const transfer& how) const {
    require_count(parents);
    const auto check = [level = on_host()](const auto& own, std::size_t n) {
      if (std::size(own) != level.size(n)) detail::refuse_children(n, std::size(own), level);
    };
    detail::for_each_parent(parents, staging::or_default(how.staging)->threads(), check);
  }

  Array inner_;
  detail::placed_nesting<space> level_;
  std::unique_ptr<outer_plan> outer_ = std::make_unique<outer_plan>();
};

}  // namespace layouts
