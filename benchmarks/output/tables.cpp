#include "benchmarks/output/tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>
#include <sstream>

#include "benchmarks/advice/advice.hpp"
#include "benchmarks/common/units.hpp"
#include "benchmarks/common/words.hpp"
#include "benchmarks/output/legend.hpp"
#include "benchmarks/output/ranking_table.hpp"
#include "benchmarks/output/summary.hpp"
#include "benchmarks/output/transfer_limits.hpp"

namespace layoutbench {
namespace {

/// No transfer can be faster than the link, so the link's rate has changed since it was measured.
bool outran_link(const result& ours) {
  return (ours.phase == phase_kind::upload || ours.phase == phase_kind::download) &&
         ours.fraction_of_limit.value_or(0) > 1.05;
}

void print_device(std::ostream& out, const report& run) {
  const run_context& context = run.context;
  out << fmt::format("Device: {} [{}], {}\n", context.device, context.backend,
                     format_count(context.host_threads, "host thread", "host threads"));
  names limits;
  const auto add = [&](std::string_view name, const std::optional<double>& gbps) {
    if (gbps) limits.push_back(fmt::format("{} {}", name, format_rate(*gbps * 1e9)));
  };
  add("read", run.ceilings.device_read_gbps);
  add("copy", run.ceilings.device_copy_gbps);
  add("upload", run.ceilings.upload_gbps);
  add("download", run.ceilings.download_gbps);
  if (!limits.empty()) out << "Measured limits: " << join(limits) << '\n';
  if (context.backend == "cuda" && std::ranges::any_of(run.results, outran_link)) {
    out << "A transfer passed its limit, so the host was unsteady: repeat the run.\n";
  }
  if (!run.complete) out << "The run is incomplete: this is what it had measured.\n";
}

/// Everything that was skipped, or that failed, for one reason.
struct problem {
  outcome status = outcome::skipped;
  std::string reason;
  names subjects;
  names jobs;  // empty if the subjects were skipped altogether
};

/// Names a layout alone where all of its recipes have the problem.
std::string subject_name(const std::vector<case_results>& cases, const result& taken) {
  const auto shares_it = [&](const case_results& other) {
    return other.layout != taken.layout ||
           std::ranges::any_of(other.results, [&](const result* each) {
             return each->status == taken.status && each->reason == taken.reason;
           });
  };
  return std::ranges::all_of(cases, shares_it) ? taken.layout : label({taken.layout, taken.recipe});
}

std::vector<problem> group_problems(const std::vector<case_results>& cases,
                                    const std::vector<peer>& peers) {
  std::vector<problem> problems;
  const auto add = [&](const measurement& taken, const std::string& subject,
                       const std::string& job) {
    auto found = std::ranges::find_if(problems, [&](const problem& each) {
      return each.status == taken.status && each.reason == taken.reason;
    });
    if (found == problems.end())
      found = problems.insert(found, {taken.status, taken.reason, {}, {}});
    add_once(found->subjects, subject);
    if (!job.empty()) add_once(found->jobs, job);
  };
  for (const case_results& each : cases) {
    const bool ran = each.has(outcome::ok) || each.has(outcome::failed);
    for (const result* taken : each.results) {
      if (taken->status == outcome::ok) continue;
      std::string job = job_name(*taken);
      if (!taken->schedule.empty() && taken->schedule != "auto") job += "/" + taken->schedule;
      add(*taken, subject_name(cases, *taken), ran ? job : "");
    }
  }
  for (const peer& theirs : peers) {
    if (theirs.status != outcome::ok) add(theirs, theirs.name, job_name(theirs));
  }
  return problems;
}

void print_problems(std::ostream& out, const std::vector<problem>& problems) {
  for (const auto& [status, reason, subjects, jobs] : problems) {
    print_wrapped(out,
                  fmt::format("{} {}{}: {}", status == outcome::failed ? "FAILED" : "Skipped",
                              jobs.empty() ? "" : join(jobs) + " on ", join(subjects), reason));
  }
}

std::string measured_note(const recommendation& advice) {
  return advice.measured_s ? "; measured " + format_seconds(*advice.measured_s) : "";
}

std::string one_line(const recommendation& advice) {
  if (!advice.predicted_s) {
    names layouts;
    for (const candidate& each : advice.contenders) add_once(layouts, each.layout);
    return fmt::format("For {}: cannot tell. Could still win: {}.", advice.workload,
                       list_some(layouts, 3));
  }
  const total_time* winner = find_choice(advice.ranking, advice);
  const bool extrapolated = winner != nullptr && winner->extrapolated;
  std::string line = fmt::format("For {}: {}, {}{}{}", advice.workload, label(advice),
                                 format_seconds(*advice.predicted_s),
                                 extrapolated ? " (extrapolated)" : "", measured_note(advice));
  if (const auto schedule = winner != nullptr ? winner->faster_schedule() : std::nullopt)
    line += "; under the schedule " + *schedule;
  if (!advice.ties.empty()) {
    line += "; a tie with " + format_count(advice.ties.size(), "other", "others");
  }
  if (advice.break_even) {
    line += fmt::format("; {} wins after {} passes", label(*advice.break_even),
                        passes_range(*advice.break_even));
  }
  return line + ".";
}

void print_lines(std::ostream& out, const recommendation& advice) {
  out << '\n';
  for (const std::string& line : advice.lines) {
    const bool is_checked = &line == &advice.lines.front() && advice.measured_s;
    print_wrapped(out, is_checked ? fmt::format("{} Measured end to end: {}.", line,
                                                format_seconds(*advice.measured_s))
                                  : line);
  }
}

void print_advice(std::ostream& out, const recommendation& leading,
                  const std::vector<const recommendation*>& all,
                  const std::vector<case_results>& cases) {
  print_lines(out, leading);
  for (const recommendation* other : all) {
    if (other == &leading) continue;
    const case_results* winner = find_choice(cases, *other);
    const result* kernel = winner != nullptr ? winner->kernel(other->workload) : nullptr;
    const bool is_file = kernel != nullptr && kernel->launch;
    is_file ? print_lines(out, *other) : print_wrapped(out, one_line(*other));
  }
  if (!leading.code.empty()) out << '\n' << indented(leading.code, 4);
}

void print_shape(std::ostream& out, const report& run, const shape_summary& data) {
  const auto cases = cases_of(run, data.name);
  std::vector<peer> peers = run.peers;
  std::erase_if(peers, [&](const peer& each) { return each.shape != data.name; });
  if (cases.empty() && peers.empty()) return;

  const std::string leader = leading_workload(cases);
  std::vector<const recommendation*> advice;
  const recommendation* leading = nullptr;
  for (const recommendation& each : run.advice) {
    if (each.shape != data.name) continue;
    advice.push_back(&each);
    if (leading == nullptr || each.workload == leader) leading = &each;
  }

  out << '\n';
  print_shape_heading(out, data);
  if (leading != nullptr)
    print_wrapped(out, "Ranked by total time: " + steps_of(*leading, work_of(*leading)) + ".");
  ranking_table(cases, leading != nullptr ? leading->ranking : std::vector<total_time>{},
                leading != nullptr ? candidate(*leading) : candidate{})
      .print(out);
  if (std::ranges::any_of(cases,
                          [](const case_results& row) { return mentions(row.layout, "pointer"); }))
    print_pointer_note(out, data);
  if (const auto line = transfer_limits(run, data.name)) print_wrapped(out, *line);
  print_problems(out, group_problems(cases, peers));
  for (const text_table& table :
       {launch_table(cases), schedule_table(cases), peer_table(cases, peers)}) {
    if (table.rows.size() > 1) out << '\n';
    table.print(out);
  }
  if (leading != nullptr) print_advice(out, *leading, advice, cases);
}

/// Whether the run asked for nothing but advice on several shapes, and each has some.
bool suits_summary(const report& run) {
  const auto has_advice = [&](const shape_summary& data) {
    return std::ranges::count(run.advice, data.name, &recommendation::shape) > 0;
  };
  const auto has_own_table = [](const result& each) {
    return each.launch || each.status == outcome::failed ||
           (!each.schedule.empty() && each.schedule != "auto");
  };
  return run.shapes.size() > 1 && run.peers.empty() &&
         std::ranges::all_of(run.shapes, has_advice) &&
         std::ranges::none_of(run.results, has_own_table);
}

void print_summary(std::ostream& out, const report& run) {
  print_summary_legend(out, run);
  out << '\n';
  std::ostringstream table;
  summary_table(run).print(table);
  out << table.str();
  out << '\n';
  if (!std::ranges::all_of(run.advice, &recommendation::is_decided))
    out << "Where it cannot tell, run it again when the machine is quiet, or with --full.\n";
  if (const auto line = transfer_limits(run)) print_wrapped(out, *line, 0);
  if (mentions(table.str(), "*")) out << "* is extrapolated from a sample of the rows.\n";
  print_wrapped(out,
                "Give one --shape for its full table, what was skipped, and the code. The --json "
                "report has them all.",
                0);
}

}  // namespace

void print_report(std::ostream& out, const report& run) {
  print_device(out, run);
  if (suits_summary(run)) return print_summary(out, run);
  print_legend(out, run);
  for (const shape_summary& data : run.shapes) print_shape(out, run, data);
}

}  // namespace layoutbench
