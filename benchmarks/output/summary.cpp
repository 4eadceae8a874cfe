#include "benchmarks/output/summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/advice/advice.hpp"
#include "benchmarks/common/units.hpp"

namespace layoutbench {
namespace {

std::string lead(const recommendation& advice, const total_time* other) {
  const std::optional<double> factor = lead_over(advice, other);
  if (!factor || other == find_choice(advice.ranking, advice)) return "";
  return *factor > 1 ? format_ratio(*factor) + (other->extrapolated ? "*" : "") : "no lead";
}

const total_time* fastest_textbook(const recommendation& advice) {
  const auto found = std::ranges::find(advice.ranking, "textbook", &total_time::recipe);
  return found == advice.ranking.end() ? nullptr : &*found;
}

std::string why(const recommendation& advice, const total_time& winner) {
  if (const total_time* plain = fastest_flattened(advice); lead_over(advice, plain) > 1.0) {
    const auto [name, part] = largest_gain(winner, *plain);
    if (winner.*part > 0)
      return fmt::format("{} as fast in {}", format_ratio((*plain).*part / winner.*part), name);
  }
  if (!advice.ties.empty()) return fmt::format("simplest of {} in a tie", advice.ties.size() + 1);
  const total_time* next = next_slower(advice);
  if (next == nullptr) return "no clear rival";
  return fmt::format("beats {} in {}", next->layout == winner.layout ? next->recipe : next->layout,
                     largest_gain(winner, *next).first);
}

std::string why_not(const recommendation& advice) {
  if (advice.missed) return "a prediction missed";
  names layouts;
  for (const candidate& each : advice.contenders) add_once(layouts, each.layout);
  if (layouts.size() > 2)
    return fmt::format("noise: {} or {} others", layouts[0], layouts.size() - 1);
  return "noise: " + join(layouts, " or ");
}

std::string name_of(const total_time& winner) {
  const std::string name = winner.recipe == "tuned" ? winner.layout : label(winner);
  const auto schedule = winner.faster_schedule();
  return schedule ? name + ", by " + *schedule : name;
}

names cells_of(const recommendation& advice) {
  const total_time* winner = find_choice(advice.ranking, advice);
  if (winner == nullptr) return {"cannot tell", why_not(advice), "", "", ""};
  return {name_of(*winner), why(advice, *winner),
          format_seconds(winner->total_s) + (winner->extrapolated ? "*" : ""),
          lead(advice, fastest_flattened(advice)), lead(advice, fastest_textbook(advice))};
}

}  // namespace

text_table summary_table(const report& run) {
  text_table table{
      .rows = {{"shape", "workload", "use", "why", "total", "vs flattened", "vs textbook"}},
      .left_columns = 4};
  for (const recommendation& advice : run.advice) {
    names& row = table.rows.emplace_back(cells_of(advice));
    row.insert(row.begin(), {advice.shape, advice.workload});
  }
  table.breaks_headings = table.width() > table_width;
  return table;
}

}  // namespace layoutbench
