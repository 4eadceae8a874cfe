#include "benchmarks/measure/kernels.hpp"

#include <algorithm>

#include "benchmarks/common/interrupts.hpp"
#include "benchmarks/common/units.hpp"
#include "benchmarks/measure/end_to_end.hpp"
#include "benchmarks/measure/schedule_race.hpp"
#include "benchmarks/measure/test_case.hpp"

namespace layoutbench {
namespace {

using layouts::schedule;

/// The schedule that will really run.
schedule resolve(const workload_traits& traits, schedule asked,
                 const layouts::detail::work_profile& work) {
  return traits.schedules == scheduling::by_row ? schedule::thread
                                                : layouts::detail::choose(asked, work).kind;
}

/// About how long the longest row alone takes.
double least_seconds(schedule kind, const layouts::detail::work_profile& work) {
  if (kind == schedule::balanced) return 0;
  constexpr double memory_latency_s = 0.7e-6;
  const layouts::detail::mapping threads = layouts::detail::choose(kind, work).map;
  return layouts::detail::cost_model(work).steps_of_longest(threads) * memory_latency_s;
}

void require_time(const bench& run, schedule kind, const layouts::detail::work_profile& work) {
  const double seconds = least_seconds(kind, work);
  if (seconds > run.allowed.longest_kernel_s) {
    throw skipped("the longest row alone would take about " + format_seconds(seconds) +
                  "; --full runs it");
  }
}

void run_passes(const bench& run, const ready_kernel& ready, end_to_end_run& whole) {
  for (std::size_t pass = 0; pass < run.asked.passes; ++pass) {
    stop_if_interrupted();
    whole.leave_out(ready.reset);
    ready.launch();
  }
  whole.leave_out(ready.finish);
}

/// A GPU's passes take the same time over and over, unless the thread that launches them is held
/// up.
double usual_seconds(const bench& run, const timing& passes) {
  return run.device.is_gpu() ? std::ranges::min(passes.samples_s) : passes.median_s;
}

std::vector<rival_schedule> rivals_of_auto(const workload_traits& traits,
                                           const layouts::detail::work_profile& work) {
  std::vector<rival_schedule> rivals;
  for (const std::string& name : schedules_among(
           {layouts::schedule_names.begin() + 1, layouts::schedule_names.end()}, traits)) {
    const schedule kind = schedule_named(name);
    if (kind != schedule::balanced || work.can_balance)
      rivals.push_back({name, least_seconds(kind, work)});
  }
  return rivals;
}

}  // namespace

schedule schedule_named(const std::string& name) {
  if (name.empty()) return schedule::automatic;
  return static_cast<schedule>(std::ranges::find(layouts::schedule_names, name) -
                               layouts::schedule_names.begin());
}

void time_passes(const bench& run, const action& launch, result& taken) {
  const auto wall_time = [&](std::size_t passes) {
    return seconds_of([&] {
      for (std::size_t pass = 0; pass < passes; ++pass) launch();
      run.device.wait();
    });
  };
  const auto typical = [&](std::size_t passes, const stopping_rule& rule) {
    return usual_seconds(run, sample(rule, [&] { return wall_time(passes); }));
  };
  const double first = typical(1, {0, run.allowed.warm_up_s, 1, 5});
  const auto passes =
      std::min<std::size_t>(static_cast<std::size_t>(run.allowed.warm_up_s / first), 200);
  taken.first_pass_s = first;
  taken.later_pass_s = first;
  if (passes < 2) return;
  const double all = typical(passes + 1, {0, 3 * run.allowed.warm_up_s, 1, 3});
  taken.later_pass_s = std::max(all - first, all / 2) / static_cast<double>(passes);
}

void time_restored_passes(const bench& run, const action& launch, const action& reset,
                          result& taken) {
  const auto take = [&] {
    reset();
    run.device.wait();
    return seconds_of([&] {
      launch();
      run.device.wait();
    });
  };
  taken.first_pass_s = taken.later_pass_s =
      usual_seconds(run, sample({0, 4 * run.allowed.warm_up_s, 1, 9}, take));
}

job::job(const bench& run, const workload_traits& traits, const problem& reference)
    : run_(run),
      traits_(traits),
      reference_(reference),
      input_(run.device.allocate(reference.input.size())) {
  run.device.move(layouts::direction::upload, reference.input.data(), input_.get(),
                  reference.input.size());
  if (traits.in_place) return;
  output_ = run.device.allocate(reference.expected.size());
  fetched_.hold<std::byte>(reference.expected.size());
}

kernel_call job::call(schedule kind) const {
  return {
      input_.get(), output_.get(), reference_.reads.value_or(0), {kind, nullptr, &run_.staging}};
}

void job::poison_output() {
  run_.device.poison_bytes({output_.get(), fetched_.size()});
  std::fill_n(fetched_.data(), fetched_.size(), std::byte{poison});
}

void job::fetch_output() {
  run_.device.move(layouts::direction::download, fetched_.data(), output_.get(), fetched_.size());
}

double job::fetch_seconds() {
  if (!fetch_s_)
    fetch_s_ =
        sample({0, 0.01, 1, 9}, [&] { return seconds_of([&] { fetch_output(); }); }).median_s;
  return *fetch_s_;
}

void job::check_output() const {
  reference_.check.compare(fetched_.bytes(), reference_.expected.bytes());
}

void sample_kernel(const bench& run, const action& launch, measurement& taken,
                   const action& prepare) {
  taken.cache = run.asked.cache;
  run.device.wake();
  taken.time = sample(run.allowed.kernel, [&] {
    const kernel_sample one = run.device.time_prepared(launch, run.asked.cache == "cold", prepare);
    taken.throttled_samples += one.throttled ? 1 : 0;
    return one.seconds;
  });
  taken.device_busy = run.device.sees_other_work();
}

resident::resident(const bench& run, dataset& data, const fit& layout)
    : run_(run),
      data_(data),
      layout_(layout),
      emulated_(layout.allocations > run.allowed.allocations) {
  if (run.asked.from_device()) {
    auto array = std::make_unique<converted_array>(run, data, *layout.entry);
    array->borrow();
    array->allocate();
    made_.device_bytes = array->device_bytes();
    made_.array = std::move(array);
    upload();
    return;
  }
  // Without an allocation for each row the recipes place the rows alike, and the tuned one is
  // quicker.
  const bool separate = layout.allocations > 0 && !emulated_;
  made_ = allocate(run, *layout.entry, data.scanned(),
                   {.recipe = separate ? layouts::recipe::textbook : layouts::recipe::tuned,
                    .staging = &run.staging,
                    .record_alignment = emulated_ ? run.device.granule() : 0},
                   /*poisoned=*/true);
  upload();
}

resident::~resident() {
  made_.array.reset();
  run_.device.settle_after_free(made_.device_bytes);
}

bool resident::serves(const fit& layout) const {
  return layout.entry == layout_.entry && layout.allocations == layout_.allocations;
}

void resident::upload() { made_.array->upload(data_.rows(), {.staging = &run_.staging}); }

void resident::check_rows(const problem& reference) {
  made_.array->download(data_.poisoned_copy(), {.staging = &run_.staging});
  data_.check_copy(reference.check, reference.expected);
}

void resident::measure(job& work, schedule kind, result& taken) {
  const workload_traits& traits = work.traits();
  const kernel_entry& kernel = find_kernel(run_, *layout_.entry, traits.name);
  const void* data = view();
  if (kernel.set_up != nullptr) {
    describe(taken);
    kernel_call call = work.call(kind);
    work.poison_output();
    if (kernel.keep != nullptr) kernel.keep(data, call);
    const ready_kernel ready = kernel.set_up(data, call);
    if (!run_.asked.profile) {
      ready.reset();
      ready.launch();  // loads the kernel
      time_restored_passes(run_, ready.launch, ready.reset, taken);
    }
    measure(work, ready, taken);
    if (!traits.in_place) taken.output_s = work.fetch_seconds();
    return;
  }
  if (run_.device.is_gpu() && traits.schedules != scheduling::none) {
    if (kind == schedule::balanced && traits.schedules == scheduling::by_line &&
        !kernel.work(data).can_balance)
      throw skipped("it takes small matrices whose elements lie together");
    const schedule chosen = resolve(traits, kind, kernel.work(data));
    taken.chosen_schedule = layouts::schedule_names.at(static_cast<std::size_t>(chosen));
    require_time(run_, chosen, kernel.work(data));
  }
  kernel_call call = work.call(kind);
  if (kernel.keep != nullptr) kernel.keep(data, call);
  const action launch = [&] {
    kernel.run(data, call);
    ++call.pass;
  };

  launch();  // loads the kernel
  run_.device.wait();
  if (run_.asked.races_schedules && !taken.chosen_schedule.empty() &&
      traits.schedules != scheduling::by_row) {
    const auto time = [&](const std::string& name) {
      call.launch.schedule = schedule_named(name);
      return run_.device.time_kernel(launch, run_.asked.cache == "cold").seconds;
    };
    if (!taken.race) {
      run_.device.wake();
      taken.race =
          race_schedules(taken.chosen_schedule, rivals_of_auto(traits, kernel.work(data)), time);
    }
    taken.chosen_schedule = taken.race->winner;
    call.launch.schedule = schedule_named(taken.schedule_to_ask());
  }
  if (!run_.asked.profile) time_passes(run_, launch, taken);
  work.poison_output();
  sample_kernel(run_, launch, taken);

  if (!traits.in_place) {
    work.fetch_output();
    work.check_output();
    taken.output_s = work.fetch_seconds();
  } else if (traits.undoes_itself) {
    if (call.pass % 2 == 0) launch();
    check_rows(work.reference());
    launch();
  } else {
    upload();
    call.pass = 0;
    launch();
    check_rows(work.reference());
    upload();
  }
  describe(taken);
}

void resident::measure(job& work, const ready_kernel& ready, measurement& taken) {
  const auto run_once = [&] {
    ready.reset();
    ready.launch();
    run_.device.wait();
  };
  run_once();  // loads the kernel
  work.poison_output();
  sample_kernel(run_, ready.launch, taken, ready.reset);
  if (const auto bytes = ready.held_bytes()) taken.device_bytes = bytes;
  if (!work.traits().in_place) {
    ready.finish();
    work.fetch_output();
    return work.check_output();
  }
  upload();
  run_once();
  ready.finish();
  check_rows(work.reference());
  upload();
}

void resident::describe(result& taken) const {
  taken.device_bytes = made_.device_bytes;
  taken.pitch_bytes = made_.array->pitch_bytes();
  taken.modelled_placement = emulated_;
}

const kernel_entry& find_kernel(const bench& run, const layout_entry& layout,
                                std::string_view workload) {
  const auto found = std::ranges::find_if(run.cases.kernels, [&](const kernel_entry& kernel) {
    return kernel.view == layout.view && kernel.workload == workload;
  });
  if (found == run.cases.kernels.end())
    throw skipped(std::string(workload) + " is not built for this layout");
  return *found;
}

double run_end_to_end(const bench& run, dataset& data, const fit& layout, job& work,
                      schedule kind) {
  const workload_traits& traits = work.traits();
  const kernel_entry& kernel = find_kernel(run, *layout.entry, traits.name);
  work.poison_output();

  // The reference is of one pass, so the last of several must start from the rows as they were.
  const bool starts_over = traits.in_place && !traits.undoes_itself;
  end_to_end_run whole(run, data, layout);
  kernel_call call = work.call(kind);
  call.launch.staging = &whole.staging();
  const action fetch_output = [&] {
    if (!traits.in_place) work.fetch_output();
  };
  for (std::size_t upload = 0; upload < run.asked.uploads; ++upload) {
    if (upload > 0) whole.renew(traits.in_place, fetch_output);
    call.pass = 0;
    const void* view = whole.array().view();
    if (kernel.keep != nullptr && upload == 0) whole.leave_out([&] { kernel.keep(view, call); });
    if (kernel.set_up != nullptr) {
      run_passes(run, kernel.set_up(view, call), whole);
      continue;
    }
    for (std::size_t left = run.asked.passes; left > 0; --left, ++call.pass) {
      stop_if_interrupted();
      if (starts_over && left == 1 && call.pass > 0) {
        whole.leave_out([&] { whole.array().upload(data.rows(), {.staging = &run.staging}); });
        call.pass = 0;
      }
      kernel.run(view, call);
    }
  }
  if (kernel.keep != nullptr) whole.leave_out([&] { call.kept_for_run.reset(); });
  const double seconds = whole.end(traits.in_place, fetch_output);

  if (!traits.in_place) {
    work.check_output();
  } else if (traits.undoes_itself && run.asked.passes % 2 == 0) {
    data.check_copy(work.reference().check);
  } else {
    data.check_copy(work.reference().check, work.reference().expected);
  }
  return seconds;
}

}  // namespace layoutbench
