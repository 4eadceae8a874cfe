// The layouts that can keep the fields of a record apart.
#pragma once

#include "layouts/all.cuh"

namespace layoutbench {

template <template <class> class... Layouts>
struct with_all_fields {
  template <class T>
  using views =
      layouts::type_list<Layouts<T>..., Layouts<layouts::soa<T>>..., Layouts<layouts::tiled<T>>...>;
};

using record_layouts =
    with_all_fields<layouts::flattened_view, layouts::padded_view, layouts::sorted_sliced_view>;

}  // namespace layoutbench
