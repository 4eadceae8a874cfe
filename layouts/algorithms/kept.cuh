// What a filter asks of its predicate, and where it puts its result, on the host and the device.
#pragma once

#include "layouts/core/operators.cuh"
#include "layouts/schedule/choose.hpp"

namespace layouts::detail {

/// Values and offsets (CSR). Nothing is written past `capacity`, and no offsets if they are null.
template <class T>
struct kept_rows {
  T* values;
  std::size_t capacity;
  void* offsets;
  std::size_t offset_bytes;  // 4 or 8

  LAYOUTS_HD bool has_offsets() const { return offsets != nullptr; }
  LAYOUTS_HD void set_offset(std::size_t row, std::size_t offset) const {
    if (offset_bytes == sizeof(std::uint32_t)) {
      static_cast<std::uint32_t*>(offsets)[row] = static_cast<std::uint32_t>(offset);
    } else {
      static_cast<std::uint64_t*>(offsets)[row] = offset;
    }
  }
  /// How many of `count` values fit from `place` on.
  LAYOUTS_HD std::uint32_t room_for(std::size_t place, std::uint32_t count) const {
    return static_cast<std::uint32_t>(
        lesser<std::size_t>(count, capacity - lesser(place, capacity)));
  }
};

template <class View, class Space>
work_profile profile_of_filter(const planned<View, Space>& data) {
  work_profile work = profile_of_writer(data, can_stage<value_of<View>>);
  work.compacts = true;
  return work;
}

struct element_place {
  std::size_t row;
  std::uint32_t index;
};

#ifdef __CUDACC__

/// keep(x) or keep(x, row, i). Only the second pays for find(), which gives the element's place.
template <class Keep, class T, class Find>
__device__ bool keeps(const Keep& keep, const T& x, [[maybe_unused]] const Find& find) {
  if constexpr (takes_place<Keep, T>) {
    const auto place = find();
    return static_cast<bool>(keep(x, place.row, place.index));
  } else {
    return static_cast<bool>(keep(x));
  }
}

#endif

}  // namespace layouts::detail
