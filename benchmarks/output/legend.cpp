#include "benchmarks/output/legend.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "benchmarks/advice/cases.hpp"
#include "benchmarks/common/units.hpp"
#include "benchmarks/output/ranking_table.hpp"

namespace layoutbench {
namespace {

template <class Test>
bool any_result(const report& run, const Test& test) {
  return std::ranges::any_of(run.results, test);
}

/// On the built-in workloads that ran, and whose names do not say what they do.
void print_workloads(std::ostream& out, const report& run) {
  constexpr auto meanings = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"scale", "multiplies each element"},
      {"reduce", "sums each row"},
      {"pick", "sums two fields"},
      {"walk", "reads each row in a plain loop"},
      {"smooth", "rewrites each row in a plain loop"},
      {"gather", "makes random reads"},
      {"chase", "makes dependent random reads"},
  });
  names clauses;
  for (const auto& meaning : meanings) {
    const auto is_it = [&](const result& each) {
      return each.workload == meaning.first && each.status == outcome::ok && !each.launch;
    };
    if (any_result(run, is_it))
      clauses.push_back(fmt::format("{} {}", meaning.first, meaning.second));
  }
  if (!clauses.empty()) print_wrapped(out, "Workloads: " + join(clauses, "; ") + ".", 0);
}

}  // namespace

std::string steps_of(const recommendation& advice, const std::string& work) {
  return advice.ranking.front().from_device
             ? "borrow, allocate, convert in, " + work + ", convert back what changed, free"
             : "allocate, upload, " + work + ", download, free";
}

void print_legend(std::ostream& out, const report& run) {
  if (run.results.empty()) return;
  const auto print = [&](const std::string& text) { print_wrapped(out, text, 0); };
  print(
      "Times are medians, and % is of the limit. A workload's time is for a pass: one run of its "
      "kernel.");
  if (run.results.front().from_device()) {
    print(
        "borrowed leaves the rows where they are. Its alloc is the borrow call, which every total "
        "includes.");
  } else {
    print(what_recipes_are);
  }
  if (any_result(run, &result::first_call))
    print(
        "A first upload also starts threads and pins staging buffers, which later transfers "
        "reuse.");
  print_workloads(out, run);
  if (any_result(run, [](const result& each) { return each.reads.has_value(); }))
    print("gather is given in reads per second, and chase as the time of one read.");
  if (any_result(run, [](const result& each) { return each.launch.has_value(); })) {
    print(
        "block is the fastest block size. Idle lanes wait for their warp's longest row. Fewer "
        "cache "
        "lines per load mean better coalescing. Both are counted for a plain loop over each row.");
  }
  if (!run.peers.empty())
    print("A peer is another library, or hand-written code, that does the same job.");
  for (const std::string& line : mark_legend(run)) print_wrapped(out, line);
}

void print_summary_legend(std::ostream& out, const report& run) {
  const recommendation& any = run.advice.front();
  std::string work = format_count(any.passes, "run", "runs") + " of the kernel";
  if (any.uploads > 1) work += " after each of " + format_count(any.uploads) + " uploads";
  print_wrapped(
      out,
      fmt::format(
          "The total time is for all steps: {}. The speed-ups are over flattened{}.",
          steps_of(any, work),
          any.ranking.front().from_device
              ? ""
              : ", and over the best layout that is allocated and copied by hand (textbook)"),
      0);
  print_workloads(out, run);
  const auto names_schedule = [](const recommendation& advice) {
    const total_time* winner = find_choice(advice.ranking, advice);
    return winner != nullptr && winner->faster_schedule();
  };
  if (std::ranges::any_of(run.advice, names_schedule))
    print_wrapped(out, "\"by\" names a schedule, which says which threads take which elements.", 0);
}

}  // namespace layoutbench
