// Several arrays with the same row lengths as one view.
#pragma once

#include "layouts/algorithms/arguments.cuh"
#include "layouts/core/zip.cuh"
#include "layouts/host/error.hpp"

namespace layouts {

/// Each element is a zipped<A, B, ...> of the views' elements, which may be in different layouts.
/// Throws shape_error if the lengths differ. It is read-only if any of the views is.
template <class First, class... Others>
auto zip(const First& first, const Others&... others) {
  if constexpr (!(detail::check_view<First>() && ... && detail::check_view<Others>())) {
  } else if constexpr (sizeof...(Others) < 1 || sizeof...(Others) > 3) {
    static_assert(sizeof(First) == 0, "zip takes two to four views; for more, zip the zips");
  } else if constexpr (!(detail::has_plan<First> && ... && detail::has_plan<Others>)) {
    static_assert(sizeof(First) == 0, "zip takes the view() of arrays, or of layouts::borrow");
  } else if constexpr (!(std::is_same_v<detail::space_of<First>, detail::space_of<Others>> &&
                         ...)) {
    static_assert(sizeof(First) == 0, "zip takes views of one memory: the host's or a device's");
  } else {
    if (!(first.plan.shape.same_lengths(others.plan.shape) && ...))
      throw shape_error("zip needs the same row lengths in all its views");
    if (((first.plan.device != others.plan.device) || ...))
      throw error("zip needs all its views on one device");
    using view = zip_view<typename First::bare_type, typename Others::bare_type...>;
    const decltype(view::views) views{first, others...};
    // The first view's offsets serve all, and borrowed ones may start anywhere.
    const std::size_t shifts[] = {0, (others.plan.tiles.origin - first.plan.tiles.origin)...};
    auto joined = first.with_view(view{{{}, views, shifts}, {}, views});
    joined.plan.packed = (first.plan.packed && ... && others.plan.packed);
    joined.plan.sparse = (first.plan.sparse || ... || others.plan.sparse);
    return joined;
  }
}

}  // namespace layouts
