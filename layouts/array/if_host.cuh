// What a layout's header includes: the parts that a view is made of and, unless only views are
// wanted, as under NVRTC, the array that owns one.
#pragma once

#include "layouts/core/field.cuh"
#include "layouts/core/layout.cuh"
#include "layouts/core/plan.cuh"

namespace layouts {

template <class View, class Space = device>
class array;

}  // namespace layouts

#ifndef LAYOUTS_VIEWS_ONLY
#include "layouts/array/array.cuh"
#endif
