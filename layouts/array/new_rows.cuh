// Calls that return a new array, whose rows have other lengths. The lengths stay in the data's
// memory; on the device each call waits for the stream once, to learn how much to allocate.
#pragma once

#include "layouts/algorithms/filter.cuh"
#include "layouts/algorithms/groups.cuh"
#include "layouts/array/array.cuh"
#include "layouts/memory/temporary.cuh"

namespace layouts {

template <class T>
struct flattened_view;

namespace detail {

/// An Array with a row for each of the view's, whose lengths count(Length*) writes on its device.
template <class Array, class Length, class View, class Space, class Count>
Array with_counted_rows(const planned<View, Space>& data, const options& how, const Count& count) {
  const typename Space::guard own(data.plan.device);
  Space::refuse_capture(how.stream, "the making of an array");
  const temporary<Length, Space> lengths(data.rows(), how.stream);
  count(lengths.get());
  return Array(listed_lengths<Space>(lengths.get(), data.rows(), data.plan.device), how);
}

/// 1 for an element that is kept. It takes what `keep` takes.
template <class Keep>
struct kept_count {
  Keep keep;

  LAYOUTS_NO_SPACE_CHECK
  template <class T, class... Place>
    requires(takes_place<Keep, T> == (sizeof...(Place) > 0))
  LAYOUTS_HD std::uint32_t operator()(const T& x, Place... place) const {
    return keep(x, place...) ? 1 : 0;
  }
};

template <class View, class Space, class Keep>
auto filter_to_array(const planned<View, Space>& data, const Keep& keep, const options& how) {
  const launch order = launch_on(how);
  auto made = with_counted_rows<array<flattened_view<value_of<View>>, Space>, std::uint32_t>(
      data, how,
      [&](auto* lengths) { run_reduce(data, lengths, 0U, plus{}, kept_count<Keep>{keep}, order); });
  run_filter(data, keep, {made.view().values, made.extent().elements, nullptr, 0}, order);
  return made;
}

// The two steps of make_rows for a row. Without Grouped, the functions take no group.

template <bool Grouped, class Count>
struct count_step {
  std::uint64_t* lengths;
  Count count;

  template <class Row>
  void operator()(const Row& row, std::size_t number, const host_group& alone) const {
    if constexpr (Grouped) {
      lengths[number] = static_cast<std::uint64_t>(count(row, number, alone));
    } else {
      lengths[number] = static_cast<std::uint64_t>(count(row, number));
    }
  }
#ifdef __CUDACC__
  template <class Row>
  __device__ void operator()(const Row& row, std::size_t number, const group& threads) const {
    if constexpr (Grouped) {
      const auto length = static_cast<std::uint64_t>(count(row, number, threads));
      if (threads.rank() == 0) lengths[number] = length;
    } else {
      lengths[number] = static_cast<std::uint64_t>(count(row, number));
    }
  }
#endif
};

template <bool Grouped, class To, class Write>
struct write_step {
  To to;
  Write write;

  template <class Row>
  void operator()(const Row& row, std::size_t number, const host_group& alone) const {
    if constexpr (Grouped) {
      write(row, number, to[number], alone);
    } else {
      write(row, number, to[number]);
    }
  }
#ifdef __CUDACC__
  template <class Row>
  __device__ void operator()(const Row& row, std::size_t number, const group& threads) const {
    if constexpr (Grouped) {
      write(row, number, to[number], threads);
    } else {
      write(row, number, to[number]);
    }
  }
#endif
};

template <class Function, class View, class... More>
concept counts_row = is_stand_in<Function> || requires(const Function& call, const View& data,
                                                       const More&... more) {
  requires std::is_integral_v<std::remove_cvref_t<decltype(call(data[0], std::size_t{}, more...))>>;
};

/// Group is the type of the functions' last argument, if they have one.
template <class Array, class View, class Count, class Write, class... Group>
consteval bool check_new_rows() {
  if constexpr (!check_view<View>()) {
  } else if constexpr (!owns_view<Array>) {
    static_assert(sizeof(Array) == 0, "name an array, as in make_rows<layouts::flattened<char>>");
  } else if constexpr (!std::is_same_v<typename Array::space, space_of<View>>) {
    static_assert(sizeof(Array) == 0, "the new array must be in the same memory as the view");
  } else if constexpr (!counts_row<Count, View, Group...>) {
    static_assert(
        sizeof(Count) == 0,
        "count must take (auto row, size_t number), then any group, and return an integer");
  } else if constexpr (!visits_rows<Write, View, row_of<typename Array::view_type>, Group...>) {
    static_assert(sizeof(Write) == 0,
                  "write must take (auto row, size_t number, auto new_row), then any group");
  } else {
    return check_runs_in<space_of<View>, Count, Write>();
  }
  return false;
}

template <class Array, bool Grouped, class View, class Count, class Write>
Array count_then_write(const View& view, groups each, const Count& count, const Write& write,
                       const options& how) {
  const launch order = launch_for(each, launch_on(how));
  const auto& data = with_any_plan(view, order);
  // In 64 bits, so that a negative length shows.
  auto made = with_counted_rows<Array, std::uint64_t>(data, how, [&](auto* lengths) {
    run_groups(data, each.threads, count_step<Grouped, Count>{lengths, count}, order);
  });
  run_groups(data, each.threads,
             write_step<Grouped, typename Array::view_type, Write>{made.view(), write}, order);
  return made;
}

}  // namespace detail

namespace calls {

/// A `flattened` array of the elements for which keep(x) or keep(x, row, i) is true, in their rows
/// and their order. `keep` is asked more than once, and must give the same answer.
template <class View, class Keep>
auto filter(const View& data, Keep keep, const options& how = {}) {
  if constexpr (detail::check_filter<View, Keep>())
    return detail::filter_to_array(detail::with_plan(data, {.stream = how.stream}), keep, how);
}

/// An Array with a row for each of the view's. count(row, number) gives its length, and then
/// write(row, number, new_row) fills it.
template <class Array, class View, class Count, class Write>
auto make_rows(const View& data, Count count, Write write, const options& how = {}) {
  if constexpr (detail::check_new_rows<Array, View, Count, Write>())
    return detail::count_then_write<Array, false>(data, groups{1}, count, write, how);
}

/// The same with a group of threads for each row, which both functions take last. The length is
/// what the group's first thread returns.
template <class Array, class View, class Count, class Write>
auto make_rows(const View& data, groups each, Count count, Write write, const options& how = {}) {
  using Group = detail::group_in<detail::space_of<View>>;
  if constexpr (detail::check_new_rows<Array, View, Count, Write, Group>())
    return detail::count_then_write<Array, true>(data, each, count, write, how);
}

}  // namespace calls
}  // namespace layouts
