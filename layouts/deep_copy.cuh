// Your own structs on the device, with everything that they point to.
//
//   layouts::deep_copy copy(matrices,
//                           layouts::member{&Matrix::elements, &Matrix::width, &Matrix::height});
//   kernel<<<blocks, threads>>>(copy.data());
//   copy.download(matrices);
#pragma once

#include "layouts/deep_copy/copier.cuh"
#include "layouts/deep_copy/describe.cuh"

namespace layouts {

template <class Struct, class... Members>
class deep_copy {
 public:
  /// A contiguous range of structs, or one struct.
  template <class Element>
  struct structs : std::span<Element> {
    structs(Element& one) : std::span<Element>(&one, 1) {}
    template <class Range>
      requires std::is_convertible_v<Range, std::span<Element>> &&
               (!std::is_same_v<std::remove_cvref_t<Range>, Struct>)
    structs(Range&& all) : std::span<Element>(std::forward<Range>(all)) {}
    structs(Element* first, std::size_t count) : std::span<Element>(first, count) {}
  };

  deep_copy(structs<const Struct> host, const Members&... members)
      : deep_copy(transfer{}, host, members...) {}

  deep_copy(const transfer& how, structs<const Struct> host, const Members&... members)
      : copier_(detail::describe<Struct>(members...), std::as_bytes(host), how) {}

  /// The structs on the device. Where a size is 0, the pointer is null.
  Struct* data() const { return reinterpret_cast<Struct*>(copier_.data()); }
  std::size_t size() const { return copier_.size(); }

  /// Sends new values to the same device memory. The host's sizes must be those that were uploaded.
  /// If it refuses, the device is as it was.
  void upload(structs<const Struct> host, const transfer& how = {}) {
    copier_.upload(std::as_bytes(host), how);
  }

  /// Copies everything back, and gives each pointer the host's matching address. The host's sizes
  /// must be those that were uploaded. If it refuses, the host is as it was.
  void download(structs<Struct> host, const transfer& how = {}) {
    copier_.download(std::as_writable_bytes(host), how);
  }

  /// A row for each buffer that a named pointer led to at the first upload, or for each line of a
  /// T**. The members that lead to the pointer may come before it. It waits for the stream, and
  /// throws if rows overlap.
  template <class... Pointers>
    requires(std::is_member_object_pointer_v<Pointers> && ...)
  auto view(const transfer& how, Pointers... path) {
    return copier_.template view<element_at<Pointers...>>(std::array{detail::name_of(path)...},
                                                          how.stream);
  }

  template <class... Pointers>
    requires(std::is_member_object_pointer_v<Pointers> && ...)
  auto view(Pointers... path) {
    return view(transfer{}, path...);
  }

  /// The same for reading only, so the rows may overlap.
  template <class... Pointers>
    requires(std::is_member_object_pointer_v<Pointers> && ...)
  auto const_view(const transfer& how, Pointers... path) {
    return copier_.template view<const element_at<Pointers...>>(
        std::array{detail::name_of(path)...}, how.stream);
  }

  template <class... Pointers>
    requires(std::is_member_object_pointer_v<Pointers> && ...)
  auto const_view(Pointers... path) {
    return const_view(transfer{}, path...);
  }

 private:
  template <class... Pointers>
  using element_at = detail::innermost<
      detail::entry_of<std::tuple_element_t<sizeof...(Pointers) - 1, std::tuple<Pointers...>>>>;

  detail::copier<std::conditional_t<sizeof(Struct) != 0, std::byte, void>> copier_;
};

/// Answers wrong arguments with one error.
template <class Struct, class... Members>
  requires(!(detail::is_member_of<Members, Struct> && ...))
class deep_copy<Struct, Members...> {
  static_assert(
      sizeof(Struct) == 0,
      "deep_copy takes a transfer if any, the structs, and a member{&S::pointer, size} or a "
      "nested_member for each pointer; a size is a number, a member, or a function of a const S&");

 public:
  template <class... Arguments>
  explicit deep_copy(const Arguments&... arguments);
  Struct* data() const;
  std::size_t size() const;
  template <class... Arguments>
  void upload(Arguments&&... arguments);
  template <class... Arguments>
  void download(Arguments&&... arguments);
};

namespace detail {

/// A struct may have a data() of its own, so the members decide whether it is a range.
template <class Host, class... Members>
struct struct_in : std::type_identity<Host> {};

template <class Host, class... Members>
  requires requires(const Host& all) { *std::data(all); } &&
           (sizeof...(Members) == 0 || !(is_member_of<Members, Host> && ...))
struct struct_in<Host, Members...>
    : std::remove_cvref<decltype(*std::data(std::declval<Host&>()))> {};

}  // namespace detail

template <class Host, class... Members>
  requires(!std::is_same_v<Host, transfer>)
deep_copy(const Host&, const Members&...)
    -> deep_copy<typename detail::struct_in<Host, Members...>::type, Members...>;
template <class Host, class... Members>
deep_copy(const transfer&, const Host&, const Members&...)
    -> deep_copy<typename detail::struct_in<Host, Members...>::type, Members...>;

}  // namespace layouts
