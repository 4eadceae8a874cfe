// Records whose members lie apart. A layout still gives each record its slot.
//
//   aos     x y z x y z x y z x y z
//   soa     x x x x y y y y z z z z
//   tiled   x x y y z z x x y y z z     with 32 records in each tile
#pragma once

#include "layouts/core/layout.cuh"
#include "layouts/core/members.cuh"

namespace layouts {

/// In place of T, it makes a layout keep the members of Tile records together, or of all for 0.
template <class T, std::size_t Tile>
struct split {};

template <class T>
using aos = T;
template <class T>
using soa = split<T, 0>;
template <class T>
using tiled = split<T, slice_rows>;

namespace detail {

template <class T>
inline constexpr bool is_split = false;
template <class T, std::size_t Tile>
inline constexpr bool is_split<split<T, Tile>> = true;

template <class T>
concept is_open_struct = std::is_class_v<T> && !std::is_final_v<T> && !std::is_const_v<T>;

template <class T>
concept can_split = is_open_struct<T> && (names_members<T> || shows_members<T>);

template <class T>
LAYOUTS_HD consteval bool check_split() {
  static_assert(is_open_struct<T>, "soa and tiled take a struct that is neither final nor const");
  if constexpr (is_open_struct<T>) {
    static_assert(can_split<T>,
                  "name this struct's members: template <> inline constexpr auto "
                  "layouts::fields_of<S> = layouts::fields<&S::x, &S::y>;");
  }
  return is_open_struct<T>;
}

/// T, or after its error a struct that causes no more.
template <class T>
using split_record = std::conditional_t<check_split<T>(), T, slice_summary>;

/// The Place of split records. The member at byte n of a record has its column n bytes for each
/// record into the tile, so padding keeps its room, and is never read.
template <class T, std::size_t Tile>
struct columns {
  using value_type = T;
  /// Columns then start at whole cache lines.
  static constexpr std::size_t slot_multiple = Tile == 0 ? 128 : Tile;

  std::byte* base;
  std::size_t slots;

  /// Where a part's column starts, within the tile of this slot, and the slot's index there.
  LAYOUTS_HD std::byte* column(std::size_t record_bytes, std::size_t offset,
                               std::size_t slot) const {
    if constexpr (Tile == 0) {
      return base + offset * slots;
    } else {
      return base + slot / Tile * (Tile * record_bytes) + offset * Tile;
    }
  }
  LAYOUTS_HD static std::size_t index_in_column(std::size_t slot) {
    if constexpr (Tile == 0) {
      return slot;
    } else {
      return slot % Tile;
    }
  }

  template <class Part>
  LAYOUTS_HD Part* find(std::size_t offset, std::size_t slot) const {
    static_assert(alignof(Part) <= slot_multiple, "tiled members may be aligned to 32 bytes");
    return reinterpret_cast<Part*>(column(sizeof(T), offset, slot)) + index_in_column(slot);
  }

  // NOLINTNEXTLINE(readability-const-return-type): see proxy
  LAYOUTS_HD const proxy<columns> at(std::size_t slot) const { return {*this, slot}; }
  LAYOUTS_HD std::uintptr_t address(std::size_t slot) const {
    return address_of(find<unsigned>(0, slot));
  }

  LAYOUTS_HD T load(std::size_t slot) const {
    uninitialized<T> record;
    memset(static_cast<void*>(record.at), 0, sizeof(T));
    for_each_part(record[0], [&, this]<class Part>(Part& part, std::size_t offset) {
      part = *find<Part>(offset, slot);
    });
    return record[0];
  }

  LAYOUTS_HD void store(std::size_t slot, T record) const {
    for_each_part(record, [&, this]<class Part>(Part& part, std::size_t offset) {
      *find<Part>(offset, slot) = part;
    });
  }

  LAYOUTS_HD void store_changes(std::size_t slot, const T& before, T after) const {
    for_each_part(after, [&, this]<class Part>(Part& part, std::size_t offset) {
      uninitialized<Part> old;
      memcpy(static_cast<void*>(old.at), reinterpret_cast<const std::byte*>(&before) + offset,
             sizeof(Part));
      detail::store_changes(find<Part>(offset, slot), old[0], part);
    });
  }
};

}  // namespace detail

/// The rows of Slots, a layout of bytes, with values[n] as the element for its n-th byte.
template <class Slots, class Pointer>
struct slotted_view : Slots {
  using value_type = typename detail::referred<decltype(*some<Pointer>())>::type;
  /// One column of a split array, whose plan is for whole records.
  static constexpr bool inherits_plan = std::is_pointer_v<Pointer>;

  std::byte* first_slot;
  Pointer values;

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): the same rows, of other elements
  LAYOUTS_HD auto operator[](std::size_t row) const { return in_slots(Slots::operator[](row)); }
  LAYOUTS_HD auto stored_at(std::size_t n) const {
    return in_slots(detail::stored_at<Slots>(*this, n));
  }
  LAYOUTS_HD auto padding(std::size_t n) const
    requires has_padding<Slots>
  {
    return in_slots(Slots::padding(n));
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  template <class Other>
  LAYOUTS_HD slotted_view<Slots, Other> with_values(Other others) const {
    return {*this, first_slot, others};
  }

 private:
  LAYOUTS_HD auto in_slots(const contiguous_row<std::byte>& row) const {
    return detail::row_from(values + static_cast<std::size_t>(row.elements - first_slot),
                            row.length);
  }
  LAYOUTS_HD auto in_slots(const strided_row<std::byte>& row) const {
    const Pointer first = values + static_cast<std::size_t>(row.first - first_slot);
    if constexpr (std::is_pointer_v<Pointer>) {
      return strided_row<value_type>{first, row.length, row.stride};
    } else {
      return indirect_row<decltype(first.place), true>{first, row.length, row.stride};
    }
  }
};

/// What Layout<split<T, Tile>> derives from, if Layout has all its rows in one array of values.
template <template <class> class Layout, class T, std::size_t Tile>
struct split_view : slotted_view<Layout<std::byte>,
                                 indirect_pointer<detail::columns<detail::split_record<T>, Tile>>> {
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): it calls that one
  LAYOUTS_HD static Layout<split<T, Tile>> allocate(const extent& shape, arena& memory) {
    return allocate_for(sizeof(T), shape, memory);
  }

  /// The view's bytes depend on nothing of T but its size.
  LAYOUTS_HD static Layout<split<T, Tile>> allocate_for(std::size_t record_bytes,
                                                        const extent& shape, arena& memory) {
    memory.split_values(record_bytes, detail::columns<T, Tile>::slot_multiple);
    const auto slots = Layout<std::byte>::allocate(shape, memory);
    return {{{slots, memory.base(), {{memory.base(), memory.value_bytes() / record_bytes}, 0}}}};
  }
};

}  // namespace layouts
