// Keeps the host's memory busy while rows are copied one at a time.
#pragma once

#include <span>

#include "layouts/detail/source.hpp"

namespace layouts::detail {

/// Asks for rows ahead of their turn. Those that were allocated in order lie in order, so what
/// follows one in memory is needed next. Others are fetched one by one.
class row_prefetcher {
 public:
  row_prefetcher(std::span<const segment> rows, std::size_t element_bytes, std::size_t whole_below)
      : rows_(rows),
        element_bytes_(element_bytes),
        whole_below_(whole_below),
        in_order_(reinterpret_cast<std::uintptr_t>(rows.back().host) -
                      reinterpret_cast<std::uintptr_t>(rows.front().host) <
                  rows.size() * prefetch_distance) {
    for (std::size_t i = 0; !in_order_ && i < starts_ahead; ++i) fetch_start(i);
  }

  void fetch_after(std::size_t i) const {
    if (!in_order_) {
      fetch_start(i + starts_ahead);
      return fetch_rest(i + rests_ahead, 0);
    }
    if (rows_[i].count == 0) return;
    prefetch_lines(rows_[i].host, prefetch_distance, prefetch_distance + start_bytes);
    fetch_rest(i, prefetch_distance);
  }

 private:
  // A row's start is fetched whatever its length, so that short rows cost no wrong guesses.
  static constexpr std::size_t start_bytes = 2 * line_bytes;
  static constexpr std::size_t starts_ahead = 32;
  static constexpr std::size_t rests_ahead = 4;

  std::size_t bytes_of(std::size_t i) const { return rows_[i].count * element_bytes_; }

  void fetch_start(std::size_t i) const {
    if (i >= rows_.size()) return;
    const std::size_t bytes = std::clamp(bytes_of(i), line_bytes, start_bytes);
    for (const std::size_t at : {std::size_t{0}, line_bytes - 1, bytes - 1})
      prefetch(rows_[i].host, at);
  }

  void fetch_rest(std::size_t i, std::size_t shift) const {
    if (i >= rows_.size() || bytes_of(i) >= whole_below_) return;
    prefetch_lines(rows_[i].host, shift + start_bytes, shift + bytes_of(i));
  }

  std::span<const segment> rows_;
  std::size_t element_bytes_;
  std::size_t whole_below_;
  bool in_order_;
};

}  // namespace layouts::detail
