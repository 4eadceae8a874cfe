#include "benchmarks/advice/advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "benchmarks/advice/prediction.hpp"
#include "benchmarks/common/units.hpp"
#include "benchmarks/common/words.hpp"

namespace layoutbench {
namespace {

using predictions = std::vector<prediction>;

/// Lower is simpler to program against.
std::pair<std::ptrdiff_t, bool> complexity(const candidate& choice, const shape_summary& data,
                                           const names& simplest_first) {
  if (choice.layout == borrowed_layout) return {-2, false};
  const bool is_plain_array = choice.layout == "padded" && data.min_length == data.max_length;
  const auto place = std::ranges::find(simplest_first, choice.layout) - simplest_first.begin();
  return {is_plain_array ? -1 : place, choice.recipe != "tuned"};
}

std::optional<overtaking> find_break_even(const predictions& ranking, const prediction& winner,
                                          std::size_t passes) {
  std::optional<overtaking> earliest;
  for (const prediction& rival : ranking) {
    const auto from = overtakes_at(rival, winner, passes);
    if (from && (!earliest || *from < earliest->passes)) earliest = overtaking{rival, *from};
  }
  return earliest;
}

/// A life's time, saying so if it was not all measured for real.
std::string total(const life& whole) {
  names caveats;
  if (whole.extrapolated) caveats.emplace_back("extrapolated");
  if (whole.modelled_placement) caveats.emplace_back("modelled placement");
  return format_seconds(whole.total_s) + (caveats.empty() ? "" : " (" + join(caveats) + ")");
}

std::string tie_line(const std::vector<candidate>& ties) {
  constexpr std::size_t most_named = 3;
  names others;
  for (const candidate& each : ties) others.push_back(label(each));
  if (others.size() > most_named + 1) {
    others.resize(most_named);
    others.push_back(fmt::format("{} more", ties.size() - most_named));
  }
  return fmt::format("It is a tie with {}: noise cannot separate them, and this is the simplest.",
                     join(others));
}

/// By how much the winner beats the next one that is clearly slower, and in which part.
std::string reason(const predictions& ranking, const prediction& winner) {
  const auto loser = std::ranges::find_if(ranking, [&](const life& each) {
    return each.total_s > winner.total_s && !is_tie(each, winner);
  });
  if (loser == ranking.end()) {
    return ranking.size() == 1 ? "It is the only candidate that was measured in full."
                               : "No candidate is measurably faster or slower.";
  }
  constexpr auto parts = std::to_array<std::pair<std::string_view, double life::*>>({
      {"allocation", &life::allocate_s},
      {"the upload", &life::upload_s},
      {"the kernels", &life::kernels_s},
      {"the download", &life::download_s},
      {"converting in", &life::convert_in_s},
      {"converting back", &life::convert_back_s},
      {"freeing", &life::free_s},
  });
  const auto& [name, part] = *std::ranges::max_element(
      parts, {}, [&](const auto& each) { return (*loser).*each.second - winner.*each.second; });
  return fmt::format("It is {} as fast as {} at {}, most of all in {}: {} against {}.",
                     format_ratio(loser->total_s / winner.total_s), label(*loser), total(*loser),
                     name, format_seconds(winner.*part), format_seconds((*loser).*part));
}

std::string memory_line(const life& winner, const shape_summary& data) {
  if (winner.layout == borrowed_layout) return "It leaves the data where it is, and copies none.";
  return fmt::format("It takes {}, {} the data{}.", format_bytes(winner.device_bytes),
                     format_ratio(ratio(winner.device_bytes, data.payload_bytes)),
                     winner.from_device ? ", beside the rows that it is converted from" : "");
}

std::string break_even_line(const std::optional<overtaking>& rival) {
  if (!rival) return "No other layout overtakes it with more passes.";
  return fmt::format("From {} passes on, {} overtakes it.", format_count(rival->passes),
                     label(*rival));
}

std::string repeat_line(const predictions& ranking, const life& winner) {
  std::string line =
      fmt::format("A program that repeats the transfer keeps its staging and gets {}",
                  format_seconds(winner.repeated_s));
  const life& best = *std::ranges::min_element(ranking, {}, &life::repeated_s);
  if (winner.repeated_s - best.repeated_s > winner.noise_s + best.noise_s) {
    line += fmt::format(", or {} with {}", format_seconds(best.repeated_s), label(best));
  }
  return line + ".";
}

/// What the tuned recipe alone gains someone whose kernels need this layout.
std::optional<std::string> recipe_line(const predictions& ranking, const std::string& layout) {
  const life* textbook = find_choice(ranking, {.layout = layout, .recipe = "textbook"});
  const life* tuned = find_choice(ranking, {.layout = layout, .recipe = "tuned"});
  if (textbook == nullptr || tuned == nullptr) return std::nullopt;
  std::string verdict = format_ratio(textbook->total_s / tuned->total_s) + " as fast";
  if (tuned->total_s > textbook->total_s) verdict = "no gain";
  if (is_tie(*textbook, *tuned)) verdict = "a tie";
  return fmt::format("Keeping {} kernels, the tuned recipe alone turns {} into {}: {}.", layout,
                     total(*textbook), total(*tuned), verdict);
}

names advice_lines(const recommendation& advice, const predictions& ranking, const life& winner,
                   const shape_summary& data) {
  names lines{fmt::format("Use {}: {} for the whole life with {} of {}.", label(winner),
                          total(winner), format_count(advice.passes, "pass", "passes"),
                          advice.workload)};
  if (!advice.ties.empty()) lines.push_back(tie_line(advice.ties));
  lines.push_back(advice.reason);
  if (winner.device_bytes > 0 && data.payload_bytes > 0) lines.push_back(memory_line(winner, data));
  if (ranking.size() > 1) lines.push_back(break_even_line(advice.break_even));
  if (!winner.from_device) lines.push_back(repeat_line(ranking, winner));
  for (const char* layout : {"pointer_structs", "double_pointer"}) {
    if (const auto line = recipe_line(ranking, layout)) lines.push_back(*line);
  }
  return lines;
}

recommendation recommend(predictions ranking, const shape_summary& data,
                         const std::string& workload, std::size_t passes,
                         const names& simplest_first) {
  std::ranges::stable_sort(ranking, {}, &life::total_s);
  predictions tied = ranking;
  std::erase_if(tied, [&](const life& each) { return !is_tie(each, ranking.front()); });
  const prediction& winner = *std::ranges::min_element(
      tied, {}, [&](const life& each) { return complexity(each, data, simplest_first); });

  recommendation advice;
  static_cast<candidate&>(advice) = winner;
  advice.shape = data.name;
  advice.workload = workload;
  advice.passes = passes;
  advice.predicted_s = winner.total_s;
  for (const candidate& each : tied) {
    if (!same_choice(each, winner)) advice.ties.push_back(each);
  }
  advice.break_even = find_break_even(ranking, winner, passes);
  advice.reason = reason(ranking, winner);
  advice.lines = advice_lines(advice, ranking, winner, data);
  advice.ranking.assign(ranking.begin(), ranking.end());
  return advice;
}

}  // namespace

std::vector<recommendation> advise(const shape_summary& data,
                                   const std::vector<case_results>& cases, std::size_t passes,
                                   const names& simplest_first) {
  std::vector<recommendation> advice;
  for (const std::string& workload : workloads_of(cases)) {
    predictions candidates;
    for (const case_results& each : cases) {
      if (const auto whole = predict(each, workload, passes)) candidates.push_back(*whole);
    }
    if (!candidates.empty())
      advice.push_back(recommend(candidates, data, workload, passes, simplest_first));
  }
  return advice;
}

}  // namespace layoutbench
