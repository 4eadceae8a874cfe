// The owner of nested data in any layout. Each layout's header names it: flattened<T> and so on.
#pragma once

#include <memory>
#include <optional>

#include "layouts/array/if_host.cuh"
#include "layouts/array/padding.cuh"
#include "layouts/array/storage.hpp"
#include "layouts/transfer/members.cuh"

namespace layouts {

namespace detail {

template <class Source>
concept is_structure = requires(const Source& rows) { rows.is_measured; };

template <class Rows, class T>
consteval bool check_rows_of() {
  if constexpr (has_plan<Rows> || owns_view<Rows>) {
    static_assert(
        sizeof(Rows) == 0,
        "a transfer takes host rows; between arrays, use layouts::copy(from.view(), to.view())");
  } else if constexpr (check_host_rows<Rows>()) {
    constexpr bool same = std::is_same_v<const host_element_of<Rows>, const T>;
    constexpr bool deeper = requires(host_element_of<Rows> inner) { std::size(inner); };
    static_assert(same || !deeper,
                  "these rows have one more level: use layouts::nested<layouts::flattened<T>>, or "
                  "any other layout");
    static_assert(same || deeper, "the host rows have another element type than the array");
    return same;
  }
  return false;
}

/// The host's rows hold whole records, or only the one member.
template <class Rows, class T, auto... Pointers>
consteval bool check_members_in() {
  constexpr bool members = sizeof...(Pointers) > 0 && (leads_into<Pointers, T> && ...);
  static_assert(members, "name members of the array's elements: layouts::fields<&S::x, &S::y>");
  if constexpr (members) {
    if constexpr (check_host_rows<Rows>()) {
      using Host = const host_element_of<Rows>;
      constexpr bool same =
          std::is_same_v<Host, const T> ||
          (sizeof...(Pointers) == 1 && (std::is_same_v<Host, const member_type<Pointers>> && ...));
      static_assert(same, "the host rows must hold the array's elements, or the one member named");
      return same;
    }
  }
  return false;
}

}  // namespace detail

/// Move-only, and frees its memory when destroyed.
template <class View, class Space>
class array {
  static_assert((static_cast<void>(check_layout<View>()), true));  // it makes its own errors
  static_assert(requires { sizeof(Space); }, "device arrays need nvcc; or name layouts::host");

 public:
  using view_type = View;
  using space = Space;
  using value_type = typename View::value_type;
  static_assert(!detail::is_split<value_type>,
                "soa and tiled are for flattened, padded, transposed, sliced and sorted_sliced");
  static_assert(std::is_trivially_copyable_v<value_type>, "elements must be trivially copyable");
  static_assert(!std::is_const_v<value_type>,
                "an array's elements cannot be const; a borrowed view's can");
  static_assert(alignof(value_type) <= arena::alignment, "elements may be aligned to 256 bytes");

  /// Host rows are uploaded, and an array or a view is converted. A structure gives an array that
  /// is ready for kernels to fill. A shape only allocates, and the first upload builds the tables.
  template <class Source>
    requires(!std::is_base_of_v<array, Source>)
  explicit array(const Source& source, const options& how = {})
      : array(source, std::nullopt, how) {}

  template <class Source, class Value>
  array(const Source& source, pad_with<Value> padding, const options& how = {})
      : array(source, std::nullopt, how) {
    fill_padding(padding.value, how.transfer());
  }

  /// Allocates nothing. Throws shape_error if the layout cannot hold the rows.
  static layouts::footprint footprint(const layouts::shape& rows, const options& how = {}) {
    return storage::measure(detail::erase<View>(), rows, how);
  }

  /// Replaces the values; the rows must have the lengths that the array was allocated for. It is
  /// ordered on the stream, and `rows` may be changed or freed as soon as it returns.
  template <class Rows>
  void upload(const Rows& rows, const transfer& how = {}) {
    if constexpr (detail::check_rows_of<const Rows, value_type>())
      storage_->upload(detail::source_of<const Rows>(rows), how);
  }

  /// The same for some members of the elements, from host rows of whole elements or of one member.
  template <class Rows, auto... Pointers>
  void upload(const Rows& rows, field_list<Pointers...> /*members*/, const transfer& how = {}) {
    if constexpr (detail::check_members_in<const Rows, value_type, Pointers...>()) {
      const auto chosen = choose<const Rows, Pointers...>();
      storage_->upload(detail::source_of<const Rows>(rows, SIZE_MAX, &chosen), how);
    }
  }

  /// Copies the values back after the stream's earlier work, resizing `rows` where they allow it.
  /// They are there when it returns. If it refuses the rows, they are as they were.
  template <class Target>
  void download(Target&& rows, const transfer& how = {}) const {
    if constexpr (detail::check_rows_of<std::remove_reference_t<Target>, value_type>())
      download_to<Target>(rows, nullptr, how);
  }

  /// The same for some members. The host's other members keep their values.
  template <class Target, auto... Pointers>
  void download(Target&& rows, field_list<Pointers...> /*members*/,
                const transfer& how = {}) const {
    using Rows = std::remove_reference_t<Target>;
    if constexpr (detail::check_members_in<Rows, value_type, Pointers...>()) {
      const auto chosen = choose<Rows, Pointers...>();
      download_to<Target>(rows, &chosen, how);
    }
  }

  /// The padding, if the layout has any, keeps this value through later uploads.
  void fill_padding([[maybe_unused]] const value_type& value,
                    [[maybe_unused]] const transfer& how = {}) {
    if constexpr (has_padding<View>) {
      const auto fill = [](const storage& owner, const void* kept, stream_t stream) {
        detail::fill_padding<Space>(owner.view().template as<View>(), owner.plan(),
                                    owner.placed().memory.value_bytes() / sizeof(value_type),
                                    *static_cast<const value_type*>(kept), stream);
      };
      storage_->keep_padding(fill, &value, how.stream);
    }
  }

  /// Valid as long as the array, through moves too. Kernels may change elements, but not tables.
  planned<View, Space> view() const {
    return {storage_->view().template as<View>(), storage_->plan()};
  }

  const layouts::extent& extent() const { return storage_->extent(); }
  int device_number() const { return storage_->device_number(); }
  std::vector<std::span<std::byte>> allocations() const { return storage_->allocations(); }

 protected:
  template <class Source>
  array(const Source& source, const std::optional<matrix_sizes>& size, const options& how) {
    if constexpr (std::is_same_v<Source, layouts::shape>) {
      allocate(size ? source.as_matrices(*size) : source, how);
    } else if constexpr (std::is_same_v<Source, matrix_sizes>) {
      allocate(detail::shape_for(source, staging::or_default(how.staging)->threads()), how);
      storage_->build_tables(how.transfer());
    } else if constexpr (detail::is_structure<Source>) {
      build(source, size, how);
    } else if constexpr (detail::owns_view<Source>) {
      convert(source.view(), size, how);
    } else if constexpr (has_rows<Source> && !detail::indexable<const Source>) {
      convert(source, size, how);
    } else if constexpr (detail::check_rows_of<const Source, value_type>()) {
      // Held, so that the scan and the upload use the same threads.
      const std::shared_ptr<staging> with = staging::or_default(how.staging);
      const layouts::shape rows = shape_of(source, *with);
      allocate(size ? rows.as_matrices(*size) : rows, how);
      upload(source, how.transfer());
    }
  }

 private:
  using storage = detail::storage<Space>;

  template <class Rows, auto... Pointers>
  static detail::chosen_members choose() {
    using Host = std::remove_const_t<detail::host_element_of<Rows>>;
    return detail::choose_members<View, Space, Host, Pointers...>();
  }

  template <class Target, class Rows>
  void download_to(Rows& rows, const detail::chosen_members* chosen, const transfer& how) const {
    if constexpr (std::is_const_v<detail::host_element_of<Rows>>) {
      static_assert(sizeof(Rows) == 0, "a download changes the host rows, and these are const");
    } else if constexpr (detail::resizable<Target>) {
      const std::size_t before = std::size(rows);
      if (before < extent().rows) rows.resize(extent().rows);
      try {
        storage_->download(detail::source_of<Rows>(rows, extent().rows, chosen), how);
      } catch (...) {
        rows.resize(before);
        throw;
      }
      rows.resize(extent().rows);
    } else {
      storage_->download(detail::source_of<Rows>(rows, SIZE_MAX, chosen), how);
    }
  }

  template <class Rows, class... Sizes>
  void allocate(const Rows& rows, const options& how, const Sizes&... sizes) {
    storage_.reset(new storage(detail::erase<View>(), detail::kernels_for<View, Space>(), rows, how,
                               sizes...));
  }

  template <class From>
  void convert(const From& from, const std::optional<matrix_sizes>& size, const options& how) {
    if constexpr (detail::check_copy<From, planned<View, Space>>()) {
      const launch order = detail::launch_on(how);
      const auto& source = detail::with_plan(from, order);
      build(structure_of(source), size, how);
      detail::run_copy(source, view(), order);
    }
  }

  template <class Length, class Other>
  void build(const structure<Length, Other>& rows, const std::optional<matrix_sizes>& given,
             const options& how) {
    // Rows stay matrices unless they are given other sizes.
    const std::optional<matrix_sizes>& size = given ? given : rows.sizes;
    if constexpr (!std::is_same_v<Other, Space>) {
      static_assert(sizeof(Length) == 0, "the lengths must be in the same memory as the array");
    } else if constexpr (std::is_same_v<Space, host>) {
      const layouts::shape found = detail::shape_from(rows.shape.rows, rows.length,
                                                      staging::or_default(how.staging)->threads());
      allocate(size ? found.as_matrices(*size) : found, how);
      storage_->build_tables(how.transfer());
    } else {
#ifdef __CUDACC__
      if (how.device >= 0 && how.device != rows.device)
        throw error("an array of device data is on that data's device, " +
                    std::to_string(rows.device));
      options there = how;
      there.device = rows.device;
      const device::guard own(rows.device);
      device::refuse_capture(how.stream, "the making of an array");
      const detail::survey<View, Length> found(
          rows, storage::placement_for(detail::erase<View>(), how).spacing, how.memory, how.stream);
      allocate(size ? size->applied_to(found.shape()) : found.shape(), there, size);
      storage_->upload_sizes(how.stream);
      // A small download copies the padding too, which compute-sanitizer would find unwritten.
      const arena& memory = storage_->placed().memory;
      if (!memory.packed() && memory.value_bytes() > 0 &&
          memory.value_bytes() < staging::most_direct_bytes)
        detail::fill_bytes(memory.base(), 0, memory.value_bytes(), how.stream);
      found.link(storage_->view().template as<View>(), storage_->placed().shape,
                 storage_->placed().tiles);
      storage_->tables_are_built(how.stream);
#endif
    }
  }

  std::unique_ptr<storage> storage_;
};

}  // namespace layouts
