// The numbers of the cost model by which `auto` chooses. Times are in microseconds, and a waste is
// a multiple of the time that the memory alone would take.
#pragma once

#include <cstddef>
#include <cstdint>

namespace layouts::detail {

/// A number for calls that only read the rows, and one for those that write them.
struct by_access {
  double reading;
  double writing;

  constexpr double operator()(bool writes) const { return writes ? writing : reading; }
};

struct warp_costs {
  double issue;  // of one warp
  double step;   // one wait for memory
};

/// Fitted on an H100. Only the order of the times that follow from them matters.
inline constexpr struct {
  // Memory.
  double bytes_per_us = 3e6;
  std::size_t row_bytes = 8;          // a reduction's offset and result
  std::size_t sparse_row_bytes = 64;  // the rest of the access in which a lone row lies

  // How many threads suit a row.
  std::size_t read_bytes_per_thread = 80;
  std::size_t written_bytes_per_thread = 72;
  std::size_t visits_per_thread = 2;
  std::size_t written_alone_bytes = 32;     // up to this mean, one thread writes a row
  std::uint32_t interleaved_per_part = 32;  // elements

  // Rows that a reduction reads one element at a time.
  std::uint32_t single_longest = 32;
  std::uint32_t single_longest_interleaved = 4;
  std::size_t single_mean_bytes = 32;
  std::size_t single_mean_line_bytes = 48;

  // What a thread loads before it waits.
  std::size_t step_bytes = 64;
  std::size_t single_step_bytes = 32;
  std::size_t interleaved_step_elements = 8;

  // Groups of threads.
  double interleaved_lanes_waste = 8;
  unsigned interleaved_lanes = 4;  // up to here, a warp's rows still fill whole sectors
  double few_lanes_waste = 1.45;
  by_access interleaved_parts_waste{1.05, 1};
  double too_few_threads_waste = 0.25;  // for each halving
  double member_waste = 0.15;
  by_access ragged_waste{0.04, 0.1};
  double skew_waste = 0.03;  // for each doubling of the longest row over the mean
  double lone_reader_skew_waste = 0.1;
  double lone_thread_waste = 0.25;
  std::size_t lone_thread_bytes = 96;  // past this mean, that waste applies
  std::size_t busy_line_above_bytes = 36;
  std::size_t busy_line_bytes = 64;
  warp_costs lanes{0.00035, 0.42};
  warp_costs parts{0.00035, 0.6};
  warp_costs thread{0.00019, 0.6};
  warp_costs single{0.00014, 0.35};
  double sub_word_issue = 0.45;  // of the memory's time
  double exposed_wait = 2.6;
  double exposed_wait_share = 0.04;  // of the memory's time

  // Tiles.
  double tile_start = 1.5;
  double carry_start = 0.5;
  double length_start = 0.5;
  double offsets_per_us = 1300;  // in one tile
  double lengths_per_us = 300;
  by_access packed_tile_waste{1.03, 1.08};
  by_access scattered_tile_waste{2, 1.2};
  double interleaved_tile_waste = 6;
  double carry_waste = 0.04;
  by_access packed_row{2e-6, 1e-6};
  double scattered_row = 1e-5;
} tuning;

}  // namespace layouts::detail
