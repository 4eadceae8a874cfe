#include "benchmarks/kernel_files/opaque_split.hpp"

#include "benchmarks/cases/record_layouts.cuh"

namespace layoutbench {
namespace {

using layouts::detail::any_layout;
using layouts::detail::any_view;

/// The usual sizes are constants here, as all are in a program that knows its struct.
void move_part(layouts::direction way, std::byte* host, std::byte* placed, std::size_t bytes) {
  if (bytes == 4) return layouts::move_bytes<layouts::host>(way, host, placed, 4, nullptr);
  if (bytes == 8) return layouts::move_bytes<layouts::host>(way, host, placed, 8, nullptr);
  layouts::move_bytes<layouts::host>(way, host, placed, bytes, nullptr);
}

template <template <class> class Layout, std::size_t Tile>
struct opaque_split {
  using slots = Layout<std::byte>;
  /// Its bytes are the same for any struct.
  using view_type = Layout<layouts::split<opaque<1, 1>, Tile>>;

  view_type view;  // first, since kernels take it from the same address
  const split_element* element;

  static any_view allocate(const void* context, const layouts::extent& shape,
                           layouts::arena& memory) {
    const auto* element = static_cast<const split_element*>(context);
    return any_view(opaque_split{view_type::allocate_for(element->bytes, shape, memory), element});
  }

  static void copy(const any_view& erased, layouts::direction way, std::size_t row,
                   std::span<const layouts::detail::segment> segments) {
    const auto& [view, element] = erased.as<opaque_split>();
    const auto& place = view.values.place;
    for (const auto& segment : segments) {
      const auto placed = view[row++];
      for (std::size_t i = 0; i < segment.count; ++i) {
        const std::size_t slot = placed.first.index + (segment.skip + i) * placed.stride;
        for (const auto [offset, bytes] : element->parts) {
          move_part(
              way, segment.host + i * element->bytes + offset,
              place.column(element->bytes, offset, slot) + place.index_in_column(slot) * bytes,
              bytes);
        }
      }
    }
  }

  static any_layout erase(const split_element& element) {
    return {.element_bytes = element.bytes,
            .counts_slots = layouts::counts_slots<slots>,
            .allocate = allocate,
            .count_slots = layouts::detail::erased<slots>::count_slots,
            .link = layouts::detail::erased<slots>::link,
            .copy = copy,
            .context = &element};
  }
};

template <template <class> class... Layouts>
any_layout find_layout(with_all_fields<Layouts...> /*layouts*/, const view_kind& view,
                       const split_element& element) {
  const names all{Layouts<std::byte>::name...};
  const auto erase = view.fields == "soa"
                         ? std::array{opaque_split<Layouts, 0>::erase...}
                         : std::array{opaque_split<Layouts, layouts::slice_rows>::erase...};
  return erase.at(std::ranges::find(all, view.layout) - all.begin())(element);
}

}  // namespace

any_layout opaque_split_layout(const view_kind& view, const split_element& element) {
  return find_layout(record_layouts{}, view, element);
}

}  // namespace layoutbench
