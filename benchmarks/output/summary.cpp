#include "benchmarks/output/summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/advice/advice.hpp"
#include "benchmarks/common/units.hpp"

namespace layoutbench {
namespace {

bool beats(const recommendation& advice, const life& winner, const life& other) {
  return is_slower(other, winner) && find_choice(advice.ties, other) == nullptr;
}

std::string lead(const recommendation& advice, const life& winner, const life* other) {
  if (other == nullptr || other == &winner) return "";
  if (!beats(advice, winner, *other)) return "level";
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

std::string why(const recommendation& advice, const life& winner) {
  if (const life* plain = flattened(advice); plain != nullptr && beats(advice, winner, *plain)) {
    const auto [name, part] = largest_gain(winner, *plain);
    if (winner.*part > 0)
      return fmt::format("{} as fast in {}", format_ratio((*plain).*part / winner.*part), name);
  }
  if (!advice.ties.empty()) return fmt::format("simplest of {} in a tie", advice.ties.size() + 1);
  const life* next = next_slower(advice, winner);
  if (next == nullptr) return "no rival";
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
