// Which schedule runs, and how its threads are set out.
#pragma once

#include <cstdlib>

#include "layouts/host/error.hpp"
#include "layouts/schedule/cost_model.hpp"
#include "layouts/schedule/tuning_sm_90.hpp"

namespace layouts::detail {

inline constexpr std::array tunings{&tuning_sm_90};

/// An architecture with no table of its own takes the nearest.
inline const tuning& tuning_for(const gpu_properties& gpu) {
  const auto distance = [&](const tuning* table) {
    return std::abs(table->architecture - gpu.architecture);
  };
  const tuning* nearest = tunings.front();
  for (const tuning* table : tunings) {
    if (distance(table) < distance(nearest)) nearest = table;
  }
  return *nearest;
}

template <class Visit>
void for_each_candidate(const work_profile& work, const Visit& visit) {
  constexpr unsigned warps = group_threads / slice_rows;
  const std::uint32_t longest_read_singly = work.interleaved ? 4 : 64;
  const auto offer = [&](schedule kind, unsigned lanes, unsigned parts, bool singly) {
    const mapping map{lanes, parts, singly};  // nvcc 13.0 crashes on one nested in the braces below
    visit(candidate{kind, map});
  };
  offer(schedule::thread, 1, 1, false);
  if (!work.writes && work.shape.longest <= longest_read_singly)
    offer(schedule::thread, 1, 1, true);
  // Neighbouring threads must stay on neighbouring interleaved rows. So there a row's threads are
  // in different warps, or else so few that a warp's rows still fill whole sectors.
  const bool in_parts = work.interleaved && !work.in_warps;
  const unsigned most = work.interleaved ? 4 : slice_rows / 2;
  for (unsigned threads = 2; threads <= (in_parts ? warps : most); threads *= 2)
    offer(schedule::subwarp, in_parts ? 1 : threads, in_parts ? threads : 1, false);
  offer(schedule::warp, slice_rows, 1, false);
  offer(schedule::block, slice_rows, warps, false);
  if (work.can_balance) offer(schedule::balanced, 1, 1, false);
}

/// The cost model knows neither rounds nor bands.
inline schedule schedule_for_lines(const work_profile& work) {
  constexpr std::size_t longest_mean_in_rounds = 256;  // bytes; a round has too few longer lines
  constexpr std::size_t enough_for_bands = 1 << 16;
  // Where a few matrices are tall, groups would give the others idle threads without end.
  const bool skewed = work.idle_rows > 4 * work.shape.rows;
  const bool is_short =
      work.shape.elements * work.element_bytes <= longest_mean_in_rounds * work.shape.rows;
  if (work.can_balance && (skewed || (is_short && !work.folded))) return schedule::balanced;
  // Lines that lie apart go to shared memory element by element, which is slower than this.
  if (work.can_balance && is_short) return schedule::thread;
  if (work.interleaved && (skewed || work.shape.rows >= enough_for_bands)) return schedule::thread;
  return schedule::automatic;
}

/// For work that the cost model cannot judge; else `automatic`.
inline schedule schedule_by_rule(const work_profile& work) {
  if (work.by_line) return schedule_for_lines(work);
  // A warp for each row is the least bad for rows that have no plan, and so seem empty.
  if (!work.can_balance && work.shape.elements == 0) return schedule::warp;
  if (work.can_balance && work.compacts) return schedule::balanced;
  return schedule::automatic;
}

/// The candidate that should be fastest among those of the asked schedule, or of all.
inline candidate choose(schedule asked, const work_profile& work) {
  if (asked == schedule::balanced && !work.can_balance) {
    throw error(
        "the balanced schedule takes whole rows with a plan, and reduces elements of at most 256 "
        "bytes into accumulators of at most 32, or fewer in an update of small elements");
  }
  if (asked == schedule::automatic) asked = schedule_by_rule(work);
  const cost_model model(work);
  const tuning& table = tuning_for(work.gpu);
  candidate best{};
  double least = HUGE_VAL;
  for_each_candidate(work, [&](const candidate& way) {
    if (asked != schedule::automatic && asked != way.kind) return;
    if (asked == schedule::automatic && work.by_line && way.kind == schedule::balanced) return;
    if (const double time = model.microseconds(way, table); time < least) {
      least = time;
      best = way;
    }
  });
  return best;
}

/// A prefetch costs the L2 cache an extra pass over the bytes. An H100's can afford that for all
/// that a reduction reads, with 13 bytes of bandwidth to a multiprocessor's cycle. An H200's, with
/// 18, then holds the memory to 80%.
inline bool can_prefetch_all(const gpu_properties& gpu) {
  constexpr double most_bytes_per_cycle = 15;
  return gpu.bytes_per_us <= most_bytes_per_cycle * gpu.multiprocessors * gpu.cycles_per_us;
}

}  // namespace layouts::detail
