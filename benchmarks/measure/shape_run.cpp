#include "benchmarks/measure/shape_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "benchmarks/common/interrupts.hpp"
#include "benchmarks/peers/peers.hpp"

namespace layoutbench {
namespace {

template <class Value, class Make>
const Value& remember(std::map<std::string, std::shared_future<Value>>& known, std::string key,
                      Make make) {
  std::shared_future<Value>& value = known[std::move(key)];
  if (!value.valid()) value = std::async(std::launch::deferred, make);
  return value.get();
}

template <class Peer>
Peer peer_named(const std::vector<Peer>& peers, const std::string& name, const type_entry& type) {
  const auto found = std::ranges::find_if(
      peers, [&](const Peer& each) { return each.name == name && each.type == type.type; });
  if (found == peers.end()) throw skipped("it is not built for " + type.name);
  return *found;
}

}  // namespace

shape_run::shape_run(const bench& run, shape rows,
                     const std::vector<const workload_entry*>& workloads,
                     std::vector<candidate> entrants)
    : run_(run), data_(run, std::move(rows)), entrants_(std::move(entrants)) {
  fill_from_files(run, data_);
  for (const workload_entry* entry : workloads) {
    if (entry->prepare == nullptr) continue;
    references_[entry->traits.name] = {
        entry, std::async(std::launch::async, entry->prepare, std::ref(data_.rows()),
                          std::cref(data_.about()), run.asked.seed)};
  }
  // They would take cores and memory bandwidth from the first measurements.
  for (const auto& [name, reference] : references_) reference.second.wait();
}

void shape_run::start_heat(std::vector<candidate> entrants) {
  entrants_ = std::move(entrants);
  if (std::exchange(is_heat_, true)) return;
  stopping_rule& rule = run_.allowed.kernel;
  rule = {rule.noise, rule.cap_s / rounds_in_heat, 1,
          layouts::divide_up(rule.most, rounds_in_heat)};
}

cycle_times shape_run::cycles_of(const candidate& choice, std::size_t repetition) {
  const auto all = remember(cycles_, std::to_string(repetition), [&] {
    resident_.reset();
    std::vector<fit> layouts;
    std::erase_if(entrants_, [&](const candidate& each) {
      try {
        layouts.push_back(fit_of(each));
        return false;
      } catch (const std::exception&) {
        return true;  // its own cases will say why
      }
    });
    return measure_cycles(run_, data_, layouts, is_heat_);
  });
  return all.at(static_cast<std::size_t>(std::ranges::find(entrants_, choice) - entrants_.begin()))
      .get();
}

fit shape_run::fit_of(const candidate& choice) {
  return remember(fits_, choice.layout + "/" + choice.recipe, [&] {
    return find_fit(
        {run_.cases, run_.type, run_.device.is_gpu(), run_.device.granule(), run_.staging}, choice,
        data_.about(), data_.scanned());
  });
}

job& shape_run::job_for(const std::string& workload) {
  const auto& [entry, reference] = references_.at(workload);
  return jobs_.try_emplace(workload, run_, entry->traits, reference.get()).first->second;
}

file_job& shape_run::job_for(const loaded_file& file) {
  return *remember(file_jobs_, file.name, [&] {
    names candidates = run_.asked.layouts;
    candidates.emplace(candidates.begin(), reference_layout);
    std::string first_reason;
    for (const std::string& layout : candidates) {
      try {
        const std::string whole = with_fields(layout, run_.type.has_fields ? "aos" : "");
        return std::make_unique<file_job>(run_, data_, file,
                                          resident_for(fit_of({whole, "tuned"})));
      } catch (const skipped& why) {
        stop_if_interrupted();
        if (first_reason.empty()) first_reason = why.what();
      }
    }
    throw usage_error(file.path + " runs on no layout: " + first_reason);
  });
}

resident& shape_run::resident_for(const fit& layout) {
  if (!resident_ || !resident_->serves(layout)) {
    resident_.reset();
    require_room(run_, layout, data_.about());
    resident_ = std::make_unique<resident>(run_, data_, layout);
  }
  return *resident_;
}

void shape_run::measure(const test_case& which, std::size_t repetition, result& taken) {
  const fit layout = fit_of(which);
  taken.capacity = layout.entry->capacity;
  taken.device_bytes = layout.bytes;
  taken.table_bytes = layout.table_bytes;
  if (which.phase == phase_kind::kernel) return measure_kernel(which, repetition, layout, taken);

  if (run_.asked.from_device()) {
    return remember(conversions_, fmt::format("{}/{}", which.layout, repetition),
                    [&] {
                      resident_.reset();
                      require_room(run_, layout, data_.about());
                      return measure_conversions(run_, data_, *layout.entry);
                    })
        .fill_in(taken);
  }
  const cycle_times found = cycles_of(which, repetition);
  taken.time = found.of(which.phase, which.first_call);
  taken.device_bytes = found.device_bytes;
  taken.extrapolated = found.extrapolated;
  if (which.phase == phase_kind::upload && which.first_call &&
      found.first.next_download.median_s > 0) {
    taken.next_download = found.first.next_download;
  }
  if (which.phase == phase_kind::upload || which.phase == phase_kind::download) {
    taken.bytes = data_.about().payload_bytes;
    taken.host_read_gbps = host_read_gbps();
  }
}

std::optional<double> shape_run::host_read_gbps() {
  if (run_.asked.source == "pinned") return std::nullopt;  // the GPU can fetch those rows itself
  if (!host_read_s_) {
    stopping_rule rule = run_.allowed.later_transfer;
    rule.cap_s /= 2;
    host_read_s_ = sample(rule, [&] { return data_.time_read(); }).median_s;
  }
  return static_cast<double>(data_.about().payload_bytes) / *host_read_s_ / 1e9;
}

void shape_run::measure_kernel(const test_case& which, std::size_t repetition, const fit& layout,
                               result& taken) {
  const std::string workload = which.workload->traits.name;
  const std::string key =
      fmt::format("{}/{}/{}/{}", which.layout, layout.allocations, workload, which.schedule);
  taken = remember(kernels_, fmt::format("{}/{}", key, repetition), [&] {
    result shared = taken;
    shared.race = races_[key];
    try {
      if (const loaded_file* file = file_named(run_.files, workload)) {
        file_job& work = job_for(*file);  // first, as it may need another layout
        work.measure(resident_for(layout), shared);
        return shared;
      }
      resident_for(layout).measure(job_for(workload), schedule_named(which.schedule), shared);
    } catch (const skipped&) {
      throw;
    } catch (...) {
      resident_.reset();  // its rows may have been left changed
      throw;
    }
    races_[key] = shared.race;
    const job& work = job_for(workload);
    shared.bytes = work.reference().bytes;
    shared.reads = work.reference().reads;
    shared.tolerance = work.reference().check.tolerance;
    shared.in_place = work.traits().in_place;
    return shared;
  });
  taken.recipe = which.recipe;
  taken.visits_s = {taken.later_pass_s.value_or(taken.time.median_s)};
}

void shape_run::measure(const test_case& which, std::size_t repetition, peer& taken) {
  if (which.phase == phase_kind::kernel) return measure_kernel_peer(which, taken);
  const auto both = remember(transfer_peers_, fmt::format("{}/{}", which.peer, repetition),
                             [&] { return measure_transfer_peer(which.peer); });
  const peer& found = both.at(which.phase == phase_kind::upload ? 0 : 1);
  taken.time = found.time;
  taken.pack_gbps = found.pack_gbps;
  taken.bytes = data_.about().payload_bytes;
}

void shape_run::measure_kernel_peer(const test_case& which, peer& taken) {
  const kernel_peer other = peer_named(kernel_peers(), which.peer, run_.type);
  job& work = job_for(which.workload->traits.name);
  resident& rows = resident_for(fit_of({"flattened", "tuned"}));
  const peer_input input{data_.about(), rows.view(), work.call(layouts::schedule::automatic)};
  try {
    rows.measure(work, other.prepare(input), taken);
  } catch (...) {
    if (work.traits().in_place) resident_.reset();  // its rows may have been left changed
    throw;
  }
  taken.bytes = work.reference().bytes;
}

std::array<peer, 2> shape_run::measure_transfer_peer(const std::string& name) {
  resident_.reset();
  const round_trip trip = peer_named(transfer_peers(), name, run_.type)
                              .prepare(run_.device, run_.staging, data_.about());
  const auto checked_trip = [&] {
    host_rows& copy = data_.poisoned_copy();
    data_.settle(/*first_call=*/false);
    const transfer_sample took = trip(data_.rows(), copy);
    data_.check_copy();
    return took;
  };
  checked_trip();
  std::vector<transfer_sample> trips;
  stopping_rule rule = run_.allowed.later_transfer;
  rule.cap_s *= 2;  // it poisons more than a layout's cycle does
  const timing upload = sample(rule, [&] { return trips.emplace_back(checked_trip()).upload_s; });
  const auto one_way = [&](double transfer_sample::* whole, double transfer_sample::* on_host) {
    peer found;
    found.time = summarize(trips, whole, upload.stopped_by);
    if (const double seconds = summarize(trips, on_host, "").median_s; seconds > 0) {
      found.pack_gbps = static_cast<double>(data_.about().payload_bytes) / seconds / 1e9;
    }
    return found;
  };
  return {one_way(&transfer_sample::upload_s, &transfer_sample::pack_s),
          one_way(&transfer_sample::download_s, &transfer_sample::unpack_s)};
}

double shape_run::time_end_to_end(const end_to_end_case& planned) {
  resident_.reset();
  const fit layout = fit_of(planned);
  stopping_rule rule = run_.allowed.first_transfer;
  if (planned.predicted_s > rule.cap_s) rule.least = 1;
  if (const loaded_file* file = file_named(run_.files, planned.workload)) {
    const unsigned threads = planned.threads_per_block;
    return sample(rule, [&] { return job_for(*file).time_end_to_end(layout, threads); }).median_s;
  }
  job& work = job_for(planned.workload);
  const layouts::schedule kind = schedule_named(planned.schedule);
  return sample(rule, [&] { return run_end_to_end(run_, data_, layout, work, kind); }).median_s;
}

}  // namespace layoutbench
