#include "benchmarks/advice/advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "benchmarks/advice/prediction.hpp"
#include "benchmarks/common/units.hpp"
#include "benchmarks/common/words.hpp"

namespace layoutbench {
namespace {

using predictions = std::vector<total_time>;

/// Lower is simpler to program against.
std::array<std::ptrdiff_t, 3> complexity(const candidate& choice, const shape_summary& data,
                                         const names& simplest_first) {
  const std::string layout = layout_part(choice.layout);
  if (layout == borrowed_layout) return {-2, 0, 0};
  const bool is_plain_array = layout == "padded" && data.min_length == data.max_length;
  const auto place = std::ranges::find(simplest_first, layout) - simplest_first.begin();
  return {is_plain_array ? -1 : place,
          std::ranges::find(fields_names, fields_part(choice.layout)) - fields_names.begin(),
          choice.recipe == "tuned" ? 0 : 1};
}

/// Nothing unless the first to overtake does so within a range that another run would confirm.
std::optional<overtaking> find_break_even(const predictions& ranking, const total_time& winner,
                                          std::size_t passes) {
  std::optional<overtaking> earliest;
  for (const total_time& rival : ranking) {
    if (!gains_on(rival, winner)) continue;
    const auto from = overtakes(rival, winner, passes);
    if (!from) return std::nullopt;
    if (!earliest || from->passes < earliest->passes) earliest = from;
  }
  constexpr double widest = 1.3;
  if (earliest && ratio(earliest->most_passes, earliest->least_passes + 1) > widest)
    return std::nullopt;
  return earliest;
}

/// A total, saying so if a shortcut went into it.
std::string total(const total_time& whole) {
  names caveats;
  if (whole.extrapolated) caveats.emplace_back("extrapolated");
  if (whole.modelled_placement) caveats.emplace_back("emulated allocations");
  return format_seconds(whole.total_s) + (caveats.empty() ? "" : " (" + join(caveats) + ")");
}

std::string tie_line(const std::vector<candidate>& ties, const predictions& ranking,
                     const total_time& winner) {
  names others;
  double most_s = 0;
  for (const candidate& each : ties) {
    others.push_back(label(each));
    const total_time& other = *find_choice(ranking, each);
    most_s = std::max({most_s, most_behind_s(winner, other), most_behind_s(other, winner)});
  }
  return fmt::format("It is a tie with {}: they are within {} of it, and it is the simplest.",
                     list_some(others, 3), format_seconds(most_s));
}

/// By how much the winner beats the next one that is clearly slower, and in which part.
std::string reason(const recommendation& advice, const total_time& winner) {
  const total_time* loser = next_slower(advice);
  if (loser == nullptr) {
    return advice.ranking.size() == 1 ? "It is the only candidate that was measured in full."
                                      : "No candidate is clearly faster or slower.";
  }
  const auto [name, part] = largest_gain(winner, *loser);
  return fmt::format("It is {} as fast as {} at {}, most of all in {}: {} against {}.",
                     format_ratio(loser->total_s / winner.total_s), label(*loser), total(*loser),
                     name, format_seconds(winner.*part), format_seconds((*loser).*part));
}

std::string memory_line(const total_time& winner, const shape_summary& data) {
  if (winner.layout == borrowed_layout) return "It leaves the data where it is, and copies none.";
  return fmt::format("It takes {}, {} the data{}.", format_bytes(winner.device_bytes),
                     format_ratio(ratio(winner.device_bytes, data.payload_bytes)),
                     winner.from_device ? ", beside the rows that it is converted from" : "");
}

std::string break_even_line(const recommendation& advice, const total_time& winner) {
  if (const auto& rival = advice.break_even)
    return fmt::format("{} overtakes it after {} passes.", label(*rival), passes_range(*rival));
  const auto rival = std::ranges::find_if(
      advice.ranking, [&](const total_time& each) { return gains_on(each, winner); });
  if (rival == advice.ranking.end())
    return "No other layout is known to overtake it with more passes.";
  const auto one_pass = [&](const total_time& whole) {
    return format_seconds(whole.later_pass_s / static_cast<double>(advice.uploads));
  };
  return fmt::format("Try more --passes if you run more: a pass takes {} in {}, against {}.",
                     one_pass(*rival), label(*rival), one_pass(winner));
}

std::string schedule_line(const schedule_race& race) {
  return fmt::format(
      "Its kernel is {} as fast under the schedule {} as under {}, which auto picks. A schedule "
      "says which threads take which elements.",
      format_ratio(race.auto_s / race.winner_s), race.winner, race.auto_schedule);
}

std::string repeat_line(const predictions& ranking, const total_time& winner) {
  std::string line =
      fmt::format("A program that reuses the staging buffers of an earlier transfer gets {}",
                  format_seconds(winner.repeated_s));
  const total_time& best = *std::ranges::min_element(ranking, {}, &total_time::repeated_s);
  if (winner.repeated_s - best.repeated_s > winner.noise_s + best.noise_s) {
    line += fmt::format(", or {} with {}", format_seconds(best.repeated_s), label(best));
  }
  return line + ".";
}

/// What the tuned recipe alone gains someone whose kernels need this layout.
std::optional<std::string> recipe_line(const predictions& ranking, const std::string& layout,
                                       const terms& asked) {
  const total_time* textbook = find_choice(ranking, {.layout = layout, .recipe = "textbook"});
  const total_time* tuned = find_choice(ranking, {.layout = layout, .recipe = "tuned"});
  if (textbook == nullptr || tuned == nullptr) return std::nullopt;
  std::string verdict;
  if (is_slower(*textbook, *tuned))
    verdict = format_ratio(textbook->total_s / tuned->total_s) + " as fast";
  if (is_slower(*tuned, *textbook)) verdict = "no gain";
  if (is_tie(*textbook, *tuned, asked)) verdict = "a tie";
  if (verdict.empty()) return std::nullopt;
  return fmt::format("If your kernels must keep {}, the tuned recipe alone turns {} into {}: {}.",
                     layout, total(*textbook), total(*tuned), verdict);
}

names advice_lines(const recommendation& advice, const predictions& ranking,
                   const total_time& winner, const shape_summary& data, const terms& asked) {
  names lines{
      fmt::format("Use {}: {} in total with {}.", label(winner), total(winner), work_of(advice))};
  if (!advice.ties.empty()) lines.push_back(tie_line(advice.ties, ranking, winner));
  lines.push_back(advice.reason);
  if (winner.race && winner.race->beats_auto()) lines.push_back(schedule_line(*winner.race));
  if (winner.device_bytes > 0 && data.payload_bytes > 0) lines.push_back(memory_line(winner, data));
  if (ranking.size() > 1) lines.push_back(break_even_line(advice, winner));
  if (!winner.from_device && asked.uploads == 1) lines.push_back(repeat_line(ranking, winner));
  for (const char* layout : {"pointer_structs", "double_pointer"}) {
    if (const auto line = recipe_line(ranking, layout, asked)) lines.push_back(*line);
  }
  return lines;
}

/// Whether it is known to take over `margin_s` longer than one of the others.
bool is_behind(const total_time& whole, const predictions& ranking, double margin_s) {
  return std::ranges::any_of(
      ranking, [&](const total_time& other) { return least_behind_s(whole, other) > margin_s; });
}

/// Whether it is within the margin of the fastest. A little further behind, it keeps its place
/// until the lead over it is sure, as long as that lead is known to be small.
bool keeps_up(const total_time& whole, const predictions& ranking, double margin_s) {
  const auto is_near = [&](const total_time& other) {
    return &other == &whole || most_behind_s(whole, other) <= 2 * margin_s;
  };
  return whole.total_s <= ranking.front().total_s + margin_s ||
         (!is_behind(whole, ranking, margin_s / 2) && std::ranges::all_of(ranking, is_near));
}

/// Two candidates whose order the choice of the winner rests on.
struct pairing {
  const total_time* ahead;
  const total_time* behind;
};

/// A pair that the noise leaves in doubt: unless there is none, the winner may be over `most_s`
/// behind another, or a simpler one under `least_s` behind all.
std::optional<pairing> find_doubt(const predictions& ranking, const total_time& winner,
                                  const std::function<bool(const total_time&)>& is_simpler,
                                  double least_s, double most_s) {
  for (const total_time& each : ranking) {
    if (&each != &winner && most_behind_s(winner, each) > most_s) return pairing{&each, &winner};
    if (is_simpler(each) && !is_behind(each, ranking, least_s))
      return pairing{&ranking.front(), &each};
  }
  return std::nullopt;
}

recommendation recommend(predictions ranking, const shape_summary& data,
                         const std::string& workload, const terms& asked,
                         const names& simplest_first) {
  std::ranges::stable_sort(ranking, {}, &total_time::total_s);
  recommendation advice;
  advice.shape = data.name;
  advice.workload = workload;
  advice.passes = asked.passes;
  advice.uploads = asked.uploads;
  advice.ranking = ranking;

  const double margin_s = asked.margin_s(ranking.front());
  const auto rank = [&](const total_time& each) { return complexity(each, data, simplest_first); };
  const total_time& winner = *std::ranges::min_element(ranking, {}, [&](const total_time& each) {
    return std::pair(!keeps_up(each, ranking, margin_s), rank(each));
  });
  const auto is_simpler = [&](const total_time& each) { return rank(each) < rank(winner); };
  for (const total_time& each : ranking) {
    if (!is_behind(each, ranking, margin_s) || most_behind_s(winner, each) > margin_s)
      advice.contenders.push_back(each);
  }
  advice.is_firm = !find_doubt(ranking, winner, is_simpler, margin_s, margin_s);

  // A lead close to the margin never gets firm, and there either choice is sound.
  if (const auto doubt = find_doubt(ranking, winner, is_simpler, margin_s / 2, 2 * margin_s)) {
    withdraw(advice,
             fmt::format("The timings are too noisy: {} may be as fast as {}, or {} slower.",
                         label(*doubt->behind), label(*doubt->ahead),
                         format_seconds(most_behind_s(*doubt->behind, *doubt->ahead))));
    return advice;
  }

  static_cast<candidate&>(advice) = winner;
  advice.predicted_s = winner.total_s;
  for (const total_time& each : ranking) {
    if (&each != &winner && is_tie(each, winner, asked)) advice.ties.push_back(each);
  }
  advice.break_even = find_break_even(ranking, winner, asked.passes);
  advice.reason = reason(advice, winner);
  advice.lines = advice_lines(advice, ranking, winner, data, asked);
  return advice;
}

}  // namespace

void withdraw(recommendation& advice, const std::string& why) {
  names contenders;
  for (const candidate& each : advice.contenders) {
    const total_time& whole = *find_choice(advice.ranking, each);
    contenders.push_back(
        fmt::format("{} at {} +- {}", label(each), total(whole), format_seconds(whole.noise_s)));
  }
  static_cast<candidate&>(advice) = {};
  advice.predicted_s = advice.measured_s = std::nullopt;
  advice.is_firm = false;
  advice.ties.clear();
  advice.break_even.reset();
  advice.code.clear();
  advice.reason = why;
  advice.lines = {fmt::format("Cannot tell which layout is best for {}.", work_of(advice)), why,
                  "Could still win: " + list_some(contenders, 5) + ".",
                  "Run it again when the machine is quiet, or give it more time with --full."};
}

const total_time* fastest_flattened(const recommendation& advice) {
  const auto found = std::ranges::find_if(advice.ranking, is_plain_flattened, &total_time::layout);
  return found == advice.ranking.end() ? nullptr : &*found;
}

std::optional<double> lead_over(const recommendation& advice, const total_time* other) {
  const total_time* winner = find_choice(advice.ranking, advice);
  if (winner == nullptr || other == nullptr) return std::nullopt;
  const bool is_sure = is_slower(*other, *winner) && find_choice(advice.ties, *other) == nullptr;
  return is_sure ? other->total_s / winner->total_s : 1;
}

const total_time* next_slower(const recommendation& advice) {
  const auto found = std::ranges::find_if(
      advice.ranking, [&](const total_time& each) { return lead_over(advice, &each) > 1.0; });
  return found == advice.ranking.end() ? nullptr : &*found;
}

std::pair<std::string_view, double total_time::*> largest_gain(const total_time& winner,
                                                               const total_time& loser) {
  constexpr auto parts = std::to_array<std::pair<std::string_view, double total_time::*>>({
      {"allocation", &total_time::allocate_s},
      {"the upload", &total_time::upload_s},
      {"the kernels", &total_time::kernels_s},
      {"the download", &total_time::download_s},
      {"converting in", &total_time::convert_in_s},
      {"converting back", &total_time::convert_back_s},
      {"freeing", &total_time::free_s},
  });
  return std::ranges::max(
      parts, {}, [&](const auto& each) { return loser.*each.second - winner.*each.second; });
}

std::string list_some(names all, std::size_t most_named) {
  if (const std::size_t count = all.size(); count > most_named + 1) {
    all.resize(most_named);
    all.push_back(fmt::format("{} more", count - most_named));
  }
  return join(all);
}

std::string work_of(const recommendation& advice) {
  std::string work = format_count(advice.passes, "pass", "passes") + " of " + advice.workload;
  if (advice.uploads == 1) return work;
  return fmt::format("{} after each of {} uploads", work, format_count(advice.uploads));
}

std::string passes_range(const overtaking& rival) {
  const std::string most = format_count(rival.most_passes);
  return rival.least_passes == rival.most_passes ? most
                                                 : format_count(rival.least_passes) + " to " + most;
}

std::vector<recommendation> advise(const shape_summary& data,
                                   const std::vector<case_results>& cases, const terms& asked,
                                   const names& simplest_first) {
  std::vector<recommendation> advice;
  for (const std::string& workload : workloads_of(cases)) {
    predictions candidates;
    for (const case_results& each : cases) {
      if (const auto whole = predict(each, cases, workload, asked)) candidates.push_back(*whole);
    }
    if (!candidates.empty())
      advice.push_back(recommend(candidates, data, workload, asked, simplest_first));
  }
  return advice;
}

}  // namespace layoutbench
