// Rows with spare capacity. Any view is the room, and a counter for each row says how much is used.
//
//   room   a b c .      sizes  [3]
//          d . . .             [1]
//          e f g h             [6]   two items were refused
#pragma once

#include "layouts/core/limits.cuh"
#include "layouts/core/view.cuh"

namespace layouts {

namespace detail {

template <class Counter>
LAYOUTS_HD Counter fetch_add(Counter* counter, std::type_identity_t<Counter> amount) {
#ifdef __CUDA_ARCH__
  return atomicAdd(counter, amount);
#else
  return __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
#endif
}

// NOLINTNEXTLINE(readability-non-const-parameter): the built-in writes it
LAYOUTS_HD inline void raise_to(std::uint32_t* most, std::uint32_t value) {
#ifdef __CUDA_ARCH__
  atomicMax(most, value);
#else
  std::uint32_t seen = __atomic_load_n(most, __ATOMIC_RELAXED);
  while (seen < value && !__atomic_compare_exchange_n(most, &seen, value, /*weak=*/true,
                                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
#endif
}

/// Adds 1 to counters[index], and returns what it was. Lanes that meet at one counter share an
/// atomic, or a crowded row would take them in turn.
LAYOUTS_HD inline std::uint32_t take_ticket(std::uint32_t* counters, std::uint32_t index) {
#if __CUDA_ARCH__ >= 700
  const unsigned same = __match_any_sync(__activemask(), address_of(counters + index));
  unsigned earlier_lanes = 0;
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(earlier_lanes));
  const unsigned rank = __popc(same & earlier_lanes);
  const std::uint32_t first = rank == 0 ? atomicAdd(counters + index, __popc(same)) : 0;
  if (__popc(same) == 1) return first;
  return __shfl_sync(same, first, __ffs(same) - 1) + rank;
#else
  return fetch_add(counters + index, 1);
#endif
}

/// Stores an item at the place that its row's counter has given it, if there is such a place.
template <class Out, class T>
LAYOUTS_HD bool put_in_place(const Out& out, std::uint32_t row, std::uint32_t place,
                             const T& item) {
  if (row < out.rows()) {
    if (const auto room = out.room[row]; place < room.size()) {
      room[place] = item;
      return true;
    }
  }
  if (place >= max_row_length) fetch_add(out.sizes + row, ~0U);  // so that it never wraps
  return false;
}

/// An appender with no room.
struct item_counter {
  std::uint32_t* sizes;
  std::size_t rows;

  template <class T>
  LAYOUTS_HD void push_back(std::size_t row, const T& /*item*/) const {
    take_ticket(sizes, static_cast<std::uint32_t>(lesser(row, rows)));
  }
};

}  // namespace detail

/// What kernels take, by value, to add items to rows. Any number of threads may do so at once.
template <class View>
struct appender {
  View room;
  std::uint32_t* sizes;  // they count refused items too; one more counts those for no row

  LAYOUTS_HD std::size_t rows() const { return room.rows(); }

  /// Returns false if the row is full, or if there is no such row. The array learns of it too.
  LAYOUTS_HD bool push_back(std::size_t row, const value_of<View>& item) const {
    const auto counter = static_cast<std::uint32_t>(lesser(row, rows()));
    return detail::put_in_place(*this, counter, detail::take_ticket(sizes, counter), item);
  }
};

/// The part of each row that is used.
template <class View>
struct used_view {
  using value_type = typename View::value_type;

  View room;
  const std::uint32_t* sizes;

  LAYOUTS_HD std::size_t rows() const { return room.rows(); }
  LAYOUTS_HD auto operator[](std::size_t row) const {
    auto whole = room[row];
    const auto length = lesser<std::uint32_t>(whole.size(), sizes[row]);
    if constexpr (requires { whole.length = length; }) {
      whole.length = length;
      return whole;
    } else {
      return detail::row_part<decltype(whole)>{whole, 0, length};
    }
  }
};

}  // namespace layouts
