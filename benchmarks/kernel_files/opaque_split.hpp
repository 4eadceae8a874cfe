// The host's part of the layouts under soa and tiled, for a struct that it knows only as bytes.
#pragma once

#include "benchmarks/kernel_files/kernel_file.hpp"
#include "layouts/structure/any_layout.hpp"

namespace layoutbench {

struct split_element {
  std::size_t bytes = 0;
  std::vector<element_part> parts;  // needed only to copy elements
};

/// It points to `element`, which must outlive it.
layouts::detail::any_layout opaque_split_layout(const view_kind& view,
                                                const split_element& element);

}  // namespace layoutbench
