// A view of someone else's device memory, together with a plan of its own.
#pragma once

#include <new>

#include "layouts/structure/survey.cuh"
#include "layouts/structure/tile_cache.hpp"

namespace layouts {

namespace detail {

/// Shares memory on the host. In a kernel, whose launch has copied only its bytes, it does nothing.
class keep_alive {
  using owner = std::shared_ptr<void>;

 public:
  explicit keep_alive(const owner& memory) { new (bytes_) owner(memory); }
  LAYOUTS_HD keep_alive([[maybe_unused]] const keep_alive& other) {
#ifndef __CUDA_ARCH__
    new (bytes_) owner(other.get());
#endif
  }
  keep_alive& operator=(const keep_alive& other) {
    if (this != &other) const_cast<owner&>(get()) = other.get();
    return *this;
  }
  LAYOUTS_HD ~keep_alive() {  // NOLINT(modernize-use-equals-default): not on the host
#ifndef __CUDA_ARCH__
    get().~owner();
#endif
  }

 private:
  const owner& get() const { return *std::launder(reinterpret_cast<const owner*>(bytes_)); }

  alignas(owner) std::byte bytes_[sizeof(owner)];
};

}  // namespace detail

/// Copies share the plan. The rows' memory stays its owner's, and their lengths must not change.
template <class View>
class borrowed : public planned<View, device> {
 public:
  /// With no plan, for a launch that cannot wait for one.
  explicit borrowed(const View& rows)
      : planned<View, device>{rows, {.shape = {.rows = rows.rows()}, .device = device::current()}},
        tiles_(nullptr) {}

  /// Waits for the stream, to learn the lengths.
  borrowed(const View& rows, int number, const allocator& from, stream_t stream) : borrowed(rows) {
    using T = typename View::value_type;
    const device::guard own(number);
    device::refuse_capture(stream, "layouts::borrow");
    const detail::survey<detail::no_tables<T>, detail::length_in<View>> found(
        {{rows}, {.rows = rows.rows()}, false, number}, 1, from, stream);
    const detail::row_summary& whole = found.whole();
    if (whole.origin > PTRDIFF_MAX) throw shape_error("the first offset is negative");

    detail::tile_table tiles = detail::tiles_for(found.shape(), sizeof(T));
    tiles.origin = whole.origin;
    const auto kept = std::make_shared<all_tiles>();
    kept->own = device::allocate((tiles.count + 1) * sizeof(detail::position),
                                 alignof(detail::position), from, stream);
    tiles.starts = reinterpret_cast<detail::position*>(kept->own.get());
    found.link({}, found.shape(), tiles);
    tiles_ = detail::keep_alive(kept);
    const bool packed = whole.gaps <= tiles.count / 4;  // most tiles then have no gap
    this->plan = {found.shape(), packed, !packed && whole.wide_gaps > whole.gaps / 2,
                  tiles,         false,  number,
                  &kept->others};
  }

  /// The same rows, each read as a row-major matrix, for as_batch().
  borrowed as_matrices(matrix_size size) const { return as_matrices(matrix_sizes(size)); }
  /// Mixed sizes go to the device, and it waits for them.
  borrowed as_matrices(const matrix_sizes& sizes, stream_t stream = nullptr) const {
    const extent rows = sizes.applied_to(this->plan.shape);
    const device::guard own(this->plan.device);
    const std::shared_ptr<all_sizes> kept(new all_sizes{tiles_, {sizes, {}, stream}});
    kept->placed.upload(stream);
    if (!rows.equal_matrices()) device::wait(stream);
    borrowed batch(*this, detail::keep_alive(kept));
    batch.plan.shape = kept->placed.in(rows);
    batch.plan.sizes = kept->placed.on_host();
    return batch;
  }

  /// Valid as long as this object or a copy of it.
  planned<View, device> view() const& { return *this; }
  /// The view of a temporary keeps the plan alive itself.
  borrowed view() && { return *this; }

  /// A view that is derived from this one keeps the plan alive too.
  template <class Other>  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  LAYOUTS_HD borrowed<Other> with_view(const Other& view) const {
    return {{view, this->plan}, tiles_};
  }

 private:
  template <class Other>
  friend class borrowed;

  struct all_tiles {
    unique_memory<device> own;
    detail::tile_cache others;
  };
  struct all_sizes {
    detail::keep_alive tiles;
    detail::placed_sizes<device> placed;
  };

  LAYOUTS_HD borrowed(const planned<View, device>& rows, const detail::keep_alive& tiles)
      : planned<View, device>(rows), tiles_(tiles) {}

  detail::keep_alive tiles_;
};

}  // namespace layouts
