// The whole library, and the list of its layouts.
#pragma once

#include "layouts/algorithms/all.cuh"
#include "layouts/array/matrices.cuh"
#include "layouts/double_pointer.cuh"
#include "layouts/embedded.cuh"
#include "layouts/flattened.cuh"
#include "layouts/padded.cuh"
#include "layouts/pitched.cuh"
#include "layouts/pointer_structs.cuh"
#include "layouts/sliced.cuh"
#include "layouts/transposed.cuh"

#ifdef __CUDACC__
#include "layouts/deep_copy.cuh"
#endif

namespace layouts {

template <class... Types>
struct type_list {};

/// A layout listed here is tested and benchmarked. `embedded` comes once for each capacity.
template <class T, std::size_t... Capacities>
using all_views = type_list<pointer_structs_view<T>,          //
                            double_pointer_view<T>,           //
                            pitched_view<T>,                  //
                            flattened_view<T>,                //
                            embedded_view<T, Capacities>...,  //
                            padded_view<T>,                   //
                            transposed_view<T>,               //
                            sliced_view<T>>;

}  // namespace layouts
