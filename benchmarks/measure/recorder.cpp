#include "benchmarks/measure/recorder.hpp"

#include <algorithm>
#include <iostream>

#include "benchmarks/common/interrupts.hpp"

namespace layoutbench {
namespace {

void append(timing& all, const timing& more) {
  if (more.samples_s.empty()) return;
  all.samples_s.insert(all.samples_s.end(), more.samples_s.begin(), more.samples_s.end());
  all = summarize(all.samples_s, more.stopped_by);
}

void merge(measurement& all, const measurement& more) {
  if (all.status != outcome::ok) return;
  if (more.status != outcome::ok) {
    all = more;
    return;
  }
  append(all.time, more.time);
  all.throttled_samples += more.throttled_samples;
  all.device_busy = all.device_busy || more.device_busy;
}

void merge(result& all, const result& more) {
  merge(static_cast<measurement&>(all), more);
  if (all.status != outcome::ok) return;
  append(all.next_download, more.next_download);
  all.visits_s.insert(all.visits_s.end(), more.visits_s.begin(), more.visits_s.end());
  if (!all.later_pass_s || !all.first_pass_s) return;
  const double later_s = summarize(all.visits_s, "").median_s;
  *all.first_pass_s *= later_s / *all.later_pass_s;
  all.later_pass_s = later_s;
}

std::optional<transfer_limit> lower_limit(const result& taken, double link_gbps) {
  if (taken.phase != phase_kind::upload && taken.phase != phase_kind::download) return std::nullopt;
  const double gbps = std::min(link_gbps, taken.host_read_gbps.value_or(link_gbps));
  return transfer_limit{
      .is_host = gbps < link_gbps,
      .fraction = static_cast<double>(taken.bytes) / taken.time.median_s / (gbps * 1e9)};
}

result blank_result(const test_case& which) {
  result taken;
  taken.layout = which.layout;
  taken.recipe = which.recipe;
  taken.schedule = which.schedule;
  taken.first_call = which.first_call;
  return taken;
}

}  // namespace

recorder::recorder(const bench& run, shape rows, findings& found, std::mutex& changing)
    : run_(run), rows_(std::move(rows)), found_(found), changing_(changing) {}

void recorder::expect(const test_case& which) {
  if (which.workload != nullptr && std::ranges::count(workloads_, which.workload) == 0) {
    workloads_.push_back(which.workload);
  }
  const candidate& choice = which;
  if (which.workload == nullptr && which.peer.empty() && std::ranges::count(entrants_, choice) == 0)
    entrants_.push_back(choice);
}

void recorder::measure_ceilings() {
  measurement taken;
  attempt(taken, [&] {
    const ceiling_rates rates = run_.device.measure_ceilings(run_.asked.quick);
    const std::scoped_lock lock(changing_);
    found_.ceilings = rates;
  });
  if (taken.status == outcome::skipped)
    std::cerr << "The hardware's limits were not measured: " << taken.reason << '\n';
}

measurement recorder::measure(const test_case& which, std::size_t repetition) {
  if (!shape_run_.valid()) {
    const std::scoped_lock lock(changing_);
    found_.shapes.push_back(static_cast<const shape_summary&>(rows_));
    shape_run_ = std::async(std::launch::deferred, [this] {
      return std::make_shared<shape_run>(run_, std::move(rows_), workloads_, entrants_);
    });
  }
  next_repetition_ = std::max(next_repetition_, repetition + 1);
  if (!which.peer.empty()) {
    peer taken;
    taken.name = which.peer;
    return enter(found_.peers, taken, which, repetition);
  }
  if (repetition == 0) cases_[found_.results.size()] = &which;
  return enter(found_.results, blank_result(which), which, repetition);
}

void recorder::measure_again(const heat& wanted) {
  shape_run_.get()->start_heat(wanted.transfers);
  const std::size_t repetition = next_repetition_++;
  std::vector<std::size_t> kernels;
  for (const auto& [index, which] : cases_) {
    const candidate& choice = *which;
    if (which->workload == nullptr && std::ranges::count(wanted.transfers, choice) > 0)
      take_again(index, repetition, wanted.starts_over);
    if (std::ranges::count(wanted.kernels, &found_.results[index]) > 0) kernels.push_back(index);
  }
  for (std::size_t round = 0; round < rounds_in_heat; ++round, ++next_repetition_) {
    for (const std::size_t index : kernels)
      take_again(index, next_repetition_, wanted.starts_over && round == 0);
    std::ranges::reverse(kernels);
  }
}

void recorder::take_again(std::size_t index, std::size_t repetition, bool starts_over) {
  result& entry = found_.results[index];
  if (entry.status != outcome::ok || !fatal_error_.empty() || interrupted()) return;
  const test_case& which = *cases_.at(index);
  result taken = blank_result(which);
  take(taken, which, repetition);
  if (taken.status != outcome::failed && taken.time.samples_s.empty()) return;
  const std::scoped_lock lock(changing_);
  if (starts_over) {
    entry = taken;
  } else {
    merge(entry, taken);
  }
  set_against_limit(entry, which);
}

template <class Entry>
void recorder::take(Entry& taken, const test_case& which, std::size_t repetition) {
  taken.shape = found_.shapes.back().name;
  taken.type = run_.type.name;
  taken.source = run_.asked.source;
  taken.phase = which.phase;
  if (which.workload != nullptr) taken.workload = which.workload->traits.name;
  attempt(taken, [&] {
    run_.device.in_range(which.name, [&] { shape_run_.get()->measure(which, repetition, taken); });
    taken.verified = true;
  });
}

template <class Entry>
measurement recorder::enter(std::vector<Entry>& entries, Entry taken, const test_case& which,
                            std::size_t repetition) {
  take(taken, which, repetition);
  const std::scoped_lock lock(changing_);
  if (repetition == 0) {
    entries.push_back(taken);
  } else {
    merge(entries.back(), taken);
  }
  set_against_limit(entries.back(), which);
  return static_cast<const measurement&>(taken);
}

template <class Entry>
void recorder::set_against_limit(Entry& entry, const test_case& which) const {
  bool in_place = false;
  if constexpr (std::is_same_v<Entry, result>) in_place = entry.in_place;
  if (const auto limit = ceiling_of(which, in_place); limit && entry.status == outcome::ok) {
    entry.fraction_of_limit =
        static_cast<double>(entry.bytes) / entry.time.median_s / (*limit * 1e9);
    // A kernel file is credited with every element. Past the limit, it cannot have read them all.
    if (file_named(run_.files, entry.workload) != nullptr && *entry.fraction_of_limit > 1.2)
      entry.fraction_of_limit.reset();
    if constexpr (std::is_same_v<Entry, result>) entry.binding_limit = lower_limit(entry, *limit);
  }
}

void recorder::attempt(measurement& taken, const action& work) {
  const auto end_as = [&](outcome status, const std::string& reason) {
    taken.status = status;
    taken.reason = reason;
    taken.time = {};
  };
  try {
    work();
  } catch (const skipped& why) {
    end_as(outcome::skipped, why.what());
  } catch (const layouts::shape_error& why) {
    end_as(outcome::skipped, why.what());
  } catch (const layouts::out_of_memory& why) {
    end_as(outcome::skipped, why.what());
  } catch (const std::bad_alloc&) {
    end_as(outcome::skipped, "the host ran out of memory");
  } catch (const wrong_result& why) {
    end_as(outcome::failed, why.what());
  } catch (const usage_error& why) {
    end_as(outcome::skipped, why.what());
    // Later, it would cost the results of the earlier shapes.
    refused_ = found_.shapes.size() == 1;
    if (refused_) fatal_error_ = why.what();
  } catch (const std::exception& why) {
    end_as(outcome::failed, why.what());
    fatal_error_ = why.what();
  }
}

std::optional<double> recorder::ceiling_of(const test_case& which, bool in_place) const {
  const ceiling_rates& rates = found_.ceilings;
  if (which.phase == phase_kind::upload) return rates.upload_gbps;
  if (which.phase == phase_kind::download) return rates.download_gbps;
  if (run_.asked.cache != "cold") return std::nullopt;
  if (which.phase == phase_kind::convert_in || which.phase == phase_kind::convert_back)
    return rates.device_copy_gbps;
  if (which.phase != phase_kind::kernel) return std::nullopt;
  if (which.workload->prepare == nullptr)
    return in_place ? rates.device_copy_gbps : rates.device_read_gbps;
  if (which.workload->traits.limit == ceiling::read) return rates.device_read_gbps;
  return which.workload->traits.limit == ceiling::copy ? rates.device_copy_gbps : std::nullopt;
}

std::optional<double> recorder::check_end_to_end(const end_to_end_case& planned) {
  std::optional<double> seconds;
  if (!fatal_error_.empty()) return seconds;
  measurement check;
  attempt(check, [&] { seconds = shape_run_.get()->time_end_to_end(planned); });
  if (check.status != outcome::failed) return seconds;
  const std::scoped_lock lock(changing_);
  for (result& each : found_.results) {
    if (each.shape == found_.shapes.back().name && each.layout == planned.layout &&
        each.recipe == planned.recipe && each.workload == planned.workload) {
      each.status = outcome::failed;
      each.reason = "in the end-to-end run, " + check.reason;
      each.verified = false;
      each.time = {};
      each.fraction_of_limit.reset();
    }
  }
  return std::nullopt;
}

}  // namespace layoutbench
