// Packing rows of a few cache lines, where each instruction and each wrong guess shows.
#pragma once

#include "layouts/memory/spaces.hpp"
#include "layouts/transfer/row_prefetcher.hpp"

namespace layouts::detail {

/// Copies between host rows and a buffer in which they lie back to back.
class short_rows {
 public:
  static constexpr std::size_t longest_mean_bytes = 5 * cache_line_bytes;

  short_rows(std::size_t element_bytes, std::size_t mean_bytes)
      : element_bytes_(element_bytes),
        usual_bytes_(
            std::max((2 * mean_bytes + cache_line_bytes / 2) / cache_line_bytes * cache_line_bytes,
                     least_usual_bytes)) {}

  /// Returns where the rows end in the buffer.
  template <direction Way>
  std::byte* copy(std::span<const segment> rows, std::byte* packed) const {
    return has_avx512() ? copy_with_masks<Way>(rows, packed) : loop<Way, false>(rows, packed);
  }

 private:
  template <direction Way>
  LAYOUTS_WITH_AVX512 std::byte* copy_with_masks(std::span<const segment> rows,
                                                 std::byte* packed) const {
    return loop<Way, true>(rows, packed);
  }

  /// Inlined into its caller, for the masked moves can be inlined only there.
  template <direction Way, bool Masked>
  [[gnu::always_inline]] std::byte* loop(std::span<const segment> rows, std::byte* packed) const {
    constexpr bool upload = Way == direction::upload;
    // Copies stay in registers across the moves, which might change any memory.
    const auto [element_bytes, usual] = *this;
    const row_prefetcher ahead(rows, element_bytes, prefetch_distance, usual);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      ahead.fetch_after(i);
      const std::size_t bytes = rows[i].count * element_bytes;
      if (bytes == 0) continue;
      std::byte* to = upload ? packed : rows[i].host;
      const std::byte* from = upload ? rows[i].host : packed;
      for (std::size_t at = write_prefetch_distance; at <= write_prefetch_distance + usual / 2;
           at += cache_line_bytes) {
        upload ? prefetch_for_write(address_after(packed, at)) : prefetch(packed, at);
      }
      if (Masked && bytes <= usual) {
        copy_masked(to, from, bytes, usual);
      } else {
        std::memcpy(to, from, bytes);
      }
      packed += bytes;
    }
    return packed;
  }

  std::size_t element_bytes_;
  std::size_t usual_bytes_;  // about twice the mean, which holds most rows
};

}  // namespace layouts::detail
