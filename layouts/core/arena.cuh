// The one allocation from which a layout takes its arrays.
#pragma once

#include "layouts/core/extent.cuh"
#include "layouts/core/rows.cuh"

namespace layouts {

/// Hands out the parts of one allocation: the values first, once, then any tables. `allocate` runs
/// once on an arena with no memory, to measure it, so it must not touch what it takes.
class arena {
 public:
  static constexpr std::size_t alignment = 256;

  /// `pitch_step` rounds the width of pitched lines up. `per_record` leaves records out.
  LAYOUTS_HD arena(std::byte* base, std::size_t pitch_step, bool per_record)
      : base_(base), pitch_step_(pitch_step), per_record_(per_record) {}

  /// `packed` promises the rows back to back and in order: a transfer is then a plain copy.
  template <class T>
  LAYOUTS_HD T* values(std::size_t count, bool packed = false) {
    packed_ = packed;
    T* first = take<T>(is_split() ? product(round_up(count, slot_multiple_), slot_bytes_) : count);
    value_bytes_ = used_;
    return first;
  }

  /// Before a layout of bytes takes its values: each of those stands for the slot of a record.
  LAYOUTS_HD void split_values(std::size_t slot_bytes, std::size_t slot_multiple) {
    slot_bytes_ = slot_bytes;
    slot_multiple_ = slot_multiple;
  }

  /// Values from cudaMallocPitch.
  template <class T>
  LAYOUTS_HD pitched_lines<T> pitched_values(std::size_t lines, std::size_t width) {
    lines_ = lines;
    line_bytes_ = product(width, sizeof(T));
    pitch_ = round_up(line_bytes_, pitch_step_);
    return {values<std::byte>(product(lines, pitch_)), pitch_};
  }

  /// Values that are reached through pointers. The textbook recipe allocates each record alone.
  template <class T>
  LAYOUTS_HD T* records(std::size_t count, const extent& shape) {
    has_records_ = true;
    return values<T>(per_record_ ? 0 : count, !per_record_ && shape.spacing == 1);
  }

  template <class Entry>
  LAYOUTS_HD Entry* table(std::size_t count) {
    table_bytes_ += product(count, sizeof(Entry));
    return take<Entry>(count);
  }

  /// Small tables that are reached through pointers, like records.
  template <class Entry>
  LAYOUTS_HD Entry* record_tables(std::size_t count) {
    table_bytes_ += product(count, sizeof(Entry));
    return take<Entry>(per_record_ ? 0 : count);
  }

  /// Memory that is neither values nor the layout's tables.
  template <class T>
  LAYOUTS_HD T* take(std::size_t count) {
    const std::size_t start = round_up(used_, alignment);
    used_ = start + product(count, sizeof(T));
    return base_ == nullptr ? nullptr : reinterpret_cast<T*>(base_ + start);
  }

  /// An array of longer rows then throws shape_error.
  LAYOUTS_HD void limit_rows_to(std::size_t capacity) { capacity_ = capacity; }

  LAYOUTS_HD std::size_t capacity() const { return capacity_; }
  LAYOUTS_HD bool overflowed() const { return overflowed_; }
  LAYOUTS_HD std::byte* base() const { return base_; }
  LAYOUTS_HD std::size_t bytes() const { return used_; }
  LAYOUTS_HD std::size_t value_bytes() const { return value_bytes_; }
  LAYOUTS_HD std::size_t table_bytes() const { return table_bytes_; }
  /// All that follows the values.
  LAYOUTS_HD std::byte* tables() const { return base_ + (used_ - bytes_from_tables()); }
  LAYOUTS_HD std::size_t bytes_from_tables() const {
    return used_ - lesser(round_up(value_bytes_, alignment), used_);
  }
  /// Whether the rows' slots are back to back, and whether their bytes are.
  LAYOUTS_HD bool flat() const { return packed_; }
  LAYOUTS_HD bool packed() const { return packed_ && !is_split(); }
  LAYOUTS_HD bool is_split() const { return slot_bytes_ > 0; }
  LAYOUTS_HD bool has_records() const { return has_records_; }
  LAYOUTS_HD bool per_record() const { return has_records_ && per_record_; }
  LAYOUTS_HD bool is_pitched() const { return lines_ * line_bytes_ > 0; }
  LAYOUTS_HD std::size_t lines() const { return lines_; }
  LAYOUTS_HD std::size_t line_bytes() const { return line_bytes_; }
  LAYOUTS_HD std::size_t pitch() const { return pitch_; }

 private:
  static constexpr std::size_t largest_size = ~std::size_t{0};

  // Parts are capped far below the largest size, so that their sum cannot overflow either.
  LAYOUTS_HD std::size_t product(std::size_t count, std::size_t bytes) {
    if (bytes != 0 && count > largest_size / 256 / bytes) overflowed_ = true;
    return count * bytes;
  }

  std::byte* base_;
  std::size_t pitch_step_;
  bool per_record_;
  bool packed_ = false;
  bool has_records_ = false;
  bool overflowed_ = false;
  std::size_t capacity_ = largest_size;
  std::size_t slot_bytes_ = 0;
  std::size_t slot_multiple_ = 1;
  std::size_t used_ = 0;
  std::size_t value_bytes_ = 0;
  std::size_t table_bytes_ = 0;
  std::size_t lines_ = 0;
  std::size_t line_bytes_ = 0;
  std::size_t pitch_ = 0;
};

}  // namespace layouts
