// The default operator and transform of a reduction, usable on the host and the device.
#pragma once

#include "layouts/core/portable.cuh"

namespace layouts {

struct plus {
  template <class T>
  LAYOUTS_HD T operator()(const T& a, const T& b) const {
    return static_cast<T>(a + b);
  }
};

struct identity {
  template <class T>
  LAYOUTS_HD T operator()(const T& value) const {
    return value;
  }
};

}  // namespace layouts
