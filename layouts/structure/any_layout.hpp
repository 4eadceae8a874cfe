// A layout with its type erased, so that allocation and transfers are compiled once for all
// layouts and element types. Calls are for many rows at a time.
#pragma once

#include <array>
#include <new>
#include <span>

#include "layouts/host/walk.hpp"
#include "layouts/structure/shape.hpp"
#include "layouts/structure/window.cuh"

namespace layouts::detail {

class any_view {
 public:
  template <class View>
  explicit any_view(const View& view) {
    static_assert(sizeof(View) <= sizeof(bytes_), "a view may have at most 256 bytes");
    std::memcpy(bytes_.data(), &view, sizeof(View));
  }

  template <class View>
  const View& as() const {
    return *std::launder(reinterpret_cast<const View*>(bytes_.data()));
  }

  /// The view as a kernel's argument.
  const void* bytes() const { return bytes_.data(); }

 private:
  alignas(std::max_align_t) std::array<std::byte, 256> bytes_;
};

struct listed_in_window {
  const std::uint32_t* lengths;
  LAYOUTS_HD std::uint32_t operator()(std::size_t i) const { return lengths[i]; }
};

using host_window = window<one_thread, listed_in_window>;

/// Copies between the segments of host rows, from `first_row` on, and a view of host memory.
using row_copier = void (*)(const any_view&, direction, std::size_t first_row,
                            std::span<const segment>);

struct any_layout {
  std::size_t element_bytes;
  bool counts_slots;
  any_view (*allocate)(const void* context, const extent&, arena&);
  std::size_t (*count_slots)(const host_window&);
  void (*link)(const host_window&, const any_view&, const tile_table&, window_start,
               const table_writer&);
  // These are for a view of host memory.
  std::uint64_t (*hash_rows)(const any_view&, std::size_t first, std::size_t last);
  row_copier copy;
  const void* context = nullptr;  // describes an element that is known only at run time
};

template <class View>
struct erased {
  using T = typename View::value_type;

  static any_view allocate(const void* /*context*/, const extent& shape, arena& memory) {
    return any_view(View::allocate(shape, memory));
  }

  static std::size_t count_slots(const host_window& rows) { return rows.count_slots<View>(); }

  static void link(const host_window& rows, const any_view& view, const tile_table& tiles,
                   window_start before, const table_writer& tables) {
    rows.link(view.as<View>(), tiles, before, tables);
  }

  static std::uint64_t hash_rows(const any_view& view, std::size_t first, std::size_t last) {
    std::uint64_t sum = 0;
    for (; first < last; ++first) sum += hash_of_row(view.as<View>(), first);
    return sum;
  }

  static void copy(const any_view& view, direction way, std::size_t row,
                   std::span<const segment> segments) {
    for (segment part : segments) {
      const auto move = [&](T* placed, std::uint32_t count) {
        move_bytes<host>(way, part.host, placed, count * sizeof(T), nullptr);
        part.host += count * sizeof(T);
      };
      const auto placed = view.as<View>()[row++];
      if constexpr (has_proxies<row_of<View>>) {
        T* records = reinterpret_cast<T*>(part.host);
        for (std::size_t i = 0; i < part.count; ++i) {
          if (way == direction::upload) placed[part.skip + i] = records[i];
          if (way == direction::download) records[i] = placed[part.skip + i];
        }
      } else {
        for_each_stretch(placed, part.skip, part.skip + part.count, move);
      }
    }
  }
};

template <class View>
any_layout erase() {
  using of = erased<View>;
  return {sizeof(typename of::T),
          counts_slots<View>,
          of::allocate,
          of::count_slots,
          of::link,
          of::hash_rows,
          of::copy};
}

}  // namespace layouts::detail
