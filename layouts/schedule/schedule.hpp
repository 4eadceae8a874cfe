// Schedules: which threads take which elements, and how one is chosen from the shape.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "layouts/core/plan.cuh"

namespace layouts {

enum class schedule : std::uint8_t { automatic, thread, subwarp, warp, block, balanced };

inline constexpr std::array<const char*, 6> schedule_names{"auto", "thread", "subwarp",
                                                           "warp", "block",  "balanced"};

struct launch {
  layouts::schedule schedule = layouts::schedule::automatic;
  stream_t stream = nullptr;
  layouts::staging* staging = nullptr;  // whose threads work in host memory; null for the default
};

namespace detail {

inline constexpr unsigned group_threads = 256;

/// A row's threads: it is cut into `parts`, each in another warp and read by `lanes` neighbours.
struct mapping {
  unsigned lanes;
  unsigned parts;
  bool singly = false;  // a reduction reads one element at a time
  // Shifts are far cheaper than division.
  unsigned lane_bits = std::countr_zero(lanes);
  unsigned part_bits = std::countr_zero(parts);

  LAYOUTS_HD unsigned threads() const { return lanes * parts; }
  std::size_t blocks(std::size_t rows) const { return divide_up(rows, group_threads / threads()); }
};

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
  bool by_line = false;  // the rows are the lines of matrices

  std::size_t mean_bytes() const {
    return shape.elements * element_bytes / std::max<std::size_t>(shape.rows, 1);
  }
};

/// The threads that suit a row of the mean size. A reduction's threads pay for their shuffles, so
/// each needs more to read than one that only streams.
inline std::size_t threads_for_mean(const work_profile& work) {
  const std::size_t mean = work.mean_bytes();
  if (!work.writes) return std::bit_floor(std::max<std::size_t>(mean / 80, 1));
  return mean <= 32 ? 1 : std::bit_ceil(std::max<std::size_t>(mean / 72, 2));
}

/// Whether a reduction's rows are too short to gain from packets.
inline bool reads_singly(const work_profile& work) {
  if (work.writes) return false;
  if (work.interleaved) return work.shape.longest <= 4;
  // A line's term mostly has loads of its own, which take single elements anyway. But a line that
  // lies alone would make a trip to memory for each 32 bytes.
  return work.mean_bytes() <= (work.by_line && !work.sparse ? 48 : 32) && work.shape.longest <= 32;
}

inline mapping mapping_for(schedule kind, const work_profile& work) {
  constexpr unsigned warps = group_threads / slice_rows;
  if (kind == schedule::thread) return {1, 1, reads_singly(work)};
  if (kind == schedule::warp) return {slice_rows, 1};
  if (kind == schedule::block) return {slice_rows, warps};
  // Neighbouring threads must stay on neighbouring rows, so a row's threads are in different warps.
  if (work.interleaved) return {1, std::clamp(std::bit_floor(work.shape.longest / 32), 2U, warps)};
  return {static_cast<unsigned>(std::clamp<std::size_t>(threads_for_mean(work), 2, slice_rows / 2)),
          1};
}

/// How often the longest row's threads must wait for memory.
inline std::size_t steps_of_longest(schedule kind, const work_profile& work) {
  const mapping map = mapping_for(kind, work);
  std::size_t per_thread = map.singly ? 32 : 64;
  if (work.interleaved) per_thread = 8 * work.element_bytes;
  return divide_up(work.shape.longest * work.element_bytes, map.threads() * per_thread);
}

// Rough times in microseconds, fitted on an H100. Only their order matters, and that changes little
// from one GPU to the next.

inline double memory_time(const work_profile& work) {
  const std::size_t payload = work.shape.elements * work.element_bytes;
  const std::size_t moved = payload + (work.sparse ? 64 * work.shape.rows : 0);
  return static_cast<double>(work.writes ? 2 * moved : moved + 8 * work.shape.rows) / 3e6;
}

/// A line that one lane reads at once, with so many terms that an idle lane beside it would cost
/// more than the memory does.
inline bool is_busy_line(const work_profile& work) {
  return work.by_line && work.mean_bytes() > 36 && work.mean_bytes() <= 64;
}

inline double time_by_row(schedule kind, const work_profile& work) {
  const mapping map = mapping_for(kind, work);
  double waste = 1;
  if (work.interleaved) {
    waste = (map.lanes > 1 ? 8 : 1) * (map.parts > 1 && !work.writes ? 1.05 : 1);
  } else {
    // Too few threads read too far apart, and threads on short rows idle beside those on long ones.
    const auto wanted = lesser<std::size_t>(threads_for_mean(work), slice_rows);
    waste += 0.25 * static_cast<double>(std::bit_width(wanted / map.threads() / 2));
    if (!work.shape.equal_rows()) waste += work.writes ? 0.1 : 0.04;
    const std::size_t skew = work.shape.longest * work.element_bytes / (work.mean_bytes() + 1);
    const double idling = kind == schedule::thread && !work.writes ? 0.1 : 0.03;
    waste += idling * static_cast<double>(std::bit_width(skew / 4));
    // A thread alone uses each access badly, unless it reads a short row beside its neighbours'.
    const bool writes_ragged = work.writes && !work.shape.equal_rows();
    const bool reads_apart = work.sparse && !is_busy_line(work);
    if (kind == schedule::thread && (reads_apart || writes_ragged || work.mean_bytes() > 96))
      waste += 0.25;
  }
  struct costs {
    double warp;  // to issue
    double step;  // to wait for
  };
  costs cost{0.00035, map.lanes > 1 ? 0.42 : 0.6};
  if (kind == schedule::thread) cost.warp = 0.00019;
  if (map.singly) cost = {0.00014, 0.35};
  const auto warps = static_cast<double>(divide_up(work.shape.rows * map.threads(), slice_rows));
  // Sub-word elements take more instructions for each byte.
  const double issue = warps * cost.warp + (work.element_bytes < 4 ? 0.45 * memory_time(work) : 0);
  const double memory = waste * memory_time(work);
  // Some of the longest row's waiting comes on top. All else overlaps, though not perfectly.
  const double waiting = cost.step * static_cast<double>(steps_of_longest(kind, work));
  const double on_top = std::min(waiting, 2.6 + 0.04 * memory);
  const auto cube = [](double time) { return time * time * time; };
  return on_top + std::cbrt(cube(issue) + cube(memory) + cube(waiting - on_top));
}

inline double time_in_tiles(const work_profile& work) {
  const bool reads_no_lengths = work.packed && work.packable;
  if (work.writes && reads_no_lengths) return memory_time(work);
  const tiling cut(work.element_bytes);
  const std::size_t row_work = work.mean_bytes() / work.element_bytes + cut.row_weight;
  const double rows_in_tile = cut.size / static_cast<double>(row_work);
  const double start_up = 1.5 + (work.shape.longest > cut.slack ? 0.5 : 0) +
                          (reads_no_lengths ? rows_in_tile / 1300 : 0.5 + rows_in_tile / 300);
  // Where rows are not packed, each element's address must be looked up.
  double waste = work.writes ? 1.08 : 1.03;
  if (!work.packed) waste = work.writes ? 1.2 : 2;
  if (work.packed && work.shape.longest > cut.slack) waste += 0.04;
  double each_row = work.writes ? 1e-6 : 2e-6;
  if (!work.packed) each_row = 1e-5;
  if (reads_no_lengths) each_row = 0;
  return start_up + each_row * static_cast<double>(work.shape.rows) +
         (work.interleaved ? 6 : waste) * memory_time(work);
}

inline schedule choose(const work_profile& work) {
  schedule best = schedule::balanced;
  double least = work.can_balance ? time_in_tiles(work) : std::numeric_limits<double>::infinity();
  for (const schedule kind :
       {schedule::thread, schedule::subwarp, schedule::warp, schedule::block}) {
    if (const double time = time_by_row(kind, work); time < least) {
      least = time;
      best = kind;
    }
  }
  return best;
}

template <class View, class Space>
work_profile profile_of(const planned<View, Space>& data, bool writes) {
  return {data.plan.shape,
          sizeof(typename View::value_type),
          strided<row_of<View>>,
          data.plan.packed,
          packable_view<View>,
          data.plan.turn != nullptr,
          writes,
          data.plan.sparse};
}

inline schedule resolve(schedule asked, const work_profile& work) {
  if (asked == schedule::balanced && !work.can_balance) {
    throw error(
        "the balanced schedule needs the view of an array, and to reduce rows, elements of at most "
        "256 bytes and an accumulator of at most 32");
  }
  return asked == schedule::automatic ? choose(work) : asked;
}

}  // namespace detail
}  // namespace layouts
