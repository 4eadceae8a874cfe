// A layout with its type erased, so that allocation and transfers are compiled once for all
// layouts and element types. Calls are for many rows at a time.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "layouts/core/plan.cuh"
#include "layouts/transfer/source.hpp"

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

 private:
  alignas(std::max_align_t) std::array<std::byte, 256> bytes_;
};

/// Calls visit(first, count) for each stretch of neighbouring elements in [begin, end) of a row.
template <class Row, class Visit>
void for_each_stretch(const Row& row, std::uint32_t begin, std::uint32_t end, const Visit& visit) {
  if constexpr (contiguous<Row>) {
    if (begin < end) visit(row.elements + begin, end - begin);
  } else if constexpr (folded<Row>) {
    std::uint32_t column = begin % row.width;
    for (std::uint32_t line = begin / row.width; begin < end; ++line, column = 0) {
      const std::uint32_t count = std::min(row.width - column, end - begin);
      visit(row.lines[line] + column, count);
      begin += count;
    }
  } else {
    for (; begin < end; ++begin) visit(&row[begin], 1U);
  }
}

struct any_layout {
  std::size_t element_bytes;
  any_view (*allocate)(const extent&, arena&);
  std::size_t (*slots)(std::uint32_t length, std::uint32_t slice_longest);  // may be null
  void (*link)(const any_view&, std::span<const row_place>, const table_writer&);
  /// For a view of host memory.
  void (*copy)(const any_view&, direction, std::size_t first_row, std::span<const segment>);
};

template <class View>
struct erased {
  using T = typename View::value_type;

  static any_view allocate(const extent& shape, arena& memory) {
    return any_view(View::allocate(shape, memory));
  }

  static constexpr decltype(any_layout::slots) slots() {
    if constexpr (counts_slots<View>) {
      return [](std::uint32_t length, std::uint32_t slice_longest) -> std::size_t {
        return View::slots(length, slice_longest);
      };
    }
    return nullptr;
  }

  static void link(const any_view& view, std::span<const row_place> rows,
                   const table_writer& tables) {
    for (const row_place& row : rows) view.as<View>().link(row, tables);
  }

  static void copy(const any_view& view, direction way, std::size_t row,
                   std::span<const segment> segments) {
    for (segment part : segments) {
      for_each_stretch(view.as<View>()[row++], part.skip, part.skip + part.count,
                       [&](T* placed, std::uint32_t count) {
                         move_bytes<host>(way, part.host, placed, count * sizeof(T), nullptr);
                         part.host += count * sizeof(T);
                       });
    }
  }
};

template <class View>
any_layout erase() {
  using of = erased<View>;
  return {sizeof(typename of::T), of::allocate, of::slots(), of::link, of::copy};
}

}  // namespace layouts::detail
