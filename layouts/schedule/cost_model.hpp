// How the threads of each schedule are set out for some rows, and which schedule should be fastest.
#pragma once

#include <bit>
#include <cmath>
#include <initializer_list>

#include "layouts/core/matrices.cuh"
#include "layouts/core/plan.cuh"
#include "layouts/device/groups.cuh"
#include "layouts/host/error.hpp"
#include "layouts/schedule/schedule.hpp"
#include "layouts/schedule/tuning.hpp"

namespace layouts::detail {

/// What the choice of a schedule depends on.
struct work_profile {
  extent shape;
  std::size_t element_bytes;
  bool interleaved;  // neighbouring rows, not neighbouring elements, share cache lines
  bool packed = false;
  bool packable = false;  // the view itself says so, and no table need be read to learn it
  bool can_balance = false;
  bool writes = false;
  bool sparse = false;
  bool by_line = false;     // the rows are the lines of matrices
  bool by_element = false;  // accesses are to single elements, not to packets
  bool by_member = false;   // or to single members of them
  bool in_warps = false;    // a row's threads must be neighbours, even if it is interleaved
  bool compacts = false;    // the output is back to back, which groups write badly
  int device = 0;

  std::size_t mean_bytes() const {
    return shape.elements * element_bytes / greater<std::size_t>(shape.rows, 1);
  }
};

template <class View, class Space>
work_profile profile_of(const planned<View, Space>& data, bool writes) {
  return {.shape = data.plan.shape,
          .element_bytes = sizeof(typename View::value_type),
          .interleaved = interleaved<row_of<View>>,
          .packed = data.plan.packed,
          .packable = flat_view<View>,
          .can_balance = data.plan.tiles.starts != nullptr || data.rows() == 0,
          .writes = writes,
          .sparse = data.plan.sparse,
          .by_member = indirect<row_of<View>>,
          .device = data.plan.device};
}

/// For a call that writes with a layouts::group, and may have no kernel over tiles for its
/// elements.
template <class View, class Space>
work_profile profile_of_writer(const planned<View, Space>& data, bool can_balance) {
  work_profile work = profile_of(data, /*writes=*/true);
  work.in_warps = true;
  work.can_balance = work.can_balance && can_balance;
  return work;
}

template <class View, class Space>
work_profile profile_of_lines(const matrix_batch<View, Space>& batch) {
  const std::size_t lines = batch.size() * batch.height;
  return {.shape = {lines, lines * batch.width, batch.width, batch.width},
          .element_bytes = sizeof(typename View::value_type),
          .interleaved = strided<row_of<View>>,
          .sparse = batch.sparse && folded<row_of<View>>,
          .by_line = true,
          .device = batch.device};
}

/// The threads that suit a row of the mean size. A reduction's threads pay for their shuffles, so
/// each needs more to read than one that only streams.
inline std::size_t threads_for_mean(const work_profile& work) {
  const std::size_t mean = work.mean_bytes();
  if (!work.writes)
    return std::bit_floor(greater<std::size_t>(mean / tuning.read_bytes_per_thread, 1));
  if (work.by_element)
    return std::bit_floor(
        greater<std::size_t>(mean / work.element_bytes / tuning.visits_per_thread, 1));
  if (mean <= tuning.written_alone_bytes) return 1;
  return std::bit_ceil(greater<std::size_t>(mean / tuning.written_bytes_per_thread, 2));
}

/// Whether a reduction's rows are too short to gain from packets.
inline bool reads_singly(const work_profile& work) {
  if (work.writes) return false;
  if (work.interleaved) return work.shape.longest <= tuning.single_longest_interleaved;
  // A line's term mostly has loads of its own, which take single elements anyway. But a line that
  // lies alone would make a trip to memory for each 32 bytes.
  const bool dense_lines = work.by_line && !work.sparse;
  return work.mean_bytes() <=
             (dense_lines ? tuning.single_mean_line_bytes : tuning.single_mean_bytes) &&
         work.shape.longest <= tuning.single_longest;
}

inline mapping mapping_for(schedule kind, const work_profile& work) {
  constexpr unsigned warps = group_threads / slice_rows;
  const auto from_two_to = [](std::size_t most, std::size_t wanted) {
    return static_cast<unsigned>(lesser(greater<std::size_t>(wanted, 2), most));
  };
  if (kind == schedule::thread) return {1, 1, reads_singly(work)};
  if (kind == schedule::warp) return {slice_rows, 1};
  if (kind == schedule::block) return {slice_rows, warps};
  // Neighbouring threads must stay on neighbouring rows, so a row's threads are in different warps.
  if (work.interleaved) {
    const std::size_t parts = std::bit_floor(work.shape.longest / tuning.interleaved_per_part);
    if (work.in_warps) return {from_two_to(tuning.interleaved_lanes, parts), 1};
    return {1, from_two_to(warps, parts)};
  }
  return {from_two_to(slice_rows / 2, threads_for_mean(work)), 1};
}

/// How often the longest row's threads must wait for memory.
inline std::size_t steps_of_longest(schedule kind, const work_profile& work) {
  const mapping map = mapping_for(kind, work);
  std::size_t per_thread = map.singly ? tuning.single_step_bytes : tuning.step_bytes;
  if (work.interleaved) per_thread = tuning.interleaved_step_elements * work.element_bytes;
  return divide_up(work.shape.longest * work.element_bytes, map.threads() * per_thread);
}

inline double memory_time(const work_profile& work) {
  const std::size_t payload = work.shape.elements * work.element_bytes;
  const std::size_t moved = payload + (work.sparse ? tuning.sparse_row_bytes * work.shape.rows : 0);
  return static_cast<double>(work.writes ? 2 * moved : moved + tuning.row_bytes * work.shape.rows) /
         tuning.bytes_per_us;
}

/// A line that one lane reads at once, with so many terms that an idle lane beside it would cost
/// more than the memory does.
inline bool is_busy_line(const work_profile& work) {
  return work.by_line && work.mean_bytes() > tuning.busy_line_above_bytes &&
         work.mean_bytes() <= tuning.busy_line_bytes;
}

inline double waste_by_row(schedule kind, mapping map, const work_profile& work) {
  if (work.interleaved) {
    if (map.lanes > 1 && map.lanes <= tuning.interleaved_lanes) return tuning.few_lanes_waste;
    return (map.lanes > 1 ? tuning.interleaved_lanes_waste : 1) *
           (map.parts > 1 ? tuning.interleaved_parts_waste(work.writes) : 1);
  }
  // Too few threads read too far apart, and threads on short rows idle beside those on long ones.
  const auto wanted = lesser<std::size_t>(threads_for_mean(work), slice_rows);
  double waste = 1 + tuning.too_few_threads_waste *
                         static_cast<double>(std::bit_width(wanted / map.threads() / 2));
  if (work.by_member) waste += tuning.member_waste;
  if (!work.shape.equal_rows()) waste += tuning.ragged_waste(work.writes);
  const std::size_t skew = work.shape.longest * work.element_bytes / (work.mean_bytes() + 1);
  const double idling =
      kind == schedule::thread && !work.writes ? tuning.lone_reader_skew_waste : tuning.skew_waste;
  waste += idling * static_cast<double>(std::bit_width(skew / 4));
  // A thread alone uses each access badly, unless it reads a short row beside its neighbours'.
  const bool writes_ragged = work.writes && !work.shape.equal_rows();
  const bool reads_apart = work.sparse && !is_busy_line(work);
  if (kind == schedule::thread &&
      (reads_apart || writes_ragged || work.mean_bytes() > tuning.lone_thread_bytes))
    waste += tuning.lone_thread_waste;
  return waste;
}

inline double time_by_row(schedule kind, const work_profile& work) {
  const mapping map = mapping_for(kind, work);
  warp_costs cost = map.lanes > 1 ? tuning.lanes : tuning.parts;
  if (kind == schedule::thread) cost = map.singly ? tuning.single : tuning.thread;
  const auto warps = static_cast<double>(divide_up(work.shape.rows * map.threads(), slice_rows));
  // Sub-word elements take more instructions for each byte.
  const double issue =
      warps * cost.issue + (work.element_bytes < 4 ? tuning.sub_word_issue * memory_time(work) : 0);
  const double memory = waste_by_row(kind, map, work) * memory_time(work);
  // Some of the longest row's waiting comes on top. All else overlaps, though not perfectly.
  const double waiting = cost.step * static_cast<double>(steps_of_longest(kind, work));
  const double on_top = lesser(waiting, tuning.exposed_wait + tuning.exposed_wait_share * memory);
  const auto cube = [](double time) { return time * time * time; };
  return on_top + std::cbrt(cube(issue) + cube(memory) + cube(waiting - on_top));
}

inline double time_in_tiles(const work_profile& work) {
  const bool reads_no_lengths = work.packed && work.packable;
  if (work.writes && reads_no_lengths) return memory_time(work);
  const tiling cut(work.element_bytes);
  const bool carries = work.shape.longest > cut.slack;
  const std::size_t row_work = work.mean_bytes() / work.element_bytes + cut.row_weight;
  const double rows_in_tile = cut.size / static_cast<double>(row_work);
  const double start_up =
      tuning.tile_start + (carries ? tuning.carry_start : 0) +
      (reads_no_lengths ? rows_in_tile / tuning.offsets_per_us
                        : tuning.length_start + rows_in_tile / tuning.lengths_per_us);
  // Where rows are not packed, each element's address must be looked up.
  double waste = tuning.scattered_tile_waste(work.writes);
  double each_row = tuning.scattered_row;
  if (work.packed) {
    waste = tuning.packed_tile_waste(work.writes) + (carries ? tuning.carry_waste : 0);
    each_row = reads_no_lengths ? 0 : tuning.packed_row(work.writes);
  }
  if (work.interleaved) waste = tuning.interleaved_tile_waste;
  return start_up + each_row * static_cast<double>(work.shape.rows) + waste * memory_time(work);
}

inline schedule choose(const work_profile& work) {
  // A warp for each row is the least bad for rows that have no plan, and so seem empty.
  if (!work.can_balance && work.shape.elements == 0) return schedule::warp;
  schedule best = schedule::balanced;
  if (work.compacts && work.can_balance) return best;
  double least = work.can_balance ? time_in_tiles(work) : HUGE_VAL;
  for (const schedule kind :
       {schedule::thread, schedule::subwarp, schedule::warp, schedule::block}) {
    if (const double time = time_by_row(kind, work); time < least) {
      least = time;
      best = kind;
    }
  }
  return best;
}

inline schedule resolve(schedule asked, const work_profile& work) {
  if (asked == schedule::balanced && !work.can_balance) {
    throw error(
        "the balanced schedule takes whole rows with a plan, and reduces elements of at most 256 "
        "bytes into accumulators of at most 32, or fewer in an update of small elements");
  }
  return asked == schedule::automatic ? choose(work) : asked;
}

}  // namespace layouts::detail
