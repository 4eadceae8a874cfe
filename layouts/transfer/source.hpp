// Host rows of any form behind one interface, so that the transfers are compiled once and not for
// each form and element type. Calls are for many rows at a time.
#pragma once

#include <vector>

#include "layouts/structure/any_layout.hpp"
#include "layouts/transfer/host_copy.hpp"
#include "layouts/transfer/sources.hpp"
#include "layouts/transfer/staging.hpp"

namespace layouts {
namespace detail {

/// What takes the place of the layout's own means, where only some members of each record move.
struct chosen_members {
  std::size_t host_bytes;   // of an element of the host's rows
  std::size_t moved_bytes;  // of those
  /// Between host elements and their members back to back. Null if they have no others.
  void (*pack)(direction, std::byte* host, std::byte* packed, std::size_t count);
  row_copier copy = nullptr;    // for an array on the host
  const void* place = nullptr;  // for one on the device
};

class source {
 public:
  const chosen_members* chosen = nullptr;  // null for whole elements

  virtual std::size_t rows() const = 0;
  /// Lengths past 32 bits are given as the largest 32-bit number.
  virtual void lengths(std::size_t first, std::size_t count, std::uint32_t* out) const = 0;
  virtual void segments(std::size_t first, std::size_t count, segment* out) const = 0;
  /// A quick way to tell that the rows have these lengths, and memory for them.
  virtual bool surely_has(std::size_t /*first*/, std::size_t /*count*/,
                          const std::uint32_t* /*lengths*/) const {
    return false;
  }
  /// The first value if all rows lie back to back, or null.
  virtual std::byte* flat() const = 0;
  virtual bool resizes_rows() const = 0;
  virtual void resize(std::size_t first, std::size_t count, const std::uint32_t* lengths) const = 0;
  /// Whether downloaded bytes must go through merge(), in place of overwriting the host's.
  virtual bool merges() const { return false; }
  virtual void merge(std::byte* /*host*/, const std::byte* /*downloaded*/,
                     std::size_t /*bytes*/) const {}

 protected:
  ~source() = default;
};

template <class Container>
concept resizable = requires(Container&& container) {
  container.resize(std::size_t{});
  requires std::default_initializable<typename std::remove_reference_t<Container>::value_type>;
};

/// Eigen gives resize() to its fixed sizes, blocks and maps too.
template <class Row, class Plain = std::remove_cvref_t<Row>>
concept resizable_row =
    std::is_lvalue_reference_v<Row> && resizable<Row> &&
    (!requires { Plain::MaxSizeAtCompileTime; } ||
     requires { requires Plain::MaxSizeAtCompileTime < 0 && Plain::IsVectorAtCompileTime != 0 && std::default_initializable<Plain>; });

template <class Rows>
concept indexable = requires(Rows& rows) {
  std::size(rows);
  std::data(rows[std::size_t{}]);
  std::size(rows[std::size_t{}]);
};

/// Gives a list of rows an index, through a table of iterators.
template <class Rows>
auto index_rows(Rows& rows) {
  std::vector<decltype(std::begin(rows))> places;
  for (auto place = std::begin(rows); place != std::end(rows); ++place) places.push_back(place);
  const std::size_t count = places.size();
  return indexed_rows{
      count, [places = std::move(places)](std::size_t i) -> decltype(auto) { return *places[i]; }};
}

template <class Rows>
decltype(auto) indexed(Rows& rows) {
  if constexpr (indexable<Rows>) {
    return rows;
  } else {
    return index_rows(rows);
  }
}

template <class Rows>
using host_row_of = decltype(indexed(std::declval<Rows&>())[0]);

template <class Rows>
using plain_row_of = std::remove_cvref_t<host_row_of<Rows>>;

template <class Rows>
using host_element_of =
    std::remove_pointer_t<decltype(std::data(std::declval<host_row_of<Rows>&>()))>;

/// A container passes its constness on to its elements, and a span does not. Eigen's blocks and
/// maps do, but cannot be made empty.
template <class Row>
concept owns_elements = !std::is_trivially_destructible_v<Row> ||
                        (std::default_initializable<Row> &&
                         !std::is_same_v<decltype(std::data(std::declval<Row&>())),
                                         decltype(std::data(std::declval<const Row&>()))>);

template <class Row>
concept has_inner_stride = requires { requires Row::InnerStrideAtCompileTime != 1; };

/// Whether Rows are host rows, with one short error if not.
template <class Rows>
consteval bool check_host_rows() {
  if constexpr (keyed<Rows>) {
    static_assert(!keyed<Rows>,
                  "the rows of a map have no numbers: list them in a vector of spans");
  } else if constexpr (!indexable<Rows> && !host_rows<Rows>) {
    static_assert(host_rows<Rows>,
                  "host rows must be a range of contiguous ranges, such as vector<vector<T>>; "
                  "describe others with layouts::rows_of or layouts::flat_rows");
  } else if constexpr (has_inner_stride<plain_row_of<Rows>>) {
    static_assert(!has_inner_stride<plain_row_of<Rows>>,
                  "a row's elements must be neighbours: take the columns of a column-major matrix, "
                  "or make it Eigen::RowMajor");
  } else if constexpr (!std::is_reference_v<host_row_of<Rows>> &&
                       owns_elements<plain_row_of<Rows>>) {
    static_assert(!owns_elements<plain_row_of<Rows>>,
                  "a row given by value would be a copy: return a reference or a std::span");
  } else {
    return true;
  }
  return false;
}

/// Such rows are quicker to walk than to index.
template <class Rows>
concept walks_itself = requires(const Rows& rows) { rows.level.total; };

/// Calls use(row) for `count` rows from `first` on.
template <class Rows, class Use>
void for_each_host_row(Rows& rows, std::size_t first, std::size_t count, const Use& use) {
  if constexpr (walks_itself<Rows>) {
    rows.for_each(first, count, use);
  } else {
    for (std::size_t i = first; i < first + count; ++i) {
      auto&& found = rows[i];
      // Containers in an array: fetch those of the next block.
      if constexpr (std::is_reference_v<decltype(rows[i])>) prefetch(&found, 256 * sizeof(found));
      use(found);
    }
  }
}

/// The first `count` rows, or all.
template <class Rows>
class source_of final : public source {
  using row = host_row_of<Rows>;

 public:
  explicit source_of(Rows& rows, std::size_t count = SIZE_MAX,
                     const chosen_members* members = nullptr)
      : rows_(indexed(rows)), count_(lesser<std::size_t>(std::size(rows_), count)) {
    chosen = members;
    if constexpr (requires { rows_.require_readable(); }) rows_.require_readable();
  }

  std::size_t rows() const override { return count_; }

  void lengths(std::size_t first, std::size_t count, std::uint32_t* out) const override {
    for_each_host_row(rows_, first, count,
                      [&](auto&& found) { *out++ = saturated(std::size(found)); });
  }

  void segments(std::size_t first, std::size_t count, segment* out) const override {
    for_each_host_row(rows_, first, count, [&](auto&& found) {
      require_span(found);
      *out++ = {bytes_of(std::data(found)), saturated(std::size(found)), 0};
    });
  }

  bool surely_has(std::size_t first, std::size_t count,
                  const std::uint32_t* lengths) const override {
    bool has = true;
    for_each_host_row(rows_, first, count, [&](auto&& found) {
      require_span(found);
      const std::uint32_t length = *lengths++;
      if (std::size(found) != length || (std::data(found) == nullptr && length > 0)) has = false;
    });
    return has;
  }

  std::byte* flat() const override {
    if constexpr (requires { rows_.first_value(); }) return bytes_of(rows_.first_value());
    return nullptr;
  }

  bool resizes_rows() const override { return resizable_row<row>; }

  void resize(std::size_t first, std::size_t count, const std::uint32_t* lengths) const override {
    if constexpr (resizable_row<row>)
      for_each_host_row(rows_, first, count, [&](auto& found) { found.resize(*lengths++); });
  }

 private:
  /// What only shows at run time.
  template <class Found>
  static void require_span([[maybe_unused]] Found& found) {
    if constexpr (requires { found.outerStride() + found.innerSize() + found.outerSize(); }) {
      if (found.outerSize() > 1 && found.outerStride() != found.innerSize())
        throw error("a row's elements must be neighbours, and this block's are not");
    }
    if constexpr (!std::is_reference_v<row> &&
                  !std::ranges::enable_borrowed_range<std::remove_cv_t<row>>) {
      if (address_of(std::data(found)) - address_of(&found) < sizeof(found))
        throw error("a row given by value is a copy: return a reference or a std::span");
    }
  }

  // Both directions share this interface; only a download writes, and it refuses const rows.
  static std::byte* bytes_of(const void* elements) {
    return static_cast<std::byte*>(const_cast<void*>(elements));
  }

  decltype(indexed(std::declval<Rows&>())) rows_;
  std::size_t count_;
};

inline shape scan(const source& rows, thread_pool& threads) {
  return {rows.rows(),
          [&](std::size_t first, std::size_t count, std::uint32_t* out) {
            rows.lengths(first, count, out);
          },
          threads};
}

}  // namespace detail

/// Scans the lengths of `rows`, to allocate for them ahead of the upload.
template <class Rows>
shape shape_of(const Rows& rows, staging& with) {
  if constexpr (detail::check_host_rows<const Rows>()) {
    return detail::scan(detail::source_of<const Rows>(rows), with.threads());
  } else {
    throw error("not host rows");  // never compiled, but spares the error above a second one
  }
}

template <class Rows>
shape shape_of(const Rows& rows) {
  return shape_of(rows, *staging::of_this_thread());
}

}  // namespace layouts
