#include "benchmarks/output/ranking_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "benchmarks/common/units.hpp"
#include "benchmarks/common/words.hpp"

namespace layoutbench {
namespace {

constexpr char extrapolated_mark = '*';
constexpr char emulated_mark = '~';
constexpr char throttled_mark = '!';
constexpr char busy_mark = '?';

std::string marks(const measurement& taken) {
  std::string text;
  if (taken.throttled_samples > 0) text += throttled_mark;
  if (taken.device_busy) text += busy_mark;
  return text;
}

std::string marks(const result& ours) {
  return marks(static_cast<const measurement&>(ours)) +
         std::string(ours.extrapolated ? 1 : 0, extrapolated_mark);
}

/// Emulated allocations concern all of a case's kernels, so they are marked once, on the recipe.
std::string recipe_cell(const case_results& row) {
  if (row.results.front()->from_device()) return "";  // there is only one
  const bool emulated = std::ranges::any_of(row.results, &result::modelled_placement);
  return row.recipe + std::string(emulated ? 1 : 0, emulated_mark);
}

std::string percent(const std::optional<double>& fraction) {
  return fraction ? format_percent(*fraction) : "";
}

std::string rate(const std::optional<double>& gbps) { return gbps ? format_rate(*gbps * 1e9) : ""; }

/// A time or, for the random reads, what one read costs.
std::string cell(const result* taken) {
  if (taken == nullptr) return "";
  const double seconds = taken->time.median_s;
  if (!taken->reads) return format_seconds(seconds) + marks(*taken);
  const auto reads = static_cast<double>(*taken->reads);
  const bool is_latency = taken->workload == "chase";
  return (is_latency ? format_seconds(seconds / reads) : format_frequency(reads / seconds)) +
         marks(*taken);
}

std::string total_cell(const total_time* whole) {
  if (whole == nullptr) return "";
  return format_seconds(whole->total_s) +
         std::string(whole->extrapolated ? 1 : 0, extrapolated_mark);
}

bool is_rankable(const case_results& row) {
  return row.has(outcome::ok) && !row.has(outcome::failed);
}

/// By total time; cases without one follow, by the leading kernel and then by the upload.
std::vector<case_results> ranked(std::vector<case_results> rows,
                                 const std::vector<total_time>& totals, const std::string& leader) {
  static constexpr double missing = std::numeric_limits<double>::infinity();
  const auto seconds = [](const result* taken) {
    return taken != nullptr ? taken->time.median_s : missing;
  };
  std::erase_if(rows, [](const case_results& row) { return !is_rankable(row); });
  std::ranges::stable_sort(rows, {}, [&](const case_results& row) {
    const total_time* whole = find_choice(totals, row);
    return std::array{whole != nullptr ? whole->total_s : missing,
                      leader.empty() ? missing : seconds(row.kernel(leader)),
                      seconds(row.phase(phase_kind::upload, false))};
  });
  return rows;
}

/// What a ranking gives up, in this order, to fit the page.
enum class squeeze : std::uint8_t { nothing, headings, free, spaces, other_percentages, alloc };

text_table build_ranking(const std::vector<case_results>& rows,
                         const std::vector<total_time>& totals, const names& workloads,
                         squeeze level) {
  const std::string leader = leading_workload(rows);
  text_table table{.rows = {{"layout", "recipe", "total", "memory", "alloc", "first upload",
                             level < squeeze::headings ? "upload" : "later upload", "download",
                             "convert in", "convert back", "free"}},
                   .left_columns = 2,
                   .gap = level < squeeze::spaces ? 2U : 1U,
                   .breaks_headings = level >= squeeze::headings};
  for (const auto& workload : workloads) table.rows[0].insert(table.rows[0].end(), {workload, ""});

  for (const case_results& row : rows) {
    const total_time* whole = find_choice(totals, row);
    names cells{row.layout,
                recipe_cell(row),
                total_cell(whole),
                row.device_bytes() > 0 ? format_bytes(row.device_bytes()) : "",
                level < squeeze::alloc ? cell(row.phase(phase_kind::allocate, false)) : "",
                cell(row.phase(phase_kind::upload, true)),
                cell(row.phase(phase_kind::upload, false)),
                cell(row.phase(phase_kind::download, false)),
                cell(row.phase(phase_kind::convert_in, false)),
                cell(row.phase(phase_kind::convert_back, false)),
                level < squeeze::free ? cell(row.phase(phase_kind::free, false)) : ""};
    for (const std::string& workload : workloads) {
      const result* kernel = row.kernel(workload);
      const bool with_percent = level < squeeze::other_percentages || workload == leader;
      cells.push_back(cell(kernel));
      cells.push_back(kernel != nullptr && with_percent ? percent(kernel->fraction_of_limit) : "");
    }
    if (level >= squeeze::spaces) {
      for (std::string& text : cells) std::erase(text, ' ');
    }
    table.rows.push_back(std::move(cells));
  }
  return table;
}

bool is_scheduled(const result& taken) {
  return taken.status == outcome::ok && !taken.schedule.empty();
}

/// One cell for each schedule; nothing if fewer than two ran.
names schedule_cells(const case_results& row, const std::string& workload, const names& schedules) {
  names cells(schedules.size() + 1);
  int count = 0;
  for (const result* taken : row.results) {
    if (!is_scheduled(*taken) || taken->workload != workload) continue;
    const auto column = std::ranges::find(schedules, taken->schedule) - schedules.begin();
    cells[static_cast<std::size_t>(column)] = cell(taken);
    if (taken->schedule == "auto") cells.back() = taken->chosen_schedule;
    ++count;
  }
  return count > 1 ? cells : names{};
}

}  // namespace

std::string leading_workload(const std::vector<case_results>& cases) {
  const result* fastest_file = nullptr;
  for (const case_results& row : cases) {
    for (const result* each : row.results) {
      if (!each->launch || each->status != outcome::ok) continue;
      if (fastest_file == nullptr || each->time.median_s < fastest_file->time.median_s)
        fastest_file = each;
    }
  }
  if (fastest_file != nullptr) return fastest_file->workload;
  const names workloads = workloads_of(cases);
  for (const char* preferred : {"matvec", "reduce"}) {
    if (contains(workloads, preferred)) return preferred;
  }
  return workloads.empty() ? "" : workloads.front();
}

text_table ranking_table(const std::vector<case_results>& cases,
                         const std::vector<total_time>& totals, const candidate& recommended) {
  const names workloads = workloads_of(cases);
  auto rows = ranked(cases, totals, leading_workload(cases));
  std::ranges::stable_partition(rows, [&](const candidate& row) { return row == recommended; });
  for (const squeeze level : {squeeze::nothing, squeeze::headings, squeeze::free, squeeze::spaces,
                              squeeze::other_percentages}) {
    text_table table = build_ranking(rows, totals, workloads, level);
    if (table.width() <= table_width) return table;
  }
  return build_ranking(rows, totals, workloads, squeeze::alloc);
}

text_table schedule_table(const std::vector<case_results>& cases) {
  names schedules;
  for (const case_results& row : cases) {
    for (const result* taken : row.results) {
      if (is_scheduled(*taken)) add_once(schedules, taken->schedule);
    }
  }
  text_table table{.rows = {{"workload", "layout", "recipe"}}, .left_columns = 3};
  table.rows[0].insert(table.rows[0].end(), schedules.begin(), schedules.end());
  table.rows[0].emplace_back("auto picks");

  for (const std::string& workload : workloads_of(cases)) {
    for (const case_results& row : cases) {
      names cells = schedule_cells(row, workload, schedules);
      if (cells.empty() || !is_rankable(row)) continue;
      // Recipes that place the data alike share their kernel times, and so one row.
      cells.insert(cells.begin(), {workload, row.layout, table.rows.back()[2]});
      if (cells == table.rows.back()) {
        table.rows.back()[2] = "both";
      } else {
        cells[2] = recipe_cell(row);
        table.rows.push_back(std::move(cells));
      }
    }
  }
  return table;
}

text_table launch_table(const std::vector<case_results>& cases) {
  text_table table{.rows = {{"kernel", "layout", "time", "block", "registers", "idle lanes",
                             "cache lines per load"}},
                   .left_columns = 2};
  for (const std::string& workload : workloads_of(cases)) {
    for (const case_results& row : ranked(cases, {}, workload)) {
      const result* taken = row.kernel(workload);
      if (taken == nullptr || !taken->launch) continue;
      const launch_facts& launch = *taken->launch;
      const names cells{workload,
                        row.layout,
                        cell(taken),
                        std::to_string(launch.threads_per_block),
                        std::to_string(launch.registers),
                        percent(launch.warps.idle_lanes),
                        fmt::format("{:.1f}", launch.warps.lines_per_load)};
      if (std::ranges::count(table.rows, cells) == 0) table.rows.push_back(cells);
    }
  }
  return table;
}

text_table peer_table(const std::vector<case_results>& cases, const std::vector<peer>& peers) {
  text_table table{
      .rows = {{"peer", "job", "time", "of limit", "packing", "memory", "our best", "by"}},
      .left_columns = 2};
  for (const peer& theirs : peers) {
    if (theirs.status != outcome::ok) continue;
    const bool is_kernel = theirs.phase == phase_kind::kernel;
    const result* best = nullptr;
    for (const case_results& row : cases) {
      const result* ours = is_kernel ? row.kernel(theirs.workload) : row.phase(theirs.phase, false);
      if (ours == nullptr || !is_rankable(row)) continue;
      if (best == nullptr || ours->time.median_s <= best->time.median_s) best = ours;
    }
    const std::string memory =
        theirs.device_bytes ? format_bytes(theirs.device_bytes.value_or(0)) : "";
    table.rows.push_back({theirs.name, job_name(theirs),
                          format_seconds(theirs.time.median_s) + marks(theirs),
                          percent(theirs.fraction_of_limit), rate(theirs.pack_gbps), memory,
                          cell(best), best != nullptr ? label({best->layout, best->recipe}) : ""});
  }
  return table;
}

names mark_legend(const report& run) {
  constexpr auto meanings = std::to_array<std::pair<char, std::string_view>>({
      {extrapolated_mark,
       "extrapolated: timed on a sample of the rows and scaled up; --full times them all"},
      {emulated_mark,
       "emulated allocations: one allocation stood in for one per row, spaced alike; --full makes "
       "them all"},
      {throttled_mark, "throttled: some samples ran at a lowered clock"},
      {busy_mark, "busy: other work was seen on the device"},
  });
  std::string used;
  for (const result& ours : run.results) {
    used += marks(ours);
    if (ours.modelled_placement) used += emulated_mark;
  }
  for (const peer& theirs : run.peers) used += marks(theirs);

  names lines;
  for (const auto& [mark, meaning] : meanings) {
    if (used.find(mark) != std::string::npos) lines.push_back(fmt::format("{} {}", mark, meaning));
  }
  return lines;
}

}  // namespace layoutbench
