#include "benchmarks/run.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <csignal>
#include <deque>
#include <future>
#include <iostream>

#include "benchmarks/common/interrupts.hpp"
#include "benchmarks/common/safe_file.hpp"
#include "benchmarks/common/words.hpp"
#include "benchmarks/config.hpp"
#include "benchmarks/git_commit.hpp"
#include "benchmarks/input/questions.hpp"
#include "benchmarks/kernel_files/headers.hpp"
#include "benchmarks/kernel_files/registration.hpp"
#include "benchmarks/measure/fit.hpp"
#include "benchmarks/measure/test_case.hpp"
#include "benchmarks/modules/missing_cases.hpp"
#include "benchmarks/output/describe.hpp"
#include "benchmarks/output/tables.hpp"
#include "benchmarks/output/text.hpp"
#include "benchmarks/suite.hpp"

namespace layoutbench {
namespace {

constexpr std::size_t mebibyte = 1 << 20;
constexpr std::size_t gpu_default_bytes = 256 * mebibyte;

catalog catalog_of(const registry& cases) {
  catalog known;
  known.layouts = cases.layout_names;
  known.schedules.assign(layouts::schedule_names.begin(), layouts::schedule_names.end());
  for (const workload_entry& entry : cases.workloads) {
    add_once(known.workloads, entry.traits.name);
    if (!entry.traits.by_default) add_once(known.only_when_named, entry.traits.name);
  }
  known.types = cases.type_names;
  for (const type_entry& entry : cases.types) {
    if (!entry.has_fields) add_once(known.types, entry.name);
  }
  return known;
}

void list(const catalog& known) {
  names devices{"cpu: " + cpu_name()};
  try {
    for (const std::string& line : cuda_devices()) devices.push_back(line);
  } catch (const layouts::error& why) {
    devices.push_back(std::string("no GPU: ") + why.what());
  }
  print_catalog(std::cout, known, devices);
}

/// Adds what the run needs and the build lacks, and returns the element type.
const type_entry& complete(registry& cases, const std::vector<kernel_file>& files,
                           const options& asked, bool on_device) {
  names workloads = asked.action == command::measure ? asked.workloads : names{};
  for (const kernel_file& file : files) std::erase(workloads, file.name);
  add_missing_cases(cases, type_to_build(files, asked), workloads,
                    on_device ? std::optional(architecture_for(asked)) : std::nullopt);
  return add_kernel_files(files, asked, cases);
}

void describe(const options& asked, registry cases) {
  const std::vector<kernel_file> files = compile_kernel_files(asked, cases);
  for (const kernel_file& file : files) print_kernel_file(std::cout, file);
  if (!files.empty() && asked.shapes.empty() && asked.sweep_lengths.empty()) return;
  layouts::staging threads({.threads = asked.threads});
  // A build without CUDA can only size the layouts for host memory.
  const bool on_device = asked.device != "cpu" && device_layouts_shards != 0;
  const type_entry& type = complete(cases, files, asked, on_device);
  constexpr std::size_t usual_cuda_granule = 512;
  const fit_request request{cases, type, on_device,
                            on_device ? usual_cuda_granule : alignof(std::max_align_t), threads};
  const shape_budget room{type.bytes, gpu_default_bytes, available_host_bytes(),
                          2 * sizeof(std::uint32_t), 0};
  const names candidates = candidates_for(asked, cases, type);
  for (const shape& rows : make_shapes(asked, room)) {
    const layouts::shape scanned = scan_lengths(rows, threads);
    std::vector<layout_memory> memory;
    for (const std::string& layout : candidates) {
      for (const std::string& recipe : asked.recipes) {
        try {
          memory.push_back(
              {layout, recipe, find_fit(request, {layout, recipe}, rows, scanned).bytes, ""});
        } catch (const skipped& why) {
          memory.push_back({layout, recipe, 0, why.what()});
        }
      }
    }
    print_description(std::cout, rows, memory);
  }
  print_wrapped(std::cout, what_recipes_are, 0);
}

std::unique_ptr<backend> open_backend(const options& asked, const registry& cases,
                                      layouts::thread_pool& threads) {
  const auto on_cpu = [&](const std::string& why) {
    if (asked.from_device()) throw usage_error("--source device needs a GPU (" + why + ")");
    if (asked.kernels.empty()) return make_cpu_backend(threads);
    throw usage_error("--kernel needs a GPU (" + why +
                      "); `layoutbench describe --kernel` only compiles, and needs none");
  };
  if (asked.device == "cpu") return on_cpu("not --device cpu");
  try {
    return make_cuda_backend(asked.device == "auto" ? 0 : std::stoi(asked.device), asked.profile,
                             cases.extensions_built_for);
  } catch (const layouts::error& why) {
    if (asked.device != "auto") throw usage_error("--device " + asked.device + ": " + why.what());
    std::unique_ptr<backend> cpu = on_cpu(why.what());
    std::cerr << "No usable GPU (" << why.what() << "), so this run measures the CPU.\n";
    return cpu;
  }
}

shape_budget budget_for_shapes(const bench& run) {
  // On a CPU, the suite's sorts and appends would take minutes with more.
  std::size_t bytes = (run.asked.is_suite ? 4 : 16) * mebibyte;
  // The layouts of the default suite take up to 32 times their data.
  if (run.device.is_gpu())
    bytes = std::min(gpu_default_bytes, std::bit_floor(run.device.free_bytes() / 40));
  if (run.asked.quick) bytes = std::min(bytes, run.device.is_gpu() ? 16 * mebibyte : mebibyte);
  // Two sets of rows with their headers and the allocator's; the references and the textbook's
  // image.
  const bool on_heap = run.asked.source == "nested" || run.asked.source == "shuffled";
  return {run.type.bytes, bytes, available_host_bytes(), on_heap ? 144U : 64U, 4};
}

run_context context_of(const bench& run) {
  run_context context;
  run.device.describe(context);
  context.versions["layoutbench"] = LAYOUTBENCH_VERSION;
  context.versions["compiler"] = __VERSION__;
  context.git_commit = LAYOUTBENCH_GIT_COMMIT;
  context.command = run.asked.command_line;
  context.seed = run.asked.seed;
  context.host_threads = run.asked.threads != 0 ? run.asked.threads : layouts::available_threads();
  context.host_cpu = cpu_name();
  context.date = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
  return context;
}

void note_what_does_not_apply(const std::vector<subject>& subjects) {
  const bench& any = subjects.front().run;
  if (!any.device.is_gpu()) {
    if (any.asked.peers) std::cerr << "The peers need a GPU, so there are none.\n";
    if (any.asked.schedules != names{"auto"}) std::cerr << "The CPU has no schedules to choose.\n";
  }
  if (!any.type.has_fields && any.asked.fields.size() < fields_names.size())
    std::cerr << "Numbers have no fields: --fields is for --type record:N, and for structs.\n";
  for (const kernel_file& file : any.files) {
    if (!file.only_aos.empty()) std::cerr << file.only_aos << '\n';
  }
  if (!contains(any.asked.phases, "kernels")) return;
  for (const auto& [run, rows] : subjects) {
    if (workloads_for(run, rows).empty()) {
      std::cerr << "No workload that you chose suits " << rows.name << " of " << run.type.name
                << ", so it gets no advice. matvec and matmul need matrices, normalize f32 or f64, "
                   "and pick --type record:N.\n";
    }
  }
}

/// Returns false if it could not be written.
bool write_file(const std::string& path, const std::string& text, bool complete) try {
  if (!path.empty()) std::cerr << "Wrote " + save(path, text, complete) + "\n";
  return true;
} catch (const std::system_error& why) {
  std::cerr << "layoutbench: " << why.what() << '\n';
  return false;
}

/// Writes and prints what was found, and returns the exit status.
int publish(const options& asked, const suite_outcome& ending) {
  const report& found = ending.found;
  // Files first: standard output may be a pipe whose reader has gone.
  const std::string json = to_json_text(found);
  std::signal(SIGXFSZ, SIG_IGN);
  bool well = asked.json == "-" || write_file(asked.json, json, found.complete);
  const bool printed_by_library = library_prints(asked.benchmark_flags);
  if (printed_by_library || !asked.benchmark_out.empty()) {
    const std::string theirs =
        report_repetitions(ending.case_names, asked.benchmark_flags, ending.repetitions);
    well = write_file(asked.benchmark_out, theirs, found.complete) && well;
  }
  if (asked.json == "-") std::cout << json;
  if (!printed_by_library) print_report(asked.json == "-" ? std::cerr : std::cout, found);
  if (!ending.fatal_error.empty()) std::cerr << "layoutbench: " << ending.fatal_error << '\n';

  const auto failed = [](const measurement& each) { return each.status == outcome::failed; };
  well = well && found.complete && std::ranges::none_of(found.results, failed) &&
         std::ranges::none_of(found.peers, failed);
  return std::cout.flush() && well ? 0 : 1;
}

int measure(const options& asked, registry cases) {
  const stopwatch watch;
  if (asked.json == "-" && library_prints(asked.benchmark_flags))
    throw usage_error("--json - and --benchmark_format both want standard output");
  for (const std::string& path : {asked.json, asked.benchmark_out}) {
    if (!path.empty() && path != "-") require_writable(path);
  }
  layouts::staging staging({.threads = asked.threads});
  staging.expect_reuse();
  // The files compile while the device starts, and their errors come before its.
  auto compiling = std::async(std::launch::async, compile_kernel_files, asked, std::cref(cases));
  std::unique_ptr<backend> device;
  try {
    device = open_backend(asked, cases, staging.threads());
  } catch (const usage_error&) {
    compiling.get();
    throw;
  }
  const std::vector<kernel_file> compiled = compiling.get();
  const std::vector<loaded_file> files = load_files(compiled, *device);
  // The suite's questions know nothing of what a program has added.
  const bool is_suite = asked.is_suite && cases.kernels.size() == built_in().kernels.size();
  const std::vector<topic> topics =
      is_suite ? suite_topics(asked) : std::vector<topic>{{asked, ""}};
  std::deque<type_entry> types;  // copies, as the registry's own move when it grows
  std::vector<subject> subjects;
  for (const auto& [narrowed, suffix] : topics) {
    const type_entry& type =
        types.emplace_back(complete(cases, compiled, narrowed, device->is_gpu()));
    const bench run{narrowed, cases, type, *device, staging, files};
    for (shape& rows : make_shapes(narrowed, budget_for_shapes(run))) {
      rows.name += suffix;
      subjects.push_back({run, std::move(rows)});
    }
  }
  note_what_does_not_apply(subjects);
  const run_context context = context_of(subjects.front().run);

  suite cases_to_run(std::move(subjects));
  if (cases_to_run.empty()) return 0;
  const auto finish = [&] {
    suite_outcome ending = cases_to_run.so_far();
    ending.found.context = context;
    ending.found.context.wall_s = watch.seconds();
    return publish(asked, ending);
  };
  catch_interrupts();
  {
    const interrupt_deadline deadline(finish);
    cases_to_run.measure();
  }
  return finish();
}

}  // namespace

int run(int argc, const char* const* argv, const registry& cases) try {
  const catalog known = catalog_of(cases);
  const std::optional<options> asked = parse_options(argc, argv, known, LAYOUTBENCH_VERSION);
  if (!asked) return 0;
  if (asked->action == command::measure) return measure(*asked, cases);
  if (asked->action == command::describe) describe(*asked, cases);
  if (asked->action == command::list) list(known);
  if (asked->action == command::starter)
    std::cout << embedded_files().at("examples/kernels/starter.cu");
  return std::cout.flush() ? 0 : 1;
} catch (const usage_error& why) {
  std::cerr << "layoutbench: " << why.what() << '\n';
  return 2;
} catch (const std::exception& why) {
  std::cerr << "layoutbench: " << why.what() << '\n';
  return 1;
}

}  // namespace layoutbench
