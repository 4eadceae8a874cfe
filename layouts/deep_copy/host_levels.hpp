// A deep copy's buffers on the host. A level is one kind of buffer: the structs, what one of their
// pointers leads to, what a pointer in that leads to, and so on.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "layouts/structure/any_layout.hpp"
#include "layouts/transfer/kernels.cuh"
#include "layouts/transfer/source.hpp"

namespace layouts::detail {

[[noreturn]] inline void refuse_size() {
  throw shape_error("a struct has a size that is negative, or more than any memory holds");
}

[[noreturn]] inline void refuse_null() {
  throw shape_error("a struct has a size but a null pointer");
}

template <class... Factors>
std::size_t product_of(Factors... factors) {
  std::int64_t product = 1;
  if (((static_cast<std::int64_t>(factors) < 0 ||
        __builtin_mul_overflow(product, static_cast<std::int64_t>(factors), &product)) ||
       ...))
    refuse_size();
  return static_cast<std::size_t>(product);
}

inline std::byte* pointer_at(const std::byte* place) {
  std::byte* pointer = nullptr;
  std::memcpy(static_cast<void*>(&pointer), place, sizeof(pointer));
  return pointer;
}

/// Neighbouring elements of one buffer, after its first `skip`.
struct element_run {
  const std::byte* first;
  std::size_t count;
  std::size_t skip;
  const std::byte* holder;  // the element that points to the buffer
};

struct size_reader {
  virtual ~size_reader() = default;
  /// Of the buffer that the i-th of the holders points to.
  virtual std::size_t size(const element_run& holders, std::size_t i) const = 0;
  /// All their buffers, in one quick loop. Unless `sized`, they seem empty.
  virtual void read(element_run holders, bool sized, segment* out) const = 0;
};

/// A member pointer of any type.
struct member_name {
  const void* type;
  std::size_t offset;

  bool operator==(const member_name&) const = default;
};

/// Level 0 is the structs, and each other comes after its parent.
struct level {
  std::size_t element_bytes;
  std::size_t alignment;
  bool writable;
  any_layout layout;
  layout_kernels kernels;
  std::size_t parent = 0;  // each of whose elements points to one buffer of this level
  std::size_t offset = 0;  // of that pointer
  // NOLINTBEGIN(readability-redundant-member-init): or -Wextra warns
  std::shared_ptr<const size_reader> sizes{};
  std::vector<member_name> path{};
  std::vector<std::size_t> children{};
  // NOLINTEND(readability-redundant-member-init)
  bool is_table = false;  // of a T**
  bool repeats = false;   // its elements are like its parent's, as in a list or a tree
};

/// One set of structs. With the shapes of the levels above, it finds any buffer by its number.
struct host_levels {
  std::span<const level> levels;
  std::span<const shape> shapes;
  std::span<const std::byte> structs;

  std::size_t elements_in(std::size_t number) const {
    return number == 0 ? structs.size() / levels[0].element_bytes
                       : shapes[number].extent().elements;
  }
  std::size_t buffers_in(std::size_t number) const { return elements_in(levels[number].parent); }

  /// Visits `count` elements of a level, in order. It goes by the shapes and reads no size, since a
  /// download may be changing those.
  void for_each_run(std::size_t number, std::size_t first, std::size_t count,
                    function_ref<void(const element_run&)> visit) const {
    const level& own = levels[number];
    if (number == 0)
      return visit({structs.data() + first * own.element_bytes, count, first, nullptr});
    const shape& rows = shapes[number];
    const position from = rows.locate(first, 0);
    const std::size_t buffers = rows.locate(first + count - 1, 0).row - from.row + 1;
    std::size_t row = from.row;
    std::size_t skip = from.skip;
    block_lengths lengths = rows.lengths_in(row / block_rows);
    for_each_run(own.parent, row, buffers, [&](const element_run& holders) {
      for (std::size_t i = 0; i < holders.count; ++i, ++row) {
        if (row % block_rows == 0) lengths = rows.lengths_in(row / block_rows);
        const std::size_t taken = lesser(lengths[row % block_rows] - skip, count);
        if (taken == 0) continue;
        const std::byte* holder = holders.first + i * levels[own.parent].element_bytes;
        const std::byte* start = pointer_at(holder + own.offset);
        if (start == nullptr) refuse_null();
        visit({start + skip * own.element_bytes, taken, skip, holder});
        count -= taken;
        skip = 0;
      }
    });
  }

  /// Calls visit(place of the pointer, bytes) for each buffer that a run of the parent level
  /// points to.
  template <class Visit>
  void for_each_buffer(std::size_t number, const element_run& holders, const Visit& visit) const {
    const level& own = levels[number];
    for (std::size_t i = 0; i < holders.count; ++i) {
      visit(holders.first + i * levels[own.parent].element_bytes + own.offset,
            product_of(own.sizes->size(holders, i), own.element_bytes));
    }
  }
};

/// A level's buffers as host rows. The structs are a few long rows, since a row's length has a
/// limit. A download keeps the host's pointers.
class level_rows final : public source {
 public:
  level_rows(const host_levels& host, std::size_t number, direction way)
      : host_(host), number_(number), upload_(way == direction::upload) {
    if (upload_ || own().children.empty()) return;
    is_pointer_.resize(own().element_bytes / sizeof(void*));
    for (const std::size_t child : own().children)
      is_pointer_[host.levels[child].offset / sizeof(void*)] = 1;
  }

  std::size_t rows() const override {
    return number_ == 0 ? divide_up(host_.elements_in(0), long_row) : host_.buffers_in(number_);
  }

  void lengths(std::size_t first, std::size_t count, std::uint32_t* out) const override {
    std::array<segment, block_rows> found;
    for (std::size_t done = 0; done < count; done += found.size()) {
      const std::size_t more = lesser(count - done, found.size());
      segments(first + done, more, found.data());
      for (std::size_t i = 0; i < more; ++i) out[done + i] = found[i].count;
    }
  }

  void segments(std::size_t first, std::size_t count, segment* out) const override {
    if (number_ > 0) {
      // A size may depend on the values, as strlen's does, so a download that changes them reads
      // none.
      return host_.for_each_run(own().parent, first, count, [&](const element_run& holders) {
        own().sizes->read(holders, /*sized=*/upload_, std::exchange(out, out + holders.count));
      });
    }
    for (std::size_t row = first; row < first + count; ++row) {
      *out++ = {structs() + row * long_row * own().element_bytes,
                saturated(lesser(long_row, host_.elements_in(0) - row * long_row)), 0};
    }
  }

  std::byte* flat() const override { return number_ == 0 && !merges() ? structs() : nullptr; }
  bool resizes_rows() const override { return false; }
  void resize(std::size_t /*first*/, std::size_t /*count*/,
              const std::uint32_t* /*lengths*/) const override {}
  bool merges() const override { return !is_pointer_.empty(); }

  void merge(std::byte* host, const std::byte* downloaded, std::size_t bytes) const override {
    const std::span<const std::uint8_t> words = is_pointer_;
    for (std::size_t at = 0; at < bytes;) {
      for (const std::uint8_t is_pointer : words) {
        if (is_pointer == 0) std::memcpy(host + at, downloaded + at, sizeof(void*));
        at += sizeof(void*);
      }
    }
  }

 private:
  static constexpr std::size_t long_row = std::size_t{1} << 31;

  const level& own() const { return host_.levels[number_]; }
  std::byte* structs() const { return const_cast<std::byte*>(host_.structs.data()); }

  host_levels host_;
  std::size_t number_;
  bool upload_;
  std::vector<std::uint8_t> is_pointer_;  // for each word of an element
};

/// Memory that is on both sides.
struct region {
  std::byte* host;
  std::byte* device;
  std::size_t bytes;
  bool writable;
};

/// The structs come first in a list of these, and each buffer after the one that points to it.
struct buffer : region {
  std::size_t alignment;
  std::size_t level;
  std::size_t parent;
  std::size_t offset;  // of the pointer, in the parent
};

/// Stretches of addresses.
class interval_set {
 public:
  /// Adds [begin, end), and calls visit(from, to) for each part of it that is new.
  template <class Visit>
  void add(std::uintptr_t begin, std::uintptr_t end, const Visit& visit) {
    auto known = ends_.upper_bound(begin);
    if (known != ends_.begin() && std::prev(known)->second >= begin) --known;
    std::uintptr_t done = begin;
    for (; known != ends_.end() && known->first <= end; known = ends_.erase(known)) {
      if (known->first > done) visit(done, known->first);
      begin = lesser(begin, known->first);
      done = greater(done, known->second);
    }
    if (done < end) visit(done, end);
    ends_.emplace_hint(known, begin, greater(done, end));
  }

 private:
  std::map<std::uintptr_t, std::uintptr_t> ends_;  // by start
};

/// Follows every pointer, once even if its struct is shared or on a cycle. It needs no shapes.
inline std::vector<buffer> list_buffers(const host_levels& host) {
  std::vector<buffer> all{
      {{const_cast<std::byte*>(host.structs.data()), nullptr, host.structs.size(), true},
       host.levels[0].alignment,
       0,
       0,
       0}};
  std::vector<interval_set> followed(host.levels.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    const buffer parent = all[i];
    const level& own = host.levels[parent.level];
    const std::size_t kind = own.repeats ? own.parent : parent.level;
    if (parent.bytes == 0 || host.levels[kind].children.empty()) continue;
    const std::uintptr_t start = address_of(parent.host);
    const std::byte* holder =
        i == 0 ? nullptr : all[parent.parent].host + parent.offset - own.offset;
    const auto follow = [&](std::uintptr_t from, std::uintptr_t to) {
      const element_run holders{parent.host + (from - start), (to - from) / own.element_bytes,
                                (from - start) / own.element_bytes, holder};
      for (const std::size_t number : host.levels[kind].children) {
        const level& child = host.levels[number];
        host.for_each_buffer(number, holders, [&](const std::byte* place, std::size_t bytes) {
          if (bytes > 0 && pointer_at(place) == nullptr) refuse_null();
          all.push_back({{pointer_at(place), nullptr, bytes, child.writable},
                         child.alignment,
                         number,
                         i,
                         address_of(place) - start});
        });
      }
    };
    // Structs that share a table may give its lines different widths.
    own.is_table ? follow(start, start + parent.bytes)
                 : followed[kind].add(start, start + parent.bytes, follow);
  }
  return all;
}

}  // namespace layouts::detail
