#include "benchmarks/kernel_files/opaque_layouts.hpp"

#include <array>
#include <utility>

#include "benchmarks/config.hpp"
#include "layouts/all.cuh"

namespace layoutbench {
namespace {

using layouts::type_list;
using layouts::detail::any_layout;
using layouts::detail::erased;

template <class T>
using views_of = layouts::all_views<T, LAYOUTBENCH_CAPACITIES>;

/// Up to this, alignment changes nothing in any layout.
constexpr std::size_t plain_alignment = alignof(std::uint32_t);

struct table_entry {
  const char* name = nullptr;  // null for none
  std::size_t capacity = 0;
  bool only_matrices = false;
  any_layout layout{};
};

/// Each size costs build time. So it takes from `Small` what does not depend on the size, and
/// leaves out what only arrays in host memory need.
template <class View, class Small, bool OnlyMatrices>
constexpr table_entry entry_for() {
  table_entry entry{View::name, 0, OnlyMatrices};
  if constexpr (requires { View::capacity; }) entry.capacity = View::capacity;
  entry.layout = {.element_bytes = sizeof(typename View::value_type),
                  .counts_slots = layouts::counts_slots<View>,
                  .allocate = erased<View>::allocate,
                  .count_slots = erased<Small>::count_slots,
                  .link = erased<View>::link,
                  .copy = erased<View>::copy};
  return entry;
}

/// A wider alignment matters only to a layout that puts its elements in a struct.
template <class View, class Small>
constexpr std::array<table_entry, 2> entries_for() {
  using layouts::matrix_view;
  if constexpr (alignof(typename View::value_type) > plain_alignment &&
                !requires { View::capacity; }) {
    return {};
  } else if constexpr (std::is_same_v<View, matrix_view<View>>) {
    return {entry_for<View, Small, false>()};
  } else {
    return {entry_for<View, Small, false>(),
            entry_for<matrix_view<View>, matrix_view<Small>, true>()};
  }
}

template <class... Views, class... Small>
constexpr auto table_for(type_list<Views...> /*views*/, type_list<Small...> /*same of bytes*/) {
  return std::array{entries_for<Views, Small>()...};
}

using table = decltype(table_for(views_of<std::byte>{}, views_of<std::byte>{}));

template <std::size_t Bytes, std::size_t Alignment>
constexpr table table_of = table_for(views_of<opaque<Bytes, Alignment>>{}, views_of<std::byte>{});

template <std::size_t Bytes, std::size_t Alignment>
constexpr const table* table_if_built() {
  if constexpr (is_opaque_size(Bytes) && Bytes % Alignment == 0) return &table_of<Bytes, Alignment>;
  return nullptr;
}

template <std::size_t Alignment>
const table& table_by_size(std::size_t bytes) {
  static constexpr auto tables = []<std::size_t... Steps>(std::index_sequence<Steps...>) {
    return std::array{table_if_built<(Steps + 1) * Alignment, Alignment>()...};
  }(std::make_index_sequence<largest_opaque_bytes / Alignment>{});
  return *tables.at(bytes / Alignment - 1);
}

const table& find_table(std::size_t bytes, std::size_t alignment) {
  if (alignment == 8) return table_by_size<8>(bytes);
  if (alignment == 16) return table_by_size<16>(bytes);
  if (alignment == largest_opaque_alignment) return table_by_size<largest_opaque_alignment>(bytes);
  return table_by_size<1>(bytes);
}

}  // namespace

any_layout opaque_layout(const view_kind& view, const value_format& element) {
  for (const auto& entries : find_table(element.bytes, view.capacity ? element.alignment : 1)) {
    for (const table_entry& each : entries) {
      if (each.name != nullptr && each.name == view.layout &&
          each.capacity == view.capacity.value_or(0) && each.only_matrices == view.only_matrices) {
        return each.layout;
      }
    }
  }
  throw std::logic_error(view.layout + " is not one of the library's layouts");
}

}  // namespace layoutbench
