#include "benchmarks/advice/checked_advice.hpp"

#include "benchmarks/advice/advice.hpp"
#include "benchmarks/advice/kernel_program.hpp"
#include "benchmarks/advice/kernel_reasons.hpp"
#include "benchmarks/kernel_files/loaded_file.hpp"

namespace layoutbench {

std::vector<recommendation> checked_advice(const bench& run, recorder& record) {
  const shape_summary& about = record.found().shapes.back();
  const auto cases = cases_of(record.found(), about.name);
  std::vector<recommendation> checked;
  for (recommendation& advice : advise(about, cases, run.asked.passes, run.cases.layout_names)) {
    const result& kernel = *find_choice(cases, advice)->kernel(advice.workload);
    const usage winner{
        advice,      advice.workload,     run.type.name,   kernel.capacity,     about.height,
        about.width, run.device.is_gpu(), kernel.schedule, kernel.from_device()};
    const launch_facts launch = kernel.launch.value_or(launch_facts{});
    if (const loaded_file* file = file_named(run.files, advice.workload)) {
      advice.code = kernel_program(*file, winner, launch, kernel.in_place, record.rows());
      const names reasons = kernel_reasons(advice, cases, about);
      advice.lines.insert(std::ranges::find(advice.lines, advice.reason) + 1, reasons.begin(),
                          reasons.end());
      advice.reason += " " + reasons.front();
    } else {
      advice.code = usage_code(winner);
    }
    if (advice.predicted_s <= run.allowed.longest_check_s) {
      const life_check real = record.check_life(
          {advice, advice.workload, kernel.schedule, advice.predicted_s, launch.threads_per_block});
      if (real.failed) continue;
      advice.measured_s = real.seconds;
    }
    checked.push_back(std::move(advice));
  }
  return checked;
}

}  // namespace layoutbench
