// Packing rows of a few cache lines, where each instruction and each wrong guess shows.
#pragma once

#include "layouts/detail/row_prefetcher.hpp"
#include "layouts/spaces.cuh"

namespace layouts::detail {

inline constexpr std::size_t longest_short_mean = 5 * line_bytes;

/// Copies between `rows` and `packed`, and returns the end of the latter. Needs has_masked_moves().
template <direction Way>
LAYOUTS_MASKED_MOVES std::byte* copy_short_rows(std::span<const segment> rows,
                                                std::size_t element_bytes, std::size_t mean_bytes,
                                                std::byte* packed) {
  constexpr bool upload = Way == direction::upload;
  const std::size_t usual =
      std::max((2 * mean_bytes + line_bytes / 2) / line_bytes * line_bytes, least_usual_bytes);
  const row_prefetcher ahead(rows, element_bytes, prefetch_distance, usual);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    ahead.fetch_after(i);
    const std::size_t bytes = rows[i].count * element_bytes;
    if (bytes == 0) continue;
    std::byte* to = upload ? packed : rows[i].host;
    const std::byte* from = upload ? rows[i].host : packed;
    for (std::size_t at = claim_distance; at <= claim_distance + usual / 2; at += line_bytes) {
      upload ? claim_line(address_after(packed, at)) : prefetch(packed, at);
    }
    if (bytes <= usual) {
      copy_masked(to, from, bytes, usual);
    } else {
      std::memcpy(to, from, bytes);
    }
    packed += bytes;
  }
  return packed;
}

}  // namespace layouts::detail
