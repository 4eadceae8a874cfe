// How long a launch should take. The model counts what its kernel has to do on this GPU, and the
// architecture's tuning table prices that. Only the order of the times matters.
#pragma once

#include <cmath>

#include "layouts/device/groups.cuh"
#include "layouts/schedule/schedule.hpp"
#include "layouts/schedule/tuning.hpp"
#include "layouts/schedule/work_profile.hpp"

namespace layouts::detail {

/// One way to run a schedule. `balanced` ignores the mapping.
struct candidate {
  schedule kind;
  mapping map;
};

class cost_model {
 public:
  explicit cost_model(const work_profile& work) : work_(work) {}

  /// Where in a tuning table the candidate's kernel is.
  std::size_t kernel_of(const candidate& way) const {
    const std::size_t algorithm = (work_.writes ? 1 : 0) + (work_.by_element ? 1 : 0);
    if (way.kind == schedule::balanced) return group_kernels + 4 * algorithm + tile_access();
    // A reduction has two kernels of its own for a thread alone.
    const std::size_t alone = way.map.singly ? 4 : 3;
    return 2 * (way.map.threads() == 1 && !work_.writes ? alone : algorithm) +
           (work_.interleaved ? 1 : 0);
  }

  cost_terms counts(const candidate& way) const {
    return way.kind == schedule::balanced ? in_tiles() : in_groups(way.map);
  }

  double microseconds(const candidate& way, const tuning& table) const {
    const cost_terms count = counts(way);
    const cost_terms& cost = table.costs[kernel_of(way)];
    const auto fourth_power = [](double time) { return time * time * time * time; };
    // These three overlap, though not perfectly.
    const double overlapped = std::sqrt(std::sqrt(fourth_power(dot(count.latency, cost.latency)) +
                                                  fourth_power(dot(count.issue, cost.issue)) +
                                                  fourth_power(dot(count.memory, cost.memory))));
    // A group's accesses to each member of a record are narrower than a tile's.
    const double for_members = work_.by_member && way.kind != schedule::balanced ? 1.15 : 1;
    return dot(count.serial, cost.serial) + for_members * overlapped;
  }

  /// How often the longest row's threads must wait for memory.
  double steps_of_longest(mapping map) const { return std::ceil(longest_ / step_of(map)); }

 private:
  static constexpr double warp = slice_rows;
  static constexpr double line_bytes = 128;
  static constexpr double sector_bytes = 32;

  template <std::size_t Count>
  static double dot(const std::array<double, Count>& a, const std::array<double, Count>& b) {
    double sum = 0;
    for (std::size_t i = 0; i < Count; ++i) sum += a[i] * b[i];
    return sum;
  }

  static double one_if(bool holds) { return holds ? 1 : 0; }

  /// By offsets alone, through pointers to packed rows, row by row, or across interleaved rows.
  std::size_t tile_access() const {
    if (work_.interleaved) return 3;
    if (!work_.packed || work_.folded) return 2;
    return work_.packable ? 0 : 1;
  }

  /// Elements in one access of a thread.
  double access_of(mapping map) const {
    return map.singly || work_.by_element || work_.interleaved ? 1 : std::floor(16 / bytes_);
  }

  /// Elements that a row's threads load before they wait.
  double step_of(mapping map) const {
    const double in_flight = work_.interleaved && !map.singly ? 8 : 4;
    return map.threads() * access_of(map) * (work_.by_element ? 1 : in_flight);
  }

  /// Between the starts of neighbouring rows.
  double row_stride_bytes() const {
    if (work_.interleaved) return bytes_;
    if (work_.sparse) return line_bytes;
    return (work_.packed ? mean_ : longest_) * bytes_;
  }

  /// The elements, and the padding between interleaved ones.
  double slots() const {
    if (!work_.interleaved) return elements_;
    const bool counted = work_.sorted || work_.shape.slots > work_.shape.elements;
    return counted ? greater<double>(static_cast<double>(work_.shape.slots) * words_, elements_)
                   : lesser<double>(rows_ * longest_, warp * elements_);
  }

  /// At the memory's peak rate, with the rest of the accesses in which rows end.
  double memory_time() const {
    const double room =
        work_.sparse ? 1.5 * sector_bytes : lesser(sector_bytes, (longest_ - mean_) * bytes_);
    const double rest = work_.packed || work_.interleaved ? 0 : lesser(room, 8 * mean_ * bytes_);
    const double bytes = lesser<double>(slots(), 16 * elements_) * bytes_ + rows_ * rest;
    return (work_.writes ? 2 : 1) * bytes / work_.gpu.bytes_per_us;
  }

  cost_terms in_groups(mapping map) const {
    const bool ragged = !work_.shape.equal_rows();
    const double access = access_of(map);
    const double step = step_of(map);
    const double warps = rows_ * map.threads() / warp;
    // A warp goes on as long as its slice's longest row.
    const double length = map.lanes == 1 ? slots() / rows_ : mean_;
    const double steps = warps * (ragged ? length / step + 0.5 : std::ceil(length / step));
    const double rows_in_warp = warp / map.lanes;
    const double near = lesser(row_stride_bytes() / line_bytes, 1.0);
    const double lines_in_access =
        greater<double>(rows_in_warp * near, 1) * (work_.interleaved ? map.lanes : 1);
    const double lines = elements_ / warp * lines_in_access;
    const bool has_edges = access > 1 && (ragged || std::fmod(longest_, access) > 0);
    const double spread = std::log2(1 + mean_ / step);
    const bool splits_sectors = !work_.interleaved && map.lanes * access * bytes_ < sector_bytes;
    const double longest_steps = steps_of_longest(map);
    return {.serial = {1, longest_steps, one_if(map.parts > 1), 0},
            .latency = {longest_steps},
            .issue = {warps * cycle_,                             // start and finish
                      steps * cycle_,                             // loop
                      steps * lesser<double>(skew_, 6) * cycle_,  // idle beside long rows
                      rows_ * length / warp * cycle_,             // use an element
                      lines / access * cycle_,                    // touch a cache line
                      one_if(has_edges) * warps * lines_in_access * cycle_,  // outside the packets
                      one_if(work_.by_line) * lines * cycle_},               // a term's own loads
            .memory = {memory_,
                       rows_ / work_.gpu.bytes_per_us,                   // tables and results
                       memory_ * lesser<double>(spread, 6),              // long rows read far apart
                       memory_ * lesser<double>(spread, 3) / map.lanes,  // and in narrow pieces
                       memory_ / (1 + mean_ / step),  // short ones keep little in flight
                       memory_ * one_if(splits_sectors) * near,
                       // The longest sorted rows lie back to back, where parts do not coalesce.
                       memory_ * one_if(work_.sorted && map.parts > 1) *
                           lesser<double>(greater<double>(skew_ - 1, 0), 4)}};
  }

  cost_terms in_tiles() const {
    const tiling cut(static_cast<std::size_t>(bytes_));
    const double size = cut.size;
    const double splits_rows = one_if(longest_ > cut.slack);
    return {
        .serial = {1, size, size / (mean_ + cut.row_weight),  // a tile's elements and rows
                   splits_rows},                              // and its carry
        .latency = {},
        .issue = {elements_ / size * cycle_, elements_ * cycle_, rows_ * cycle_,
                  lesser<double>(elements_, warp * rows_) * cycle_},  // searches for the next row
        .memory = {memory_, rows_ / work_.gpu.bytes_per_us, memory_ * splits_rows,
                   memory_ * one_if(!work_.shape.equal_rows())}};
  }

  const work_profile& work_;
  // A larger element counts as several of 8 bytes.
  double bytes_ = static_cast<double>(lesser<std::size_t>(work_.element_bytes, 8));
  double words_ = static_cast<double>(work_.element_bytes) / bytes_;
  double rows_ = greater<double>(static_cast<double>(work_.shape.rows), 1);
  double elements_ = greater<double>(static_cast<double>(work_.shape.elements), 1) * words_;
  double longest_ = greater<double>(work_.shape.longest, 1) * words_;
  double mean_ = elements_ / rows_;
  double skew_ = std::log2(longest_ / mean_);
  /// The time for one cycle of work, when all multiprocessors share such work.
  double cycle_ = 1 / (work_.gpu.multiprocessors * work_.gpu.cycles_per_us);
  double memory_ = memory_time();
};

}  // namespace layouts::detail
