// Schedules: which threads take which elements, and how one is chosen from the shape.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "layouts/plan.cuh"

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

inline unsigned forced_lanes = 0, forced_parts = 0;
inline constexpr unsigned group_threads = 256;

/// A row's threads: it is cut into `parts`, each in another warp and read by `lanes` neighbours.
struct mapping {
  unsigned lanes;
  unsigned parts;

  LAYOUTS_HD unsigned threads() const { return lanes * parts; }
  std::size_t blocks(std::size_t rows) const { return divide_up(rows, group_threads / threads()); }
};

/// What the choice of a schedule depends on.
struct workload_shape {
  extent shape;
  std::size_t element_bytes;
  bool interleaved;  // neighbouring rows, not neighbouring elements, share cache lines
  bool packed = false;
  bool can_balance = false;
  bool writes = false;

  std::size_t mean_bytes() const {
    return shape.elements * element_bytes / std::max<std::size_t>(shape.rows, 1);
  }
};

inline mapping mapping_for(schedule kind, const workload_shape& work) {
  constexpr unsigned warps = group_threads / slice_rows;
  if (kind == schedule::thread) return {1, 1};
  if (kind == schedule::warp) return {slice_rows, 1};
  if (kind == schedule::block) return {slice_rows, warps};
  if (forced_lanes) return {forced_lanes, forced_parts};
  if (work.interleaved) {
    return {1, static_cast<unsigned>(std::clamp<std::size_t>(
                   std::bit_floor(work.shape.longest / 32U), 2, warps))};
  }
  return {static_cast<unsigned>(
              std::clamp<std::size_t>(std::bit_ceil(work.mean_bytes() / 64), 2, slice_rows / 2)),
          1};
}

/// How often the longest row's threads must wait for memory.
inline std::size_t steps_of_longest(schedule kind, const workload_shape& work) {
  const std::size_t per_thread = work.interleaved ? 8 * work.element_bytes : 64;
  return divide_up(work.shape.longest * work.element_bytes, mapping_for(kind, work).threads() * per_thread);
}

inline schedule choose(const workload_shape& work) {
  const extent& shape = work.shape;
  const std::size_t bytes = shape.elements * work.element_bytes;
  // A row's threads move 64 bytes each in about a microsecond, while a GPU moves megabytes. The
  // longest row must not keep its threads for more than a small part of the whole time.
  const auto keeps_up = [&](schedule kind) {
    return steps_of_longest(kind, work) <= std::max<std::size_t>(2, bytes >> 24);
  };
  const std::size_t mean = work.mean_bytes();
  if (work.packed && work.can_balance && mean < 4096 && bytes > (8 << 20)) return schedule::balanced;
  if ((work.interleaved || mean <= 32) && keeps_up(schedule::thread)) return schedule::thread;
  if (work.interleaved) return schedule::subwarp;
  if (mean <= 1024 && keeps_up(schedule::subwarp)) return schedule::subwarp;
  if (mean > 256 && keeps_up(schedule::warp)) return schedule::warp;
  if (mean > 4096 && keeps_up(schedule::block)) return schedule::block;
  if (work.can_balance) return schedule::balanced;
  return mean > 4096 ? schedule::block : schedule::warp;
}

template <class View, class Space>
workload_shape shape_of_work(const planned<View, Space>& data, bool writes) {
  return {data.plan.shape, sizeof(typename View::value_type), strided<row_of<View>>, data.plan.packed,
          data.plan.turn != nullptr, writes};
}

inline schedule resolve(schedule asked, const workload_shape& work) {
  if (asked == schedule::balanced && !work.can_balance) {
    throw error("the balanced schedule needs the view of an array, and to reduce rows, elements of at most 256 bytes and an accumulator of at most 32");
  }
  return asked == schedule::automatic ? choose(work) : asked;
}

}  // namespace detail
}  // namespace layouts
