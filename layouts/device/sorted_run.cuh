// One thread's part of a sort: a run of items in its registers.
//
// A `Keys` type says what an item is, how many make a run, and how two compare. A run's length is
// odd, so that neighbouring threads' runs start in different banks of shared memory.
#pragma once

#include "layouts/core/orders.cuh"
#include "layouts/device/packets.cuh"

namespace layouts::detail {

/// Numbers become unsigned integers of the same order, so that an exchange is a min and a max, and
/// the largest integer can pad a short run. Equal items may change places.
template <class T, bool Descending>
struct number_keys {
  using item = std::conditional_t<sizeof(T) <= 4, std::uint32_t, std::uint64_t>;
  static constexpr bool padded = true;
  static constexpr item padding = ~item{0};
  static constexpr std::uint32_t run_length = sizeof(T) <= 4 ? 33 : 17;

  __device__ static bool before(item a, item b) { return a < b; }

  __device__ static item encode(T value) {
    if constexpr (std::is_floating_point_v<T>) {
      const auto bits = same_bytes<item>(value);
      return (bits ^ if_negative(bits) ^ flip) - nans;
    } else {
      return (static_cast<item>(value) ^ flip) & used;
    }
  }

  __device__ static T decode(item key) {
    if constexpr (std::is_floating_point_v<T>) {
      const item bits = (key + nans) ^ flip;
      return same_bytes<T>(bits ^ if_negative(bits));
    } else {
      return static_cast<T>(key ^ flip);
    }
  }

 private:
  static constexpr item used = padding >> 8 * (sizeof(item) - sizeof(T));
  static constexpr item sign = used / 2 + 1;
  static constexpr item flip = (std::is_signed_v<T> ? sign : 0) ^ (Descending ? used : 0);
  /// So many would come before the first infinity. Subtracting wraps them round to the end.
  static constexpr item nans = (item{1} << (sizeof(T) == 8 ? 52 : 23)) - 1;

  /// Negative floats are in reverse order.
  __device__ static item if_negative(item bits) {
    return static_cast<item>(static_cast<std::make_signed_t<item>>(bits) >> (8 * sizeof(T) - 1)) &
           ~sign;
  }
};

/// Any elements in any order. They move whole, and equal ones keep their order.
template <class T, class Key, class Compare>
struct element_keys {
  using item = T;
  static constexpr bool padded = false;
  static constexpr auto run_length =
      static_cast<std::uint32_t>(lesser<std::size_t>(88 / sizeof(T), 16) | 1);

  keyed_order<Key, Compare> order;

  __device__ bool before(const T& a, const T& b) const {
    if constexpr (is_by_less<Compare>) {
      // Only a direct call makes nvcc refuse an operator< that is for the host.
      // NOLINTNEXTLINE(readability-simplify-boolean-expr)
      if (false) static_cast<void>(order.key(a) < order.key(b));
    }
    return order.compare(order.key(a), order.key(b));
  }
  __device__ static T encode(const T& value) { return value; }
  __device__ static T decode(const T& value) { return value; }
};

template <class Keys, std::uint32_t Length = Keys::run_length>
struct sorted_run {
  using item = typename Keys::item;
  uninitialized<item, Length> items;

  /// Takes item_at(i) for i below `count`, which may pass Length.
  template <class ItemAt>
  __device__ void fill(std::uint32_t count, const ItemAt& item_at) {
#pragma unroll
    for (std::uint32_t i = 0; i < Length; ++i) {
      if constexpr (Keys::padded) items[i] = Keys::padding;
      if (i < count) items[i] = item_at(i);
    }
  }

  template <class Put>
  __device__ void for_each(std::uint32_t count, const Put& put) const {
#pragma unroll
    for (std::uint32_t i = 0; i < Length; ++i) {
      if (i < count) put(i, items[i]);
    }
  }

  /// Whether the first `count` are in order, and come no earlier than `previous`.
  __device__ bool follows(const Keys& keys, const item& previous, std::uint32_t count) const {
    bool ordered = !keys.before(items[0], previous);
#pragma unroll
    for (std::uint32_t i = 1; i < Length; ++i) {
      if (Keys::padded || i < count) ordered &= !keys.before(items[i], items[i - 1]);
    }
    return ordered;
  }

  __device__ void sort([[maybe_unused]] const Keys& keys, [[maybe_unused]] std::uint32_t count) {
    if constexpr (Keys::padded) {
      merge_odd_even<1, 1>();
      if constexpr (Length % 2 == 1) {
#pragma unroll
        for (std::uint32_t i = Length - 1; i > 0; --i) exchange(i - 1, i);
      }
    } else {
      // Odd-even transposition, which is stable as it exchanges only neighbours.
#pragma unroll 1
      for (std::uint32_t round = 0; round < Length; round += 2) {
        transpose<0>(keys, count);
        transpose<1>(keys, count);
      }
    }
  }

  /// Sorts items that first fall and then rise: Batcher's bitonic merge.
  template <std::uint32_t Distance = Length - 1>
  __device__ void sort_bitonic() {
#pragma unroll
    for (std::uint32_t i = 0; i + Distance < Length; ++i) {
      if ((i & Distance) == 0) exchange(i, i + Distance);
    }
    if constexpr (Distance > 1) sort_bitonic<Distance / 2>();
  }

 private:
  static constexpr std::uint32_t power_of_two = Length - Length % 2;

  __device__ void exchange(std::uint32_t low, std::uint32_t high) {
    const item least = min(items[low], items[high]);
    items[high] = max(items[low], items[high]);
    items[low] = least;
  }

  /// Batcher's odd-even merge sort, from the step that merges sorted stretches of Width.
  template <std::uint32_t Width, std::uint32_t Distance>
  __device__ void merge_odd_even() {
#pragma unroll
    for (std::uint32_t i = 0; i + Distance < power_of_two; ++i) {
      const bool same_merge = i / (2 * Width) == (i + Distance) / (2 * Width);
      if (same_merge && ((i & Distance) == 0) == (Distance == Width)) exchange(i, i + Distance);
    }
    if constexpr (Distance > 1) {
      merge_odd_even<Width, Distance / 2>();
    } else if constexpr (2 * Width < power_of_two) {
      merge_odd_even<2 * Width, 2 * Width>();
    }
  }

  template <std::uint32_t First>
  __device__ void transpose(const Keys& keys, std::uint32_t count) {
#pragma unroll
    for (std::uint32_t i = First + 1; i < Length; i += 2) {
      if (i < count && keys.before(items[i], items[i - 1])) {
        const item later = items[i - 1];
        items[i - 1] = items[i];
        items[i] = later;
      }
    }
  }
};

}  // namespace layouts::detail
