// An array of your own structs on the device, with everything that they point to.
//
//   layouts::deep_copy copy(matrices, layouts::member{&Matrix::elements, size_of_matrix});
//   kernel<<<blocks, threads>>>(copy.data());
//   copy.download(matrices);
#pragma once

#include <numeric>
#include <span>
#include <tuple>
#include <vector>

#include "layouts/algorithms/all.cuh"
#include "layouts/double_pointer.cuh"
#include "layouts/flattened.cuh"

namespace layouts {

template <class Struct, class Type>
using member_pointer = Type Struct::*;

/// A T* member. `size` is a member of the struct, or a function of it.
template <class Struct, class T, class Size>
struct member {
  member_pointer<Struct, T*> pointer;
  Size size;
};

/// A T** member, with `height` lines. `width` is a member of the struct, a function of it, or a
/// function of it and the line.
template <class Struct, class T, class Height, class Width>
struct nested_member {
  member_pointer<Struct, T**> pointer;
  Height height;
  Width width;
};

template <class Struct, class T, class Size>
member(member_pointer<Struct, T*>, Size) -> member<Struct, T, Size>;
template <class Struct, class T, class Height, class Width>
nested_member(member_pointer<Struct, T**>, Height, Width)
    -> nested_member<Struct, T, Height, Width>;

namespace detail {

template <class T, class Count>
std::span<T> checked_span(T* pointer, Count count) {
  if (pointer == nullptr && count != 0) throw shape_error("a struct has a size but a null pointer");
  return {pointer, static_cast<std::size_t>(count)};
}

/// A plain array as a few long rows, since a row's length has a limit.
template <class T>
struct long_rows {
  static constexpr std::size_t row_length = std::size_t{1} << 31;
  std::span<T> values;

  std::size_t size() const { return divide_up(values.size(), row_length); }
  std::span<T> operator[](std::size_t row) const {
    return values.subspan(row * row_length, std::min(row_length, values.size() - row * row_length));
  }
};

template <class T>
struct plain_array : long_rows<T> {
  T* first_value() const { return this->values.data(); }
};

/// A download's target, in which `keep` saves parts of each old value.
template <class T, class Keep>
struct merged_array : long_rows<T> {
  Keep keep;

  void merge(std::byte* host, const std::byte* downloaded, std::size_t bytes) const {
    for (std::size_t done = 0; done < bytes; done += sizeof(T)) {
      // In place: reading a value straight after a write to part of it would stall.
      T& merged = *reinterpret_cast<T*>(host + done);
      const T old = merged;
      merged = *reinterpret_cast<const T*>(downloaded + done);
      keep(merged, old);
    }
  }
};

/// Points each struct's member at its own stretch of `targets`.
template <class Struct, class Target, class Offsets>
struct repoint {
  Struct* structs;
  std::size_t member_offset;
  Target* targets;
  Offsets offsets;

  __device__ void operator()(std::size_t i) const {
    const std::size_t first = offsets.offset(i);
    *reinterpret_cast<Target**>(reinterpret_cast<std::byte*>(structs + i) + member_offset) =
        first == offsets.offset(i + 1) ? nullptr : targets + first;
  }
};

template <class Struct, class Pointer>
std::size_t offset_in(const Struct& sample, member_pointer<Struct, Pointer> pointer) {
  return static_cast<std::size_t>(reinterpret_cast<const std::byte*>(&(sample.*pointer)) -
                                  reinterpret_cast<const std::byte*>(&sample));
}

/// A size may depend on the values, as strlen's does, so all are checked before a download changes
/// any. The download then goes by the uploaded lengths.
template <class Rows>
void require_lengths(const shape& uploaded, const Rows& rows, const transfer& how) {
  const source_of<const Rows> host_rows(rows);
  const host_side side{uploaded, host_rows, 1};
  const auto start_of = [](std::size_t row) {
    return position{0, static_cast<std::uint32_t>(row), 0};
  };
  staging::or_default(how.staging)
      ->threads()
      .for_each_range(rows.size(), rows.size() * row_header_bytes,
                      [&](std::size_t first, std::size_t last) {
                        side.check(start_of(first), start_of(last));
                      });
}

template <class Member>
class pointees;

template <class Struct, class T, class Size>
class pointees<member<Struct, T, Size>> {
  using value = std::remove_const_t<T>;

 public:
  pointees(const member<Struct, T, Size>& which, std::span<const Struct> structs,
           const options& how)
      : which_(which), values_(rows_in(structs), how) {}

  auto pointer() const { return which_.pointer; }

  auto repointer(Struct* on_device, std::size_t member_offset) const {
    const flattened_view<value> view = values_.view();
    return repoint<Struct, value, flattened_view<value>>{on_device, member_offset, view.values,
                                                         view};
  }

  void check(std::span<const Struct> structs, const transfer& how) const {
    if constexpr (may_read_values) require_lengths(values_.shape(), rows_in(structs), how);
  }

  void download(std::span<const Struct> structs, const transfer& how) {
    if constexpr (may_read_values) {
      const auto uploaded_size = [this](std::size_t i) { return values_.shape().length(i); };
      values_.download(rows_in(structs, uploaded_size), how);
    } else if constexpr (!std::is_const_v<T>) {
      values_.download(rows_in(structs), how);
    }
  }

 private:
  // Other sizes are checked as the download goes, which saves a pass.
  static constexpr bool may_read_values =
      !std::is_const_v<T> && !std::is_member_object_pointer_v<Size>;

  template <class SizeOf>
  auto rows_in(std::span<const Struct> structs, const SizeOf& size_of) const {
    return indexed_rows{structs.size(), [structs, pointer = pointer(), size_of](std::size_t i) {
                          prefetch(&structs[i], prefetch_distance);
                          return checked_span(structs[i].*pointer, size_of(i));
                        }};
  }

  auto rows_in(std::span<const Struct> structs) const {
    return rows_in(structs, [structs, size = which_.size](std::size_t i) {
      return std::invoke(size, structs[i]);
    });
  }

  member<Struct, T, Size> which_;
  flattened<value> values_;
};

struct first_lines {
  const std::size_t* entries;
  __device__ std::size_t offset(std::size_t i) const { return entries[i]; }
};

/// The lines of all structs are one double_pointer array, and each struct points into its table.
template <class Struct, class T, class Height, class Width>
class pointees<nested_member<Struct, T, Height, Width>> {
  using value = std::remove_const_t<T>;

 public:
  pointees(const nested_member<Struct, T, Height, Width>& which, std::span<const Struct> structs,
           const options& how)
      : which_(which),
        host_firsts_(count_lines(structs)),
        firsts_(plain_array<std::size_t>{{host_firsts_}}, how),
        lines_(lines_in(structs), how) {}

  auto pointer() const { return which_.pointer; }

  auto repointer(Struct* on_device, std::size_t member_offset) const {
    return repoint<Struct, value*, first_lines>{
        on_device, member_offset, lines_.view().pointers, {firsts_.view().values}};
  }

  void check(std::span<const Struct> structs, const transfer& how) const {
    if (count_lines(structs) != host_firsts_) throw shape_error("a struct's height has changed");
    if constexpr (!std::is_const_v<T>) require_lengths(lines_.shape(), lines_in(structs), how);
  }

  void download(std::span<const Struct> structs, const transfer& how) {
    const auto uploaded_width = [this](std::size_t i) { return lines_.shape().length(i); };
    if constexpr (!std::is_const_v<T>) lines_.download(lines_in(structs, uploaded_width), how);
  }

 private:
  std::vector<std::size_t> count_lines(std::span<const Struct> structs) const {
    std::vector<std::size_t> firsts(structs.size() + 1);
    for (std::size_t i = 0; i < structs.size(); ++i) {
      const std::size_t height =
          checked_span(structs[i].*which_.pointer, std::invoke(which_.height, structs[i])).size();
      if (height > max_rows - firsts[i])
        throw shape_error("a height is negative or past the limit");
      firsts[i + 1] = firsts[i] + height;
    }
    return firsts;
  }

  std::vector<std::uint32_t> find_owners() const {
    std::vector<std::uint32_t> owners(host_firsts_.back());
    for (std::size_t i = 0; i + 1 < host_firsts_.size(); ++i) {
      std::fill_n(owners.data() + host_firsts_[i], host_firsts_[i + 1] - host_firsts_[i], i);
    }
    return owners;
  }

  /// Where line `i` of all structs stands in its own.
  std::size_t within_owner(std::size_t i) const { return i - host_firsts_[owners_[i]]; }

  template <class WidthOf>
  auto lines_in(std::span<const Struct> structs, const WidthOf& width_of) const {
    return indexed_rows{owners_.size(), [this, structs, width_of](std::size_t i) {
                          const auto lines = structs[owners_[i]].*which_.pointer;
                          return checked_span(lines[within_owner(i)], width_of(i));
                        }};
  }

  auto lines_in(std::span<const Struct> structs) const {
    return lines_in(structs, [this, structs](std::size_t i) {
      if constexpr (std::is_invocable_v<const Width&, const Struct&, std::size_t>) {
        return which_.width(structs[owners_[i]], within_owner(i));
      } else {
        return std::invoke(which_.width, structs[owners_[i]]);
      }
    });
  }

  nested_member<Struct, T, Height, Width> which_;
  std::vector<std::size_t> host_firsts_;
  std::vector<std::uint32_t> owners_ = find_owners();  // each line's struct
  flattened<std::size_t> firsts_;
  double_pointer<value> lines_;
};

}  // namespace detail

template <class Struct, class... Members>
class deep_copy {
 public:
  /// `structs` is a contiguous range.
  deep_copy(std::span<const Struct> structs, const Members&... members)
      : deep_copy(transfer{}, structs, members...) {}

  deep_copy(const transfer& how, std::span<const Struct> structs, const Members&... members)
      : structs_(detail::plain_array<const Struct>{{structs}}, options_for(how)),
        pointees_(detail::pointees<Members>(members, structs, options_for(how))...) {
    if (structs.empty()) return;
    for_each_member([&](const auto& each) {
      for_each_index<device>(structs.size(),
                             each.repointer(data(), detail::offset_in(structs[0], each.pointer())),
                             {.stream = how.stream});
    });
  }

  /// The structs on the device. Where a size is 0, the pointer is null.
  Struct* data() const { return structs_.view().values; }
  std::size_t size() const { return structs_.shape().extent().elements; }

  /// Copies back what the pointers lead to, then the other members. The host's pointers stay as
  /// they are, and the host's sizes must be those that were uploaded.
  void download(std::span<Struct> structs, const transfer& how = {}) {
    if (structs.size() != size()) {
      throw shape_error("the host has " + std::to_string(structs.size()) +
                        " structs where the device has " + std::to_string(size()));
    }
    for_each_member([&](const auto& each) { each.check(structs, how); });
    for_each_member([&](auto& each) { each.download(structs, how); });

    const auto keep_pointers = [this](Struct& downloaded, const Struct& on_host) {
      for_each_member(
          [&](const auto& each) { downloaded.*each.pointer() = on_host.*each.pointer(); });
    };
    structs_.download(
        detail::merged_array<Struct, decltype(keep_pointers)>{{structs}, keep_pointers}, how);
  }

 private:
  static options options_for(const transfer& how) {
    return {.stream = how.stream, .staging = how.staging};
  }

  template <class Visit>
  void for_each_member(const Visit& visit) {
    std::apply([&](auto&... each) { (visit(each), ...); }, pointees_);
  }

  flattened<Struct> structs_;
  std::tuple<detail::pointees<Members>...> pointees_;
};

template <class Structs, class... Members>
  requires(!std::is_same_v<Structs, transfer>)
deep_copy(const Structs& structs, const Members&...)
    -> deep_copy<std::remove_cvref_t<decltype(*std::data(structs))>, Members...>;
template <class Structs, class... Members>
deep_copy(const transfer&, const Structs& structs, const Members&...)
    -> deep_copy<std::remove_cvref_t<decltype(*std::data(structs))>, Members...>;

}  // namespace layouts
