// One layout's memory: measuring it, allocating it, and building its tables on the host.
#pragma once

#include <numeric>
#include <optional>
#include <vector>

#include "layouts/structure/any_layout.hpp"

namespace layouts::detail {

/// A layout's arrays, set out from one address.
struct arrangement {
  arena memory;
  any_view view;
  tile_table tiles;
  std::uint64_t* hashes;  // of a device's pointer tables: as they were built, and as they are
  extent shape{};         // as kernels see it, with its tables in the same memory
};

struct placement {
  bool per_record;
  std::uint32_t spacing;
  bool on_device;
};

/// The multiple of elements at which records start, for a multiple of `alignment` bytes.
inline std::uint32_t spacing_for(const any_layout& layout, std::size_t alignment) {
  if (alignment == 0) return 1;
  arena probe(nullptr, 1, false);
  layout.allocate(layout.context, {}, probe);
  if (!probe.has_records()) return 1;
  return static_cast<std::uint32_t>(std::lcm(alignment, layout.element_bytes) /
                                    layout.element_bytes);
}

/// All that follows from a layout, its rows and a recipe before there is any memory.
class blueprint {
 public:
  /// For rows that were measured on the device.
  blueprint(const any_layout& layout, const layouts::extent& rows, placement how)
      : layout_(layout), extent_(rows), how_(how) {
    extent_.spacing = how.spacing;
  }

  blueprint(const any_layout& layout, const layouts::shape& rows, placement how,
            thread_pool& threads)
      : blueprint(layout, rows.extent(), how) {
    learn(rows, threads);
  }

  /// The host needs the lengths for any transfer, and for all calls below but arrange().
  void learn(const layouts::shape& rows, thread_pool& threads) {
    shape_ = rows;
    if (layout_.counts_slots || extent_.spacing > 1) count_slots(threads);
  }
  bool knows_lengths() const { return shape_.has_value(); }

  const any_layout& layout() const { return layout_; }
  const layouts::extent& extent() const { return extent_; }
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): see learn()
  const layouts::shape& shape() const { return *shape_; }

  window_start start_of(std::size_t window) const {
    const std::size_t elements = shape().elements_before(window * window_blocks);
    return {elements, slots_before_.empty() ? elements : slots_before_[window]};
  }

  /// Throws shape_error if the layout cannot hold the rows.
  arrangement arrange(std::byte* base, std::size_t pitch_step) const {
    arena memory(base, pitch_step, how_.per_record);
    const any_view view = layout_.allocate(layout_.context, extent_, memory);
    if (extent_.longest > memory.capacity()) {
      throw shape_error("a row of " + std::to_string(extent_.longest) +
                        " is longer than the capacity of " + std::to_string(memory.capacity()));
    }
    if (memory.overflowed()) throw shape_error("these rows would take more than any memory holds");
    tile_table tiles;
    std::uint64_t* hashes = nullptr;
    if (how_.on_device && extent_.rows > 0) {
      tiles = tiles_for(extent_, layout_.element_bytes);
      tiles.starts = memory.take<position>(tiles.count + 1);
      if (memory.has_records()) hashes = memory.take<std::uint64_t>(2);
    }
    return {memory, view, tiles, hashes};
  }

  /// Writes the tables and tiles of the windows in [first, last).
  void link(const arrangement& placed, const table_writer& tables, std::size_t first = 0,
            std::size_t last = SIZE_MAX) const {
    for_each_window(first, lesser(last, extent_.windows()),
                    [&, this](std::size_t number, const host_window& rows) {
                      layout_.link(rows, placed.view, placed.tiles, start_of(number), tables);
                    });
  }

  /// For host memory.
  void link_in_place(const arrangement& placed, thread_pool& threads) const {
    threads.for_each_range(
        extent_.windows(), extent_.rows * row_header_bytes,
        [&, this](std::size_t first, std::size_t last) { link(placed, {}, first, last); });
  }

 private:
  void for_each_window(std::size_t first, std::size_t last,
                       function_ref<void(std::size_t, const host_window&)> visit) const {
    window_memory memory;
    std::uint32_t lengths[window_rows];
    const listed_in_window length{lengths};
    for (std::size_t number = first; number < last; ++number) {
      shape().for_each_block_in(number, [&](std::size_t block, const block_lengths& found) {
        std::memcpy(lengths + block * block_rows, found.data(), sizeof(found));
      });
      visit(number, {memory, extent_, number, length});
    }
  }

  void count_slots(thread_pool& threads) {
    slots_before_.resize(extent_.windows() + 1);
    const auto count = [&](std::size_t first, std::size_t last) {
      for_each_window(first, last, [&](std::size_t number, const host_window& rows) {
        slots_before_[number] = layout_.count_slots(rows);
      });
    };
    threads.for_each_range(extent_.windows(), extent_.rows * row_header_bytes, count);
    one_thread::scan(slots_before_.data(), static_cast<std::uint32_t>(extent_.windows()));
    extent_.slots = slots_before_.back();
  }

  any_layout layout_;
  layouts::extent extent_;
  placement how_;
  std::optional<layouts::shape> shape_;
  std::vector<std::size_t> slots_before_;  // by window; empty where slots are just elements
};

/// Makes the one allocation that `design` needs, and sets the arrays out in it.
template <class Space>
arrangement allocate_for(const blueprint& design, unique_memory<Space>& memory,
                         const allocator& from, stream_t stream) {
  std::size_t pitch = Space::usual_pitch;
  while (true) {
    const arena wanted = design.arrange(nullptr, pitch).memory;
    if (!wanted.is_pitched()) {
      // Even empty rows start somewhere, and no offset may be added to a null pointer.
      if (wanted.bytes() > 0 || design.extent().rows > 0)
        memory = Space::allocate(greater(wanted.bytes(), 1), arena::alignment, from, stream);
      return design.arrange(memory.get(), pitch);
    }
    // The tables ride in extra lines. How many depends on the pitch, which only the call can tell.
    const std::size_t lines = divide_up(wanted.bytes(), wanted.pitch());
    memory.reset();
    memory = Space::allocate_pitched(wanted.line_bytes(), lines, pitch, from, stream);
    const arrangement placed = design.arrange(memory.get(), pitch);
    if (placed.memory.bytes() <= lines * pitch) return placed;
  }
}

}  // namespace layouts::detail
