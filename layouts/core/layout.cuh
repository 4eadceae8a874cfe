// What a layout is made of. A layout is a view with three more members:
//
//   name                     what the benchmark calls it
//   allocate(extent, arena)  takes its arrays from the arena and returns the view over them
//   link(row, tables)        writes one row's entries into its tables, on the host or the device
//
// and perhaps these:
//
//   slots(length, slice)     a row's room, if that is not its length
//   padding(n)               the unused room, as rows, for n below padding_rows()
//   row_for(n)               see sorts_rows
#pragma once

#include "layouts/core/arena.cuh"
#include "layouts/core/view.cuh"

namespace layouts {

/// The slice in which a row is stored.
struct slice_summary {
  std::size_t elements;
  std::uint32_t longest;
  std::uint32_t number;  // within its window
};

/// A row as a matrix.
struct matrix_place {
  std::size_t first_line;  // the lines of the matrices before it
  std::uint32_t height;
  std::uint32_t width;
};

/// What `link` is told about a row.
struct row_place {
  std::size_t index;
  std::uint32_t length;
  std::size_t start;    // the slots that the rows stored before it take
  std::size_t stored;   // how many rows those are: `index`, unless the layout sorts
  slice_summary slice;  // only for a layout with `slots`
  matrix_place matrix;  // only in a batch of matrices
};

namespace detail {

/// How the textbook recipe gives each record an allocation of its own.
class record_allocator {
#ifndef __CUDACC_RTC__
 public:
  virtual void* record(std::size_t bytes, std::size_t alignment) = 0;
  virtual void* record_table(std::size_t bytes) = 0;
  /// Where on the host the entry for this address waits for its upload.
  virtual void* image_of(const void* entry) = 0;

 protected:
  ~record_allocator() = default;
#endif
};

}  // namespace detail

/// What `link` writes with. Entries go through it because they may be written to a host image of
/// the device's memory, and records because the textbook recipe allocates them there and then.
struct table_writer {
  std::uintptr_t shift = 0;  // from an entry's address to where it is written
  detail::record_allocator* separate = nullptr;

  LAYOUTS_HD static table_writer shifted(const std::byte* tables, const std::byte* image) {
    return {detail::address_of(image) - detail::address_of(tables)};
  }

  template <class Entry>
  LAYOUTS_HD void store(Entry* at, const std::type_identity_t<Entry>& entry) const {
#ifndef __CUDA_ARCH__
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the two addresses are in different memories
    void* image = reinterpret_cast<void*>(detail::address_of(at) + shift);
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

  LAYOUTS_HD static length_table allocate(const extent& shape, arena& memory) {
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
concept counts_slots = requires(std::uint32_t length) { View::slots(length, length); } ||
                       requires(slice_summary slice) { View::slots(slice.longest, slice); };

template <class View>
concept has_padding = requires(const View& view) { view.padding(view.padding_rows()); };

template <class View>
concept layout = view<View> && is_named<View> && allocates<View> && links<View>;

/// `layout<View>`, with one short error for each member that is missing.
template <class View>
LAYOUTS_HD consteval bool check_layout() {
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
