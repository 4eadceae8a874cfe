// Keeps the host's memory busy while rows are copied one at a time.
#pragma once

#include <span>

#include "layouts/transfer/source.hpp"

namespace layouts::detail {

/// Asks for rows ahead of their turn. Those that were allocated in order lie in order, so what
/// follows one in memory is needed next. Others are fetched one by one.
class row_prefetcher {
 public:
  row_prefetcher(std::span<const segment> rows, std::size_t element_bytes, std::size_t whole_below,
                 std::size_t usual_bytes = least_usual_bytes)
      : rows_(rows),
        element_bytes_(element_bytes),
        usual_bytes_(usual_bytes),
        whole_below_(whole_below),
        in_order_(reinterpret_cast<std::uintptr_t>(rows.back().host) -
                      reinterpret_cast<std::uintptr_t>(rows.front().host) <
                  rows.size() * prefetch_distance) {
    for (std::size_t i = 0; !in_order_ && i < starts_ahead; ++i) fetch_start(i);
  }

  void fetch_after(std::size_t i) const {
    if (!in_order_) {
      fetch_start(i + starts_ahead);
      return fetch_rest(i + rests_ahead, 0, least_usual_bytes);
    }
    if (rows_[i].count == 0) return;
    prefetch_range(rows_[i].host, prefetch_distance, prefetch_distance + usual_bytes_);
    fetch_rest(i, prefetch_distance, usual_bytes_);
  }

 private:
  static constexpr std::size_t starts_ahead = 32;
  static constexpr std::size_t rests_ahead = 4;

  std::size_t bytes_of(std::size_t i) const { return rows_[i].count * element_bytes_; }

  void fetch_start(std::size_t i) const {
    if (i >= rows_.size()) return;
    const std::size_t last = std::clamp<std::size_t>(bytes_of(i), 1, least_usual_bytes) - 1;
    prefetch(rows_[i].host);
    prefetch(rows_[i].host, last / 2);
    prefetch(rows_[i].host, last);
  }

  void fetch_rest(std::size_t i, std::size_t shift, std::size_t fetched) const {
    if (i >= rows_.size() || bytes_of(i) >= whole_below_) return;
    prefetch_range(rows_[i].host, shift + fetched, shift + bytes_of(i));
  }

  std::span<const segment> rows_;
  std::size_t element_bytes_;
  std::size_t usual_bytes_;
  std::size_t whole_below_;
  bool in_order_;
};

}  // namespace layouts::detail
