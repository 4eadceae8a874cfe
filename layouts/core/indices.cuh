// One thread's share of a loop.
#pragma once

#include "layouts/core/portable.cuh"

namespace layouts {

/// For a range-for: `next`, `next + step` and so on, below `limit`.
struct index_range {
  std::uint32_t next;
  std::uint32_t step;
  std::uint32_t limit;

  LAYOUTS_HD index_range begin() const { return *this; }
  LAYOUTS_HD std::uint32_t end() const { return limit; }
  LAYOUTS_HD std::uint32_t operator*() const { return next; }
  LAYOUTS_HD void operator++() { next += step; }
  LAYOUTS_HD bool operator!=(std::uint32_t last) const { return next < last; }
};

}  // namespace layouts
