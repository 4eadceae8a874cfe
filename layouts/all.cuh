// The whole library, and the list of its layouts. Under NVRTC, only what kernels can use.
#pragma once

#include "layouts/algorithms/fold.cuh"
#include "layouts/core/borrowed_views.cuh"
#include "layouts/core/matrices.cuh"
#include "layouts/core/nested.cuh"
#include "layouts/double_pointer.cuh"
#include "layouts/embedded.cuh"
#include "layouts/flattened.cuh"
#include "layouts/padded.cuh"
#include "layouts/pitched.cuh"
#include "layouts/pointer_structs.cuh"
#include "layouts/sliced.cuh"
#include "layouts/sorted_sliced.cuh"
#include "layouts/transposed.cuh"

#ifndef LAYOUTS_VIEWS_ONLY
#include "layouts/algorithms/scan.cuh"
#include "layouts/algorithms/softmax.cuh"
#include "layouts/array/matrices.cuh"
#include "layouts/array/nested.cuh"
#include "layouts/array/new_rows.cuh"
#include "layouts/growable.cuh"
#ifdef __CUDACC__
#include "layouts/array/borrow.cuh"
#include "layouts/deep_copy.cuh"
#endif
#endif

namespace layouts {

template <class... Types>
struct type_list {};

/// A layout listed here is tested and benchmarked. The simplest to program against come first, and
/// `embedded` comes once for each capacity.
template <class T, std::size_t... Capacities>
using all_views = type_list<flattened_view<T>,                //
                            padded_view<T>,                   //
                            pitched_view<T>,                  //
                            embedded_view<T, Capacities>...,  //
                            double_pointer_view<T>,           //
                            pointer_structs_view<T>,          //
                            transposed_view<T>,               //
                            sliced_view<T>,                   //
                            sorted_sliced_view<T>>;

}  // namespace layouts
