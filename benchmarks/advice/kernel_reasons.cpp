#include "benchmarks/advice/kernel_reasons.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/common/units.hpp"

namespace layoutbench {
namespace {

using kernels = std::vector<const result*>;

/// Times that differ by less than this factor need no explaining.
constexpr double clear_lead = 1.05;

double seconds(const result* kernel) { return kernel->time.median_s; }

launch_facts launch_of(const result& kernel) { return kernel.launch.value_or(launch_facts{}); }

/// The workload's results in every layout that can be ranked, fastest first.
kernels kernels_of(const std::vector<case_results>& cases, const std::string& workload) {
  kernels found;
  for (const case_results& each : cases) {
    const result* kernel = each.kernel(workload);
    if (kernel != nullptr && kernel->launch && !each.has(outcome::failed)) found.push_back(kernel);
  }
  std::ranges::stable_sort(found, {}, seconds);
  return found;
}

double padding(const result& kernel, const shape_summary& data) {
  const std::size_t all = kernel.device_bytes.value_or(0);
  const std::size_t used = data.payload_bytes + kernel.table_bytes.value_or(0);
  return ratio(all - std::min(all, used), all);
}

/// What is known to be better about `fast` than about `slow`.
names advantages(const result& fast, const result& slow, const shape_summary& data) {
  const launch_facts ours = launch_of(fast);
  const launch_facts theirs = launch_of(slow);
  names found;
  if (theirs.warps.lines_per_load > 1.5 * ours.warps.lines_per_load) {
    found.push_back(fmt::format(
        "its loads are better coalesced, touching {:.1f} cache lines per warp against {:.1f}",
        ours.warps.lines_per_load, theirs.warps.lines_per_load));
  }
  if (theirs.warps.idle_lanes > ours.warps.idle_lanes + 0.1) {
    found.push_back(fmt::format("{} of its lanes are idle against {}",
                                format_percent(ours.warps.idle_lanes),
                                format_percent(theirs.warps.idle_lanes)));
  }
  if (padding(slow, data) > padding(fast, data) + 0.1) {
    found.push_back(fmt::format("{} of its memory is padding against {}",
                                format_percent(padding(fast, data)),
                                format_percent(padding(slow, data))));
  }
  const std::size_t our_tables = fast.table_bytes.value_or(0);
  const std::size_t their_tables = slow.table_bytes.value_or(0);
  if (their_tables > our_tables + data.payload_bytes / 50) {
    found.push_back(
        fmt::format("it loads {:.0f} bytes of pointers and offsets per row against {:.0f}",
                    ratio(our_tables, data.rows), ratio(their_tables, data.rows)));
  }
  // Up to this many, registers never limit how many threads a multiprocessor holds.
  constexpr unsigned free_registers = 32;
  if (theirs.registers > std::max(ours.registers, free_registers)) {
    found.push_back(
        fmt::format("it needs {} registers against {}", ours.registers, theirs.registers));
  }
  return found;
}

std::string lead_line(const result& fast, const result& slow, const shape_summary& data) {
  const names why = advantages(fast, slow, data);
  return fmt::format("A pass takes {} in {} and {} in {}, {} as long{}.",
                     format_seconds(seconds(&fast)), fast.layout, format_seconds(seconds(&slow)),
                     slow.layout, format_ratio(seconds(&slow) / seconds(&fast)),
                     why.empty() ? "; coalescing, idle lanes, padding, tables and registers do not "
                                   "explain it"
                                 : ". In " + fast.layout + ", " + join(why, "; "));
}

/// The winner against `flattened`, which most programs start from, or else the next slower layout.
std::string why_it_wins(const result& winner, const kernels& all, const shape_summary& data) {
  if (seconds(&winner) > clear_lead * seconds(all.front())) {
    return lead_line(*all.front(), winner, data) +
           " Over this many passes, that gains too little to decide.";
  }
  kernels slower = all;
  std::erase_if(slower,
                [&](const result* each) { return seconds(each) < clear_lead * seconds(&winner); });
  if (slower.empty()) {
    return fmt::format("A pass takes {}{}.", format_seconds(seconds(&winner)),
                       all.size() > 1 ? ", and about the same in every layout" : "");
  }
  const auto plain = std::ranges::find_if(
      slower, [](const result* each) { return is_plain_flattened(each->layout); });
  return lead_line(winner, plain != slower.end() ? **plain : *slower.front(), data);
}

/// Where the way that threads are given to rows is a worse trouble than any layout.
std::optional<std::string> mapping_line(const result& best, const shape_summary& data) {
  const launch_facts launch = launch_of(best);
  if (best.fraction_of_limit.value_or(0) > 0.5) return std::nullopt;
  const std::string mapping = launch.threads_per_row == 1
                                  ? "One thread per row"
                                  : fmt::format("Giving a row {} threads", launch.threads_per_row);
  const double longest_steps = ratio(data.max_length, launch.threads_per_row);
  const double even_steps = ratio(data.elements, launch.device_threads);
  if (longest_steps > std::max(256.0, 8 * even_steps)) {
    return fmt::format(
        "{} is itself the bottleneck, and no layout fixes it: the longest row takes {} steps, "
        "where "
        "the work spread over the whole GPU would take {}. {}",
        mapping, format_count(static_cast<std::size_t>(longest_steps)),
        format_count(static_cast<std::size_t>(even_steps) + 1),
        launch.threads_per_row < 1024
            ? "Raise threads_per_row, or let layouts::reduce_rows or for_each_element split the "
              "rows."
            : "layouts::reduce_rows and for_each_element split such rows among many blocks.");
  }
  if (launch.threads_per_row > 1 && launch.warps.idle_lanes > 0.45) {
    return fmt::format(
        "{} leaves {} of the lanes idle, as the mean row has {:.1f} elements. Try a lower "
        "threads_per_row.",
        mapping, format_percent(launch.warps.idle_lanes), ratio(data.elements, data.rows));
  }
  return std::nullopt;
}

std::optional<std::string> row_for_line(const kernels& all) {
  for (const result* kernel : all) {
    const warp_use now = launch_of(*kernel).warps;
    const std::optional<warp_use> sorted = launch_of(*kernel).warps_with_row_for;
    if (!sorted) continue;
    return fmt::format(
        "It does not call layouts::row_for, so it loses what {} offers: a pass takes {} there, "
        "with {} of the lanes idle and {:.1f} cache lines for a warp's load. Taking its row from "
        "layouts::row_for(rows, n) would make that {} and {:.1f}.",
        kernel->layout, format_seconds(seconds(kernel)), format_percent(now.idle_lanes),
        now.lines_per_load, format_percent(sorted->idle_lanes), sorted->lines_per_load);
  }
  return std::nullopt;
}

/// The other files, each in its own fastest layout.
names rival_lines(const result& ours, const std::vector<case_results>& cases) {
  names lines;
  for (const std::string& workload : workloads_of(cases)) {
    const kernels theirs = kernels_of(cases, workload);
    if (workload == ours.workload || theirs.empty()) continue;
    lines.push_back(
        fmt::format("At its best, in {}, a pass of {} takes {}: {} as long as one of {}.",
                    theirs[0]->layout, workload, format_seconds(seconds(theirs[0])),
                    format_ratio(seconds(theirs[0]) / seconds(&ours)), ours.workload));
  }
  return lines;
}

}  // namespace

names kernel_reasons(const recommendation& advice, const std::vector<case_results>& cases,
                     const shape_summary& data) {
  const kernels all = kernels_of(cases, advice.workload);
  const result& winner = *find_choice(cases, advice)->kernel(advice.workload);
  names lines{why_it_wins(winner, all, data)};
  for (const auto& line : {mapping_line(*all.front(), data), row_for_line(all)}) {
    if (line) lines.push_back(*line);
  }
  std::ranges::move(rival_lines(*all.front(), cases), std::back_inserter(lines));
  return lines;
}

}  // namespace layoutbench
