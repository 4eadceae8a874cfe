// What the library throws.
#pragma once

#include <stdexcept>

namespace layouts {

/// The base of all. If a CUDA call failed, the message names the call and its sizes.
struct error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Device, pinned or host memory ran out. Nothing has leaked, and the device is still usable.
struct out_of_memory : error {
  using error::error;
};

/// The rows do not suit the layout, or differ from the rows that it was allocated for.
struct shape_error : error {
  using error::error;
};

}  // namespace layouts
