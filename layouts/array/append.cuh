// Adding items to the rows of an array that has no spare capacity: count, make room, then fill.
#pragma once

#include "layouts/algorithms/scatter.cuh"
#include "layouts/array/array.cuh"
#include "layouts/memory/temporary.cuh"

namespace layouts {

namespace detail {

/// From null, it fills with `value`.
struct set_sizes {
  std::uint32_t* to;
  const std::uint32_t* from = nullptr;
  std::uint32_t value = 0;

  LAYOUTS_HD void operator()(std::size_t row) const {
    to[row] = from != nullptr ? from[row] : value;
  }
};

/// Starts an appender's sizes: each row's length, and 0 for the items that name no row.
template <class View>
struct note_lengths {
  View view;
  std::uint32_t* sizes;

  LAYOUTS_HD void operator()(std::size_t row) const {
    sizes[row] = row < view.rows() ? view[row].size() : 0;
  }
};

template <class View>
struct keep_element {
  View to;
  const std::uint32_t* sizes;

  template <class Element>
  LAYOUTS_HD void operator()(const Element& element, std::size_t row, std::uint32_t i) const {
    if (i < sizes[row]) to[row][i] = static_cast<value_of<View>>(element);
  }
};

template <class Array>
Array equal_rows(std::size_t rows, std::uint32_t length, const options& how) {
  using Space = typename Array::space;
  require_row_count(rows);
  const int number = how.device < 0 ? Space::current() : how.device;
  const typename Space::guard own(number);
  const temporary<std::uint32_t, Space> lengths(rows, how.stream);
  for_each_index<Space>(rows, set_sizes{lengths.get(), nullptr, length}, launch_on(how));
  return Array(listed_lengths<Space>(lengths.get(), rows, number), how);
}

/// An array with these lengths, whose rows start with up to `sizes` elements of the old one's.
template <class Array>
Array lengthened(const Array& old, const std::uint32_t* sizes, const std::uint32_t* lengths,
                 const options& how) {
  Array made(listed_lengths<typename Array::space>(lengths, old.extent().rows, old.device_number()),
             how);
  if (old.extent().elements > 0) {
    for_each_element(old.view(), keep_element<typename Array::view_type>{made.view(), sizes},
                     launch_on(how));
  }
  return made;
}

inline void require_named_rows(std::size_t strays, std::size_t rows) {
  if (strays == 0) return;
  throw shape_error(std::to_string(strays) + " items are for no row: the array has " +
                    std::to_string(rows) + " rows");
}

template <class Element, class Index, class T>
consteval bool check_items() {
  static_assert(std::is_integral_v<Index>,
                "the rows' numbers come first and are integers: rows, items, count");
  static_assert(!std::is_integral_v<Index> || std::is_same_v<Element, T>,
                "the items have another type than the array's elements");
  return std::is_integral_v<Index> && std::is_same_v<Element, T>;
}

}  // namespace detail

/// An array to append to, as in empty_rows<flattened<T>>(count).
template <class Array>
Array empty_rows(std::size_t rows, const options& how = {}) {
  return detail::equal_rows<Array>(rows, 0, how);
}

/// Adds items[i] to the end of row rows[i], for each i below `count`; a row's new items come in no
/// set order. The array moves to new memory, made as `how` says, so its earlier views are void. It
/// waits for the stream. If it throws, the array is as it was.
template <class View, class Space, class Index, class T>
void append(array<View, Space>& data, const Index* rows, const T* items, std::size_t count,
            const options& how = {}) {
  if constexpr (detail::check_items<value_of<View>, Index, T>()) {
    const extent shape = data.extent();
    if (shape.holds_matrices())
      throw shape_error("matrices have a fixed size, and take no more items");
    if (count > max_row_length - shape.longest)
      throw shape_error("so many items could make a row too long; append them in parts");
    const typename Space::guard own(data.device_number());
    Space::refuse_capture(how.stream, "an append");
    const launch order = detail::launch_on(how);
    const detail::scatter<Space, Index, T> push({rows, items, count}, shape.rows, order);

    const detail::temporary<std::uint32_t, Space> sizes(shape.rows + 1, how.stream);
    const detail::temporary<std::uint32_t, Space> lengths(shape.rows + 1, how.stream);
    for (std::uint32_t* counters : {sizes.get(), lengths.get()})
      for_each_index<Space>(shape.rows + 1, detail::note_lengths<View>{data.view(), counters},
                            order);
    push(detail::item_counter{lengths.get(), shape.rows});
    array<View, Space> grown = detail::lengthened(data, sizes.get(), lengths.get(), how);
    detail::require_named_rows(shape.elements + count - grown.extent().elements, shape.rows);
    push(appender<View>{grown.view(), sizes.get()});
    Space::wait(how.stream);  // the old memory may go back on another stream
    data = std::move(grown);
  }
}

template <has_rows View, class... Rest>
void append(const View& /*view*/, const Rest&... /*rest*/) {
  static_assert(sizeof(View) == 0, "append moves the rows, so it takes the array and not its view");
}

}  // namespace layouts
