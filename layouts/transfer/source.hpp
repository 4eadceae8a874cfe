// Host rows of any form behind one interface, so that the transfers are compiled once and not for
// each form and element type. Calls are for many rows at a time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "layouts/host/error.hpp"
#include "layouts/transfer/host_copy.hpp"
#include "layouts/transfer/sources.hpp"

namespace layouts::detail {

/// Part of a host row: `count` elements, after the first `skip`.
struct segment {
  std::byte* host;
  std::uint32_t count;
  std::uint32_t skip;
};

class source {
 public:
  virtual std::size_t rows() const = 0;
  /// Lengths past 32 bits are given as the largest 32-bit number.
  virtual void lengths(std::size_t first, std::size_t count, std::uint32_t* out) const = 0;
  virtual void segments(std::size_t first, std::size_t count, segment* out) const = 0;
  /// The first value if all rows lie back to back, or null.
  virtual std::byte* flat() const = 0;
  /// Does nothing to rows that cannot be resized.
  virtual void resize_row(std::size_t row, std::size_t length) const = 0;
  /// Whether downloaded bytes must go through merge(), in place of overwriting the host's.
  virtual bool merges() const = 0;
  virtual void merge(std::byte* host, const std::byte* downloaded, std::size_t bytes) const = 0;

 protected:
  ~source() = default;
};

template <class Container>
concept resizable = requires(Container&& container) {
  container.resize(std::size_t{});
  requires std::default_initializable<typename std::remove_reference_t<Container>::value_type>;
};

template <class Rows>
concept indexable = requires(Rows& rows) { std::data(rows[std::size_t{}]); };

template <class Rows>
concept merging =
    requires(Rows& rows, std::byte* bytes) { rows.merge(bytes, bytes, std::size_t{}); };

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
class source_of final : public source {
  static decltype(auto) indexed(Rows& rows) {
    if constexpr (indexable<Rows>) {
      return rows;
    } else {
      static_assert(host_rows<Rows>,
                    "host rows must be a range of contiguous ranges, such as vector<vector<T>>");
      return index_rows(rows);
    }
  }

  using index = decltype(indexed(std::declval<Rows&>()));
  using row = decltype(std::declval<index&>()[0]);
  static_assert(std::is_reference_v<row> || std::is_trivially_destructible_v<row>,
                "a row given by value must be a span: a container would be a copy");

 public:
  using element = std::remove_pointer_t<decltype(std::data(std::declval<row&>()))>;

  explicit source_of(Rows& rows) : rows_(indexed(rows)) {}

  std::size_t rows() const override { return std::size(rows_); }

  void lengths(std::size_t first, std::size_t count, std::uint32_t* out) const override {
    for (std::size_t i = 0; i < count; ++i) out[i] = narrow(std::size(row_at(first + i)));
  }

  void segments(std::size_t first, std::size_t count, segment* out) const override {
    for (std::size_t i = 0; i < count; ++i) {
      auto&& found = row_at(first + i);
      out[i] = {bytes_of(std::data(found)), narrow(std::size(found)), 0};
    }
  }

  std::byte* flat() const override {
    if constexpr (requires { rows_.first_value(); }) return bytes_of(rows_.first_value());
    return nullptr;
  }

  void resize_row(std::size_t i, std::size_t length) const override {
    if constexpr (resizable<row>) rows_[i].resize(length);
  }

  bool merges() const override { return merging<Rows>; }

  void merge(std::byte* host, const std::byte* downloaded, std::size_t bytes) const override {
    if constexpr (merging<Rows>) rows_.merge(host, downloaded, bytes);
  }

 private:
  row row_at(std::size_t i) const {
    row found = rows_[i];
    // Containers in an array: fetch those of the next block.
    if constexpr (std::is_reference_v<row>) prefetch(&found, 256 * sizeof(found));
    return found;
  }

  static std::uint32_t narrow(std::size_t length) {
    return static_cast<std::uint32_t>(
        std::min<std::size_t>(length, std::numeric_limits<std::uint32_t>::max()));
  }
  // Both directions share this interface; only a download writes, and it refuses const rows.
  static std::byte* bytes_of(const void* elements) {
    return static_cast<std::byte*>(const_cast<void*>(elements));
  }

  index rows_;
};

}  // namespace layouts::detail
