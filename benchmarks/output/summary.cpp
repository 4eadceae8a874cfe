#include "benchmarks/output/summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/advice/advice.hpp"
#include "benchmarks/common/units.hpp"

namespace layoutbench {
namespace {

std::string lead(const recommendation& advice, const life& winner, const life* other) {
  if (other == nullptr || other == &winner) return "";
  if (!is_slower(*other, winner) || find_choice(advice.ties, *other) != nullptr) return "level";
  return format_ratio(other->total_s / winner.total_s) + (other->extrapolated ? "*" : "");
}

// These two give the fastest of their kind, or null.
const life* flattened(const recommendation& advice) {
  const auto found = std::ranges::find_if(advice.ranking, is_plain_flattened, &life::layout);
  return found == advice.ranking.end() ? nullptr : &*found;
}

const life* textbook(const recommendation& advice) {
  const auto found = std::ranges::find(advice.ranking, "textbook", &life::recipe);
  return found == advice.ranking.end() ? nullptr : &*found;
}

/// Why not `flattened`, if it lost; or else why not the next.
std::string why(const recommendation& advice, const life& winner) {
  const life* loser = flattened(advice);
  if (loser == nullptr || loser == &winner || find_choice(advice.ties, *loser) != nullptr) {
    if (!advice.ties.empty()) return fmt::format("simplest of {} in a tie", advice.ties.size() + 1);
    loser = next_slower(advice, winner);
  }
  if (loser == nullptr) return "no rival";
  const auto [name, part] = largest_gain(winner, *loser);
  if (winner.*part <= 0) return fmt::format("no {}", name);
  return fmt::format("{} as fast in {}", format_ratio((*loser).*part / winner.*part), name);
}

std::string why_not(const recommendation& advice) {
  if (advice.missed) return "a prediction missed";
  names layouts;
  for (const candidate& each : advice.contenders) add_once(layouts, each.layout);
  if (layouts.size() > 2)
    return fmt::format("noise: {} or {} others", layouts[0], layouts.size() - 1);
  return "noise: " + join(layouts, " or ");
}

std::string name_of(const life& winner) {
  const std::string name = winner.recipe == "tuned" ? winner.layout : label(winner);
  return winner.race && winner.race->beats_auto() ? name + ", by " + winner.race->winner : name;
}

names cells_of(const recommendation& advice) {
  const life* winner = find_choice(advice.ranking, advice);
  if (winner == nullptr) return {"cannot tell", why_not(advice), "", "", ""};
  return {name_of(*winner), why(advice, *winner),
          format_seconds(winner->total_s) + (winner->extrapolated ? "*" : ""),
          lead(advice, *winner, flattened(advice)), lead(advice, *winner, textbook(advice))};
}

}  // namespace

text_table summary_table(const report& run) {
  text_table table{.rows = {{"shape", "workload", "use", "why", "life", "flattened", "textbook"}},
                   .left_columns = 4};
  for (const recommendation& advice : run.advice) {
    names& row = table.rows.emplace_back(cells_of(advice));
    row.insert(row.begin(), {advice.shape, advice.workload});
  }
  return table;
}

}  // namespace layoutbench
