#include "benchmarks/output/summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/advice/advice.hpp"
#include "benchmarks/common/units.hpp"

namespace layoutbench {
namespace {

std::string lead(const life& winner, const life* other) {
  if (other == nullptr || other == &winner) return "";
  if (!is_slower(*other, winner)) return "level";
  return format_ratio(other->total_s / winner.total_s) + (other->extrapolated ? "*" : "");
}

/// The fastest candidate whose `field` is `value`, or null.
const life* fastest(const recommendation& advice, std::string candidate::* field,
                    std::string_view value) {
  const auto found = std::ranges::find(advice.ranking, value, field);
  return found == advice.ranking.end() ? nullptr : &*found;
}

std::string why(const recommendation& advice, const life& winner) {
  if (advice.contenders.size() > 1)
    return fmt::format("simplest of {} level", advice.contenders.size());
  const life* next = next_slower(advice.ranking, winner);
  if (next == nullptr) return "no rival";
  return fmt::format("gains in {}", largest_gain(winner, *next).first);
}

names cells_of(const recommendation& advice) {
  const life* winner = find_choice(advice.ranking, advice);
  if (winner == nullptr) return {"cannot tell", "see below", "", "", ""};
  return {winner->recipe == "tuned" ? winner->layout : label(*winner), why(advice, *winner),
          format_seconds(winner->total_s) + (winner->extrapolated ? "*" : ""),
          lead(*winner, fastest(advice, &candidate::layout, "flattened")),
          lead(*winner, fastest(advice, &candidate::recipe, "textbook"))};
}

}  // namespace

text_table summary_table(const report& run) {
  text_table table{
      .rows = {{"shape", "workload", "use", "why", "life", "vs flattened", "vs textbook"}},
      .left_columns = 4};
  for (const recommendation& advice : run.advice) {
    names& row = table.rows.emplace_back(cells_of(advice));
    row.insert(row.begin(), {advice.shape, advice.workload});
  }
  return table;
}

}  // namespace layoutbench
