// The owner of nested data in any layout. Each layout's header names it: flattened<T> and so on.
#pragma once

#include <memory>
#include <optional>

#include "layouts/array/storage.hpp"

#ifdef __CUDACC__
#include "layouts/transfer/kernels.cuh"
#endif

namespace layouts {

/// Move-only, and frees its memory when destroyed.
template <class View, class Space = device>
class array {
  static_assert(check_layout<View>());
  static_assert(requires { sizeof(Space); }, "device arrays need nvcc; or name layouts::host");

 public:
  using view_type = View;
  using space = Space;
  using value_type = typename View::value_type;
  static_assert(std::is_trivially_copyable_v<value_type>, "elements must be trivially copyable");
  static_assert(alignof(value_type) <= arena::alignment, "elements may be aligned to 256 bytes");

  /// Allocates for `rows` and uploads them.
  template <class Rows>
    requires(!std::is_base_of_v<array, Rows>)
  explicit array(const Rows& rows, const options& how = {})
      : array(rows, std::nullopt, how, staging::or_default(how.staging)) {}

  /// Only allocates. The first upload builds the tables.
  explicit array(const layouts::shape& rows, const options& how = {})
      : storage_(std::make_unique<detail::storage<Space>>(
            detail::erase<View>(), tuned_transfer_for(Space{}, detail::tag<View>{}), rows, how)) {}

  /// Allocates nothing. Throws shape_error if the layout cannot hold the rows.
  static layouts::footprint footprint(const layouts::shape& rows, const options& how = {}) {
    return detail::storage<Space>::measure(detail::erase<View>(), rows, how);
  }

  /// Replaces the values; the rows must have the lengths that the array was allocated for. It is
  /// ordered on the stream, and `rows` may be changed or freed as soon as it returns.
  template <class Rows>
  void upload(const Rows& rows, const transfer& how = {}) {
    using source = detail::source_of<const Rows>;
    static_assert(std::is_same_v<const typename source::element, const value_type>,
                  "the host rows have another element type than the array");
    storage_->upload(source(rows), how);
  }

  /// Copies the values back after the stream's earlier work, resizing `rows` where they allow it.
  /// They are there when it returns.
  template <class Rows>
  void download(Rows&& rows, const transfer& how = {}) {
    using source = detail::source_of<std::remove_reference_t<Rows>>;
    static_assert(std::is_same_v<typename source::element, value_type>,
                  "the host rows are const, or have another element type than the array");
    if constexpr (detail::resizable<Rows>) rows.resize(shape().extent().rows);
    storage_->download(source(rows), how);
  }

  /// Valid as long as the array, through moves too. Kernels may change elements, but not tables.
  planned<View, Space> view() const {
    return {storage_->view().template as<View>(), storage_->plan()};
  }

  const layouts::shape& shape() const { return storage_->shape(); }
  std::vector<std::span<std::byte>> allocations() const { return storage_->allocations(); }

 protected:
  /// Holds on to `with`, so that the scan and the upload use the same threads.
  template <class Rows>
  array(const Rows& rows, std::optional<matrix_size> size, const options& how,
        const std::shared_ptr<staging>& with)
      : array(size ? shape_of(rows, *with).as_matrices(*size) : shape_of(rows, *with), how) {
    upload(rows, {how.stream, how.staging});
  }

 private:
  std::unique_ptr<detail::storage<Space>> storage_;
};

}  // namespace layouts
