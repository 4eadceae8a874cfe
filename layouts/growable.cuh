// An array with spare capacity in its rows, to which kernels can push_back.
#pragma once

#include "layouts/array/append.cuh"
#include "layouts/flattened.cuh"

#ifdef __CUDACC__
#include "layouts/array/borrow.cuh"
#endif

namespace layouts {

/// Full rows have refused items, and the array has not been told what to do about it.
struct capacity_error : shape_error {
  using shape_error::shape_error;
};

namespace detail {

/// What the rows have been asked to hold beyond their room.
struct overflow {
  unsigned long long refused;
  std::uint32_t strays;   // items for no row
  std::uint32_t longest;  // that a full row would be
};

template <class View>
struct find_overflow {
  appender<View> rows;
  overflow* found;

  LAYOUTS_HD void operator()(std::size_t row) const {
    const std::uint32_t size = rows.sizes[row];
    if (row == rows.rows()) {
      found->strays = size;
    } else if (const std::uint32_t room = rows.room[row].size(); size > room) {
      fetch_add(&found->refused, size - room);
      raise_to(&found->longest, size);
    }
  }
};

/// The capacity for a row of some size.
struct room_rule {
  std::uint32_t least = 0;
  std::uint32_t spare = 0;
  bool by_half = false;  // it also gets half its size to spare
  std::size_t most = max_row_length;

  LAYOUTS_HD std::uint32_t operator()(std::size_t size) const {
    const std::size_t wanted = size + spare + (by_half ? size / 2 : 0);
    // Spare room gives way to a limit, but what is needed does not.
    return static_cast<std::uint32_t>(greater(lesser(wanted, most), greater(size, least)));
  }
};

template <class View>
struct choose_room {
  appender<View> rows;
  room_rule rule;
  std::uint32_t* capacities;

  LAYOUTS_HD void operator()(std::size_t row) const {
    capacities[row] = greater(rule(rows.sizes[row]), rows.room[row].size());
  }
};

template <class View>
struct forget_refused {
  appender<View> rows;

  LAYOUTS_HD void operator()(std::size_t row) const {
    rows.sizes[row] = row < rows.rows() ? lesser(rows.sizes[row], rows.room[row].size()) : 0;
  }
};

}  // namespace detail

template <class Array>
class growable {
  static_assert(sizeof(Array) == 0,
                "growable takes an array, not an element: growable<layouts::padded<T>>");

 public:
  explicit growable(const auto&... /*arguments*/) {}
};

/// Array is that of any layout, such as padded<T> or double_pointer<T>. Growing voids the earlier
/// views and appenders. A call that throws leaves the rows as they were.
template <detail::owns_view Array>
class growable<Array> {
  using View = typename Array::view_type;
  using Space = typename Array::space;
  using counters = detail::temporary<std::uint32_t, Space>;

 public:
  using value_type = value_of<View>;

  /// Empty rows, each with room for `capacity` items.
  growable(std::size_t rows, std::size_t capacity, const options& how = {})
      : options_(how),
        room_(detail::equal_rows<Array>(rows, checked_length(greater(capacity, fixed_capacity)),
                                        how)),
        sizes_(allocate_sizes()) {
    clear(how.transfer());
  }

  /// The rows of whatever an Array can be made from, each with room for `spare` more items.
  template <class Source>
    requires(!std::is_arithmetic_v<Source>)
  growable(const Source& source, std::size_t spare, const options& how = {})
      : options_(how), room_(copy_of(source, how)), sizes_(allocate_sizes()) {
    const typename Space::guard own(device_number());
    for_each_counter(detail::note_lengths<View>{room_.view(), sizes()}, how.transfer());
    make_room({.spare = checked_length(spare)}, extent().longest, sizes(), how.transfer());
  }

  /// What kernels take, by value, to push_back(row, item).
  layouts::appender<View> appender() { return counted_room(); }

  /// How many items full rows have refused since the last grow() or clear(). It waits for the
  /// stream.
  std::size_t refused(const transfer& how = {}) const {
    return find_overflow(sizes(), how).refused;
  }

  /// Makes room for what was refused, which may then be pushed again. The rows keep their items.
  void grow(const transfer& how = {}) {
    const typename Space::guard own(device_number());
    const detail::overflow found = find_overflow(sizes(), how);
    if (found.refused == 0) return;
    const counters kept = copy_of_sizes(how);
    for_each_counter(detail::forget_refused<View>{{room_.view(), kept.get()}}, how);
    make_room({.by_half = true}, found.longest, kept.get(), how);
  }

  /// Carries on without the items that were refused, or that named no row.
  void discard_refused(const transfer& how = {}) {
    for_each_counter(detail::forget_refused<View>{counted_room()}, how);
  }

  /// Gives every row room for at least `capacity` items.
  void reserve(std::size_t capacity, const transfer& how = {}) {
    const typename Space::guard own(device_number());
    require_all_kept(sizes(), how);
    if (capacity > extent().shortest)
      make_room({.least = checked_length(capacity)}, 0, sizes(), how);
  }

  /// Empties the rows, and keeps their room. It only queues work.
  void clear(const transfer& how = {}) { for_each_counter(detail::set_sizes{sizes()}, how); }

  /// Calls produce(appender) on the host, to queue kernels on the stream. If a row fills up, it
  /// takes their items back, grows and calls it once more, so no item is lost or added twice.
  template <class Produce>
  void append(const Produce& produce, const transfer& how = {}) {
    const typename Space::guard own(device_number());
    Space::refuse_capture(how.stream, "an append");
    const counters before = copy_of_sizes(how);
    try {
      produce(appender());
      const detail::overflow found = find_overflow(sizes(), how);
      if (found.refused == 0) return;
      require_all_kept(before.get(), how);  // only now, which spares most calls a wait
      make_room({.by_half = true}, found.longest, before.get(), how);
      produce(appender());
      if (refused(how) > 0)
        throw capacity_error("the second call made other items than the first, and they overflow");
    } catch (...) {
      for_each_counter(detail::set_sizes{sizes(), before.get()}, how);
      throw;
    }
  }

  /// Adds items[i] to row rows[i] for each i below `count`, and grows if it must.
  template <class Index, class T>
  void append(const Index* rows, const T* items, std::size_t count, const transfer& how = {}) {
    if constexpr (detail::check_items<value_type, Index, T>()) {
      const typename Space::guard own(device_number());
      Space::refuse_capture(how.stream, "an append");
      append(detail::scatter<Space, Index, T>({rows, items, count}, this->rows(),
                                              detail::launch_on(how)),
             how);
    }
  }

  /// The rows as they are now, for any algorithm or kernel, until the next item is added. It waits
  /// for the stream, and throws capacity_error if items were refused.
  auto view(const transfer& how = {}) const {
    require_all_kept(sizes(), how);
    const used_view<View> used{room_.view(), sizes()};
    if constexpr (std::is_same_v<Space, host>) {
      const shape found = detail::shape_from(rows(), detail::listed_length<std::uint32_t>{sizes()},
                                             staging::or_default(how.staging)->threads());
      return planned<used_view<View>, host>{used, {.shape = found.extent()}};
    } else {
#ifdef __CUDACC__
      return borrow(used, options_for(how));
#endif
    }
  }

  /// As an array's. The rows go by way of a packed copy, so that no spare room is moved.
  template <class Target>
  void download(Target&& target, const transfer& how = {}) const {
    flattened<value_type, Space>(view(how), options_for(how))
        .download(std::forward<Target>(target), how);
  }

  std::size_t rows() const { return extent().rows; }
  /// How many items all rows together have room for.
  std::size_t capacity() const { return extent().elements; }
  int device_number() const { return room_.device_number(); }

  std::vector<std::span<std::byte>> allocations() const {
    std::vector<std::span<std::byte>> all = room_.allocations();
    all.emplace_back(sizes_.get(), (rows() + 1) * sizeof(std::uint32_t));
    return all;
  }

 private:
  /// In such a layout each row takes the room of the longest, and so may as well use it.
  static constexpr bool equal_room = has_padding<View> && !counts_slots<View>;
  static constexpr std::size_t fixed_capacity = [] {
    if constexpr (requires { View::capacity; }) return View::capacity;
    return std::size_t{0};
  }();

  static std::uint32_t checked_length(std::size_t length) {
    detail::require_row_length(length);
    return static_cast<std::uint32_t>(length);
  }

  template <class Source>
  static Array copy_of(const Source& source, const options& how) {
    if constexpr (detail::owns_view<Source>) {
      return Array(source.view(), how);
    } else {
      return Array(source, how);
    }
  }

  unique_memory<Space> allocate_sizes() const {
    const typename Space::guard own(device_number());
    return Space::allocate((rows() + 1) * sizeof(std::uint32_t), arena::alignment, options_.memory,
                           options_.stream);
  }

  const layouts::extent& extent() const { return room_.extent(); }
  std::uint32_t* sizes() const { return reinterpret_cast<std::uint32_t*>(sizes_.get()); }
  layouts::appender<View> counted_room() const { return {room_.view(), sizes()}; }

  options options_for(const transfer& how) const {
    return {.stream = how.stream,
            .staging = how.staging,
            .record_alignment = options_.record_alignment,
            .memory = options_.memory,
            .device = device_number()};
  }

  template <class Visit>
  void for_each_counter(const Visit& visit, const transfer& how) const {
    const typename Space::guard own(device_number());
    for_each_index<Space>(rows() + 1, visit, detail::launch_on(how));
  }

  counters copy_of_sizes(const transfer& how) const {
    counters copy(rows() + 1, how.stream);
    for_each_counter(detail::set_sizes{copy.get(), sizes()}, how);
    return copy;
  }

  // NOLINTNEXTLINE(readability-non-const-parameter): an appender holds it
  detail::overflow find_overflow(std::uint32_t* of_sizes, const transfer& how) const {
    const typename Space::guard own(device_number());
    Space::refuse_capture(how.stream, "a look at a growable array's sizes");
    const detail::temporary<detail::overflow, Space> total(1, how.stream);
    for_each_index<Space>(sizeof(detail::overflow) / sizeof(std::uint32_t),
                          detail::set_sizes{reinterpret_cast<std::uint32_t*>(total.get())},
                          detail::launch_on(how));
    for_each_counter(detail::find_overflow<View>{{room_.view(), of_sizes}, total.get()}, how);
    const auto found = Space::read(total.get(), how.stream);
    detail::require_named_rows(found.strays, rows());
    return found;
  }

  void require_all_kept(std::uint32_t* of_sizes, const transfer& how) const {
    if (const std::size_t count = find_overflow(of_sizes, how).refused; count > 0) {
      throw capacity_error("full rows have refused " + std::to_string(count) +
                           " items: grow() and push them again, or discard_refused()");
    }
  }

  /// Moves the first `kept` items of each row to the room that `rule` gives for its size.
  void make_room(detail::room_rule rule, std::uint32_t longest, const std::uint32_t* kept,
                 const transfer& how) {
    const counters capacities(rows(), how.stream);
    if (fixed_capacity > 0) rule.most = fixed_capacity;
    if (equal_room) rule.least = greater(rule(longest), fixed_capacity);
    for_each_index<Space>(rows(), detail::choose_room<View>{counted_room(), rule, capacities.get()},
                          detail::launch_on(how));
    Array grown = detail::lengthened(room_, kept, capacities.get(), options_for(how));
    for_each_counter(detail::set_sizes{sizes(), kept}, how);
    Space::wait(how.stream);  // the old memory may go back on another stream
    room_ = std::move(grown);
  }

  options options_;
  Array room_;  // its lengths are the capacities
  unique_memory<Space> sizes_;
};

}  // namespace layouts
