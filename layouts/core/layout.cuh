// What a layout is made of. A layout is a view with three more members:
//
//   name                     what the benchmark calls it
//   allocate(extent, arena)  takes its arrays from the arena and returns the view over them
//   link(row, tables)        writes one row's entries into its tables, on the host or the device
//
// and perhaps `slots(length, slice_longest)`, if rows take other room than their length.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>

#include "layouts/core/view.cuh"
#include "layouts/host/error.hpp"

namespace layouts {

/// Rows are grouped in slices of this many: one for each thread of a warp.
inline constexpr std::uint32_t slice_rows = 32;

/// A shape in a few numbers.
struct extent {
  std::size_t rows = 0;
  std::size_t elements = 0;
  std::uint32_t shortest = 0;
  std::uint32_t longest = 0;
  // Both 0 unless each row is a matrix.
  std::uint32_t height = 0;
  std::uint32_t width = 0;
  std::uint32_t spacing = 1;  // records start at multiples of this many elements
  std::size_t slots = 0;      // the room that all rows take, in elements

  bool equal_rows() const { return shortest == longest; }
};

/// What `link` is told about a row.
struct row_place {
  std::size_t index;
  std::uint32_t length;
  std::size_t start;  // the slots that the rows before it take
};

/// Lines of equal width, `pitch` bytes apart.
template <class T>
struct pitched_lines {
  std::byte* first;
  std::size_t pitch;

  LAYOUTS_HD T* operator[](std::size_t line) const {
    return reinterpret_cast<T*>(first + line * pitch);
  }
};

/// Hands out the parts of one allocation: the values first, once, then any tables. `allocate` runs
/// once on an arena with no memory, to measure it, so it must not touch what it takes.
class arena {
 public:
  static constexpr std::size_t alignment = 256;

  /// `pitch_step` rounds the width of pitched lines up. `per_record` leaves records out.
  arena(std::byte* base, std::size_t pitch_step, bool per_record)
      : base_(base), pitch_step_(pitch_step), per_record_(per_record) {}

  /// `packed` promises the rows back to back and in order: a transfer is then a plain copy.
  template <class T>
  T* values(std::size_t count, bool packed = false) {
    packed_ = packed;
    T* first = take<T>(count);
    value_bytes_ = used_;
    return first;
  }

  /// Values from cudaMallocPitch.
  template <class T>
  pitched_lines<T> pitched_values(std::size_t lines, std::size_t width) {
    lines_ = lines;
    line_bytes_ = product(width, sizeof(T));
    pitch_ = round_up(line_bytes_, pitch_step_);
    return {values<std::byte>(product(lines, pitch_)), pitch_};
  }

  /// Values that are reached through pointers. The textbook recipe allocates each record alone.
  template <class T>
  T* records(std::size_t count, const extent& shape) {
    has_records_ = true;
    return values<T>(per_record_ ? 0 : count, !per_record_ && shape.spacing == 1);
  }

  template <class Entry>
  Entry* table(std::size_t count) {
    table_bytes_ += product(count, sizeof(Entry));
    return take<Entry>(count);
  }

  /// Small tables that are reached through pointers, like records.
  template <class Entry>
  Entry* record_tables(std::size_t count) {
    table_bytes_ += product(count, sizeof(Entry));
    return take<Entry>(per_record_ ? 0 : count);
  }

  /// Memory that is neither values nor the layout's tables.
  template <class T>
  T* take(std::size_t count) {
    const std::size_t start = round_up(used_, alignment);
    used_ = start + product(count, sizeof(T));
    return base_ == nullptr ? nullptr : reinterpret_cast<T*>(base_ + start);
  }

  std::byte* base() const { return base_; }
  std::size_t bytes() const { return used_; }
  std::size_t value_bytes() const { return value_bytes_; }
  std::size_t table_bytes() const { return table_bytes_; }
  /// All that follows the values.
  std::byte* tables() const { return base_ + (used_ - bytes_from_tables()); }
  std::size_t bytes_from_tables() const {
    return used_ - std::min(round_up(value_bytes_, alignment), used_);
  }
  bool packed() const { return packed_; }
  bool has_records() const { return has_records_; }
  bool per_record() const { return has_records_ && per_record_; }
  bool is_pitched() const { return lines_ * line_bytes_ > 0; }
  std::size_t lines() const { return lines_; }
  std::size_t line_bytes() const { return line_bytes_; }
  std::size_t pitch() const { return pitch_; }

 private:
  // Parts are capped far below the largest size, so that their sum cannot overflow either.
  static std::size_t product(std::size_t count, std::size_t bytes) {
    constexpr std::size_t largest_part = std::numeric_limits<std::size_t>::max() / 256;
    if (bytes != 0 && count > largest_part / bytes) {
      throw shape_error(std::to_string(count) + " items of " + std::to_string(bytes) +
                        " bytes are more than any memory holds");
    }
    return count * bytes;
  }

  std::byte* base_;
  std::size_t pitch_step_;
  bool per_record_;
  bool packed_ = false;
  bool has_records_ = false;
  std::size_t used_ = 0;
  std::size_t value_bytes_ = 0;
  std::size_t table_bytes_ = 0;
  std::size_t lines_ = 0;
  std::size_t line_bytes_ = 0;
  std::size_t pitch_ = 0;
};

namespace detail {

/// How the textbook recipe gives each record an allocation of its own.
class record_allocator {
 public:
  virtual void* record(std::size_t bytes, std::size_t alignment) = 0;
  virtual void* record_table(std::size_t bytes) = 0;
  /// Where on the host the entry for this address waits for its upload.
  virtual void* image_of(const void* entry) = 0;

 protected:
  ~record_allocator() = default;
};

}  // namespace detail

/// What `link` writes with. Entries go through it because they may be written to a host image of
/// the device's memory, and records because the textbook recipe allocates them there and then.
struct table_writer {
  std::uintptr_t shift = 0;  // from an entry's address to where it is written
  detail::record_allocator* separate = nullptr;

  static table_writer shifted(const std::byte* tables, const std::byte* image) {
    return {reinterpret_cast<std::uintptr_t>(image) - reinterpret_cast<std::uintptr_t>(tables)};
  }

  template <class Entry>
  LAYOUTS_HD void store(Entry* at, const std::type_identity_t<Entry>& entry) const {
#ifndef __CUDA_ARCH__
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the two addresses are in different memories
    void* image = reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(at) + shift);
    at = static_cast<Entry*>(separate != nullptr ? separate->image_of(at) : image);
#endif
    *at = entry;
  }

  /// The address of a record of `count` elements, whose place among `records` is `start`.
  template <class T>
  LAYOUTS_HD T* record(T* records, std::size_t start, [[maybe_unused]] std::size_t count) const {
#ifndef __CUDA_ARCH__
    if (separate != nullptr)
      return static_cast<T*>(separate->record(count * sizeof(T), alignof(T)));
#endif
    return records + start;
  }

  /// The same for a table of pointers, which must be filled before the next is taken.
  template <class T>
  LAYOUTS_HD T** record_table(T** tables, std::size_t start,
                              [[maybe_unused]] std::size_t count) const {
#ifndef __CUDA_ARCH__
    if (separate != nullptr) return static_cast<T**>(separate->record_table(count * sizeof(T*)));
#endif
    return tables + start;
  }
};

/// Row lengths for the padded layouts. Equal rows need no table.
struct length_table {
  std::uint32_t* entries;
  std::uint32_t longest;
  bool equal;

  static length_table allocate(const extent& shape, arena& memory) {
    const bool equal = shape.equal_rows();
    return {memory.table<std::uint32_t>(equal ? 0 : shape.rows), shape.longest, equal};
  }

  LAYOUTS_HD std::uint32_t operator[](std::size_t row) const {
    return equal ? longest : entries[row];
  }

  LAYOUTS_HD void link(const row_place& row, const table_writer& tables) const {
    if (!equal) tables.store(entries + row.index, row.length);
  }
};

template <class View>
concept is_named = requires {
  { View::name } -> std::convertible_to<const char*>;
};

template <class View>
concept allocates = requires(const extent& shape, arena& memory) {
  { View::allocate(shape, memory) } -> std::same_as<View>;
};

template <class View>
concept links = requires(const View& view, const row_place& row, const table_writer& tables) {
  view.link(row, tables);
};

template <class View>
concept counts_slots = requires(std::uint32_t length) { View::slots(length, length); };

template <class View>
concept layout = view<View> && is_named<View> && allocates<View> && links<View>;

/// `layout<View>`, with one short error for each member that is missing.
template <class View>
consteval bool check_layout() {
  static_assert(std::is_trivially_copyable_v<View>, "a view must be trivially copyable");
  static_assert(counts_rows<View>, "a view needs rows() const");
  static_assert(has_sized_rows<View>,
                "a view needs operator[](row) const, giving a row with size()");
  static_assert(!has_sized_rows<View> || has_elements<View>,
                "a view needs value_type, and view[row][i] must be a value_type&");
  static_assert(is_named<View>, "a layout needs static constexpr const char* name");
  static_assert(allocates<View>, "a layout needs static allocate(const extent&, arena&)");
  static_assert(links<View>, "a layout needs link(const row_place&, const table_writer&) const");
  return layout<View>;
}

}  // namespace layouts
