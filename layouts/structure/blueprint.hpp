// One layout's memory: measuring it, allocating it, and building its tables on the host.
#pragma once

#include <numeric>
#include <vector>

#include "layouts/structure/any_layout.hpp"

namespace layouts::detail {

/// The room of a row in a layout that does not count slots itself.
LAYOUTS_HD inline std::size_t spaced(std::uint32_t length, std::uint32_t spacing) {
  return spacing == 1 ? length : round_up<std::size_t>(length, spacing);
}

/// A layout's arrays, set out from one address.
struct arrangement {
  arena memory;
  any_view view;
  tile_table tiles;
};

struct placement {
  bool per_record;
  std::size_t record_alignment;
  bool tiled;  // for the `balanced` schedule
};

/// All that follows from a layout, a shape and a recipe before there is any memory.
class blueprint {
 public:
  blueprint(const any_layout& layout, const layouts::shape& rows, placement how,
            thread_pool& threads)
      : layout_(layout), shape_(rows), extent_(rows.extent()), how_(how) {
    if (how.record_alignment > 0 && arrange(nullptr, 1).memory.has_records()) {
      extent_.spacing = static_cast<std::uint32_t>(
          std::lcm(how.record_alignment, layout.element_bytes) / layout.element_bytes);
    }
    if (layout.slots != nullptr || extent_.spacing > 1) count_slots(threads);
  }

  const any_layout& layout() const { return layout_; }
  const layouts::shape& shape() const { return shape_; }
  const layouts::extent& extent() const { return extent_; }

  std::size_t slots_before(std::size_t block) const {
    return slots_before_.empty() ? shape_.elements_before(block) : slots_before_[block];
  }

  arrangement arrange(std::byte* base, std::size_t pitch_step) const {
    arena memory(base, pitch_step, how_.per_record);
    const any_view view = layout_.allocate(extent_, memory);
    const tiling cut(layout_.element_bytes);
    tile_table tiles;
    if (how_.tiled && extent_.rows > 0) {
      tiles.count = divide_up(shape_.work(cut.row_weight), cut.size);
      tiles.starts = memory.take<position>(tiles.count + 1);
      if (extent_.longest > cut.slack)
        tiles.partials = memory.take<std::uint64_t>(tiles.count * partial_words);
    }
    return {memory, view, tiles};
  }

  /// Writes the tables and tiles of blocks [first, last), as link_kernel does on the device.
  void link(const arrangement& placed, std::size_t first, std::size_t last,
            const table_writer& tables) const {
    block_places places;
    for (std::size_t block = first; block < last; ++block) {
      place_rows(block, slots_before(block), places);
      const std::span<const row_place> rows(places.data(), shape_.rows_in(block));
      layout_.link(placed.view, rows, tables);
      if (how_.tiled) start_tiles(placed.tiles, shape_.elements_before(block), rows, tables);
    }
  }

  void link(const arrangement& placed, const table_writer& tables) const {
    link(placed, 0, shape_.blocks(), tables);
  }

 private:
  using block_places = std::array<row_place, block_rows>;

  /// Returns the slot after the block.
  std::size_t place_rows(std::size_t block, std::size_t slot, block_places& places) const {
    const block_lengths lengths = shape_.lengths_in(block);
    const bool own_slots = layout_.slots != nullptr;
    for (std::size_t slice = 0; slice < shape_.rows_in(block); slice += slice_rows) {
      const std::uint32_t* first = &lengths[slice];
      const std::uint32_t longest = own_slots ? *std::max_element(first, first + slice_rows) : 0;
      for (std::size_t i = slice; i < slice + slice_rows; ++i) {
        places[i] = {block * block_rows + i, lengths[i], slot};
        slot +=
            own_slots ? layout_.slots(lengths[i], longest) : spaced(lengths[i], extent_.spacing);
      }
    }
    return slot;
  }

  void start_tiles(const tile_table& tiles, std::size_t element, std::span<const row_place> rows,
                   const table_writer& tables) const {
    const tiling cut(layout_.element_bytes);
    std::size_t tile = divide_up(cut.work_before(element, rows[0].index), cut.size);
    for (const row_place& row : rows) {
      for (; tile * cut.size < cut.work_before(element + row.length, row.index + 1); ++tile) {
        tiles.set(tile, cut.start(tile, element, static_cast<std::uint32_t>(row.index), row.length),
                  tables);
      }
      element += row.length;
    }
    if (rows.back().index + 1 == extent_.rows) tiles.set(tile, end_of(extent_), tables);
  }

  void count_slots(thread_pool& threads) {
    slots_before_.resize(shape_.blocks() + 1);
    const auto count = [&](std::size_t first, std::size_t last) {
      block_places places;
      for (std::size_t block = first; block < last; ++block) {
        slots_before_[block] = place_rows(block, 0, places);
      }
    };
    threads.for_each_range(shape_.blocks(), extent_.rows * row_header_bytes, count);
    std::exclusive_scan(slots_before_.begin(), slots_before_.end(), slots_before_.begin(),
                        std::size_t{0});
    extent_.slots = slots_before_.back();
  }

  any_layout layout_;
  layouts::shape shape_;
  layouts::extent extent_;
  placement how_;
  std::vector<std::size_t> slots_before_;  // by block; empty where slots are just elements
};

/// Makes the one allocation that `design` needs, and sets the arrays out in it.
template <class Space>
arrangement allocate_for(const blueprint& design, unique_memory<Space>& memory) {
  std::size_t pitch = Space::usual_pitch;
  while (true) {
    const arena wanted = design.arrange(nullptr, pitch).memory;
    if (!wanted.is_pitched()) {
      memory = allocate_in<Space>(wanted.bytes());
      return design.arrange(memory.get(), pitch);
    }
    // The tables ride in extra lines. How many depends on the pitch, which only the call can tell.
    const std::size_t lines = divide_up(wanted.bytes(), wanted.pitch());
    memory.reset();
    const pitched_allocation made = Space::allocate_pitched(wanted.line_bytes(), lines);
    memory.reset(static_cast<std::byte*>(made.memory));
    pitch = made.pitch;
    const arrangement placed = design.arrange(memory.get(), pitch);
    if (placed.memory.bytes() <= lines * pitch) return placed;
  }
}

}  // namespace layouts::detail
