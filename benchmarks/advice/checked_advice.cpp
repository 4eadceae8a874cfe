#include "benchmarks/advice/checked_advice.hpp"

#include "benchmarks/advice/kernel_program.hpp"
#include "benchmarks/advice/kernel_reasons.hpp"
#include "benchmarks/advice/race.hpp"
#include "benchmarks/common/interrupts.hpp"
#include "benchmarks/kernel_files/loaded_file.hpp"

namespace layoutbench {
namespace {

terms terms_of(const bench& run, const ceiling_rates& rates) {
  return {.passes = run.asked.passes,
          .uploads = run.asked.uploads,
          .margin_share = run.allowed.margin_share,
          .miss_share = run.allowed.miss_share,
          .kernel_drift = run.allowed.kernel_drift,
          .link_gbps = run.device.is_gpu() ? rates.upload_gbps : std::nullopt};
}

std::vector<recommendation> race_on_device(const bench& run, recorder& record) {
  constexpr int most_heats = 8;
  const shape_summary& about = record.found().shapes.back();
  int heats = 0;
  double spent_s = 0;
  double last_s = 0;
  const race_track track{.cases = [&] { return cases_of(record.found(), about.name); },
                         .run_heat =
                             [&](const heat& wanted) {
                               last_s = seconds_of([&] { record.measure_again(wanted); });
                               spent_s += last_s;
                               ++heats;
                             },
                         .has_time =
                             [&] {
                               return heats < most_heats &&
                                      spent_s + (last_s / 2) < run.allowed.heats_s &&
                                      !interrupted() && record.fatal_error().empty();
                             },
                         .end_to_end = [&](const recommendation& advice,
                                           const result& kernel) -> std::optional<double> {
                           const double predicted_s = advice.predicted_s.value_or(0);
                           if (predicted_s > run.allowed.longest_check_s) return std::nullopt;
                           return record.check_end_to_end(
                               {advice, advice.workload, kernel.schedule_to_ask(), predicted_s,
                                kernel.launch.value_or(launch_facts{}).threads_per_block});
                         }};
  return race(about, terms_of(run, record.found().ceilings), run.cases.layout_names, track);
}

}  // namespace

std::vector<recommendation> checked_advice(const bench& run, recorder& record) {
  std::vector<recommendation> checked = race_on_device(run, record);
  if (interrupted()) return {};  // the race was cut short
  const shape_summary& about = record.found().shapes.back();
  const auto cases = cases_of(record.found(), about.name);
  for (recommendation& advice : checked) {
    if (!advice.is_decided()) continue;
    const result& kernel = *find_choice(cases, advice)->kernel(advice.workload);
    const usage winner{advice,
                       advice.workload,
                       run.type.name,
                       kernel.capacity,
                       sizes_argument(about),
                       run.device.is_gpu(),
                       kernel.schedule_to_ask(),
                       kernel.from_device()};
    const launch_facts launch = kernel.launch.value_or(launch_facts{});
    if (const loaded_file* file = file_named(run.files, advice.workload)) {
      advice.code = kernel_program(*file, winner, launch, kernel.in_place, record.rows());
      const names reasons = kernel_reasons(advice, cases, about);
      advice.lines.insert(std::ranges::find(advice.lines, advice.reason) + 1, reasons.begin(),
                          reasons.end());
      advice.reason += " " + reasons.front();
      if (!file->only_aos.empty()) advice.lines.push_back(file->only_aos);
    } else {
      advice.code = usage_code(winner);
    }
  }
  return checked;
}

}  // namespace layoutbench
