#include "benchmarks/measure/transfers.hpp"

#include "benchmarks/common/interrupts.hpp"
#include "benchmarks/common/units.hpp"

namespace layoutbench {
namespace {

using staging_owner = std::unique_ptr<layouts::staging>;

struct cycle_sample {
  double allocate_s = 0;
  double upload_s = 0;
  double download_s = 0;
  double next_download_s = 0;
  double free_s = 0;
};

staging_owner make_staging(const bench& run) {
  return std::make_unique<layouts::staging>(run.staging_limits());
}

class cycle_timer {
 public:
  cycle_timer(const bench& run, dataset& data, const fit& layout, layouts::staging& kept,
              bool is_heat)
      : run_(run), data_(data), layout_(layout), kept_(kept), is_heat_(is_heat) {}

  /// Loads the kernels, and fills the kept staging.
  void warm_up() {
    if (is_tuned()) {
      run_cycle(nullptr, kept_);
      return;
    }
    // A slow recipe cannot afford a cycle that does not count, and has no kernels to load.
    const cycle_sample opening = run_cycle(make_staging(run_), kept_);
    if (run_.device.is_gpu() &&
        opening.upload_s + opening.download_s > run_.allowed.first_transfer.cap_s / 2)
      slow_opening_ = opening;
  }

  /// With one upload, a tuned total is made of first transfers alone.
  [[nodiscard]] bool needs_later_calls() const {
    return !is_heat_ || !is_tuned() || run_.asked.uploads > 1;
  }

  /// Nothing if no such cycle is needed.
  [[nodiscard]] std::optional<stopping_rule> rule(bool first_call) const {
    if (first_call && slow_opening_) return stopping_rule{0, 0, 1, 1};
    if (!first_call && !needs_later_calls()) return std::nullopt;
    if (is_heat_ && !slow_opening_) return stopping_rule{0, 0, rounds_in_heat, rounds_in_heat};
    stopping_rule usual = first_call ? run_.allowed.first_transfer : run_.allowed.later_transfer;
    if (!is_tuned()) usual.least = 1;
    return usual;
  }

  /// Returns the upload's time, which decides when to stop.
  double take(bool first_call) {
    if (!first_call) return later_.emplace_back(run_cycle(nullptr, kept_)).upload_s;
    return first_
        .emplace_back(slow_opening_ ? *slow_opening_
                                    : run_cycle(make_staging(run_), *make_staging(run_)))
        .upload_s;
  }

  void stop(bool first_call, const std::string& stopped_by) {
    const auto part = [&](double cycle_sample::* phase) {
      return summarize(first_call ? first_ : later_, phase, stopped_by);
    };
    transfer_times& times = first_call ? found_.first : found_.later;
    times = transfer_times{part(&cycle_sample::allocate_s), part(&cycle_sample::upload_s),
                           part(&cycle_sample::download_s), part(&cycle_sample::free_s),
                           part(&cycle_sample::next_download_s)};
    if (later_.empty()) found_.later.allocate = found_.first.allocate;  // it needs no staging
    if (first_call && is_heat_ && is_tuned()) found_.first.download = {};
  }

  [[nodiscard]] const cycle_times& found() const { return found_; }

 private:
  [[nodiscard]] bool is_tuned() const { return layout_.recipe == layouts::recipe::tuned; }

  /// The upload uses `own`, which the cycle then releases, or else `shared` as the download does.
  cycle_sample run_cycle(staging_owner own, layouts::staging& shared) {
    // Allocating and poisoning come first, or they would part the scan from the upload for so long
    // that its threads fell asleep. On the CPU poisoning would take the upload's page faults off
    // the clock, so it is done once.
    const bool poisoned = run_.device.is_gpu() || found_.device_bytes == 0;
    allocation made = allocate(run_, *layout_.entry, data_.scanned(),
                               {.recipe = layout_.recipe, .staging = &run_.staging}, poisoned);
    cycle_sample took{.allocate_s = made.seconds};
    found_.device_bytes = made.device_bytes;

    host_rows& copy = data_.poisoned_copy();
    const bool first_call = own != nullptr;
    data_.settle(first_call);
    layouts::staging& up = own ? *own : shared;
    std::optional<layouts::shape> scanned;
    took.upload_s = seconds_of([&] {
      scanned = data_.scan(up);
      made.array->upload(data_.rows(), {.staging = &up});
      run_.device.wait();
    });
    const auto download_with = [&](layouts::staging& with) {
      return seconds_of([&] { made.array->download(copy, {.staging = &with}); });
    };
    const bool downloads_twice = first_call && is_tuned();
    if (downloads_twice) took.next_download_s = download_with(*own);
    // At once, as in a real program: freeing takes longer while the staging's threads are awake.
    took.free_s = seconds_of([&] { own.reset(); });
    // No total holds a download that starts with no staging, so a heat does without it.
    if (!downloads_twice || !is_heat_) {
      if (downloads_twice) data_.check_copy();
      if (first_call) {
        data_.poisoned_copy();
        data_.settle(first_call);
      }
      took.download_s = download_with(shared);
    }
    took.free_s += seconds_of([&] {
      made.array.reset();
      scanned.reset();
    });
    shared.threads().park();
    data_.check_copy();
    return took;
  }

  const bench& run_;
  dataset& data_;
  const fit& layout_;
  layouts::staging& kept_;
  bool is_heat_;
  std::optional<cycle_sample> slow_opening_;
  std::vector<cycle_sample> first_;
  std::vector<cycle_sample> later_;
  cycle_times found_;
};

/// Keeps an error that concerns one layout alone as its outcome, so that the others go on.
bool succeeds(const fit& layout, std::promise<cycle_times>& outcome, const action& step) {
  const auto keep = [&] { outcome.set_exception(std::current_exception()); };
  try {
    step();
    return true;
  } catch (const skipped&) {
    keep();
  } catch (const wrong_result&) {
    keep();
  } catch (const layouts::shape_error&) {
    keep();
  } catch (const layouts::out_of_memory&) {
    keep();
  } catch (const std::bad_alloc&) {
    keep();
  } catch (const std::exception& why) {
    throw layouts::error("while transferring " + layout.entry->name + ": " + why.what());
  }
  return false;
}

struct runner {
  const fit& layout;
  std::promise<cycle_times>& outcome;
  std::optional<cycle_timer> timer;  // nothing once it has failed

  void attempt(const action& step) {
    if (!succeeds(layout, outcome, step)) timer.reset();
  }
};

void cycle_in_rounds(const bench& run, dataset& data, std::vector<runner> runners, bool is_heat) {
  const staging_owner kept = make_staging(run);
  kept->expect_reuse();
  for (runner& each : runners) {
    stop_if_interrupted();
    each.timer.emplace(run, data, each.layout, *kept, is_heat);
    if (each.timer->needs_later_calls()) each.attempt([&] { each.timer->warm_up(); });
  }
  for (const bool first_call : {true, false}) {
    std::vector<runner*> entered;
    std::vector<entrant> entrants;
    for (runner& each : runners) {
      const auto rule = each.timer ? each.timer->rule(first_call) : std::nullopt;
      if (!rule) continue;
      entered.push_back(&each);
      entrants.push_back({*rule, [&each, first_call] {
                            std::optional<double> seconds;
                            each.attempt([&] { seconds = each.timer->take(first_call); });
                            return seconds;
                          }});
    }
    const std::vector<timing> uploads = sample_in_rounds(entrants);
    for (std::size_t i = 0; i < entered.size(); ++i) {
      if (auto& timer = entered[i]->timer) timer->stop(first_call, uploads[i].stopped_by);
    }
  }
  for (runner& each : runners) {
    if (each.timer) each.outcome.set_value(each.timer->found());
  }
}

cycle_times measure_part(const bench& run, shape rows, const fit& layout) {
  dataset part(run, std::move(rows));
  std::promise<cycle_times> outcome;
  cycle_in_rounds(run, part, {{layout, outcome, {}}}, /*is_heat=*/false);
  return outcome.get_future().get();
}

/// The times of `sample` times `factor`, plus those of the rows that it does not stand for.
cycle_times extrapolate(const bench& run, shape sample, const fit& layout, double factor,
                        const cycle_times& rest = {}) {
  cycle_times found = measure_part(run, std::move(sample), layout);
  for (const auto call : {&cycle_times::first, &cycle_times::later}) {
    for (const auto phase : {&transfer_times::allocate, &transfer_times::upload,
                             &transfer_times::download, &transfer_times::free}) {
      timing& time = found.*call.*phase;
      const double rest_s = (rest.*call.*phase).median_s;
      for (double& each : time.samples_s) each = each * factor + rest_s;
      time.median_s = time.median_s * factor + rest_s;
    }
  }
  found.device_bytes = layout.bytes;
  found.extrapolated = true;
  return found;
}

/// The cost follows the number of allocations.
std::optional<cycle_times> extrapolate_allocations(const bench& run, dataset& data,
                                                   const fit& layout) {
  if (layout.allocations <= run.allowed.allocations) return std::nullopt;
  const shape& all = data.about();
  const std::size_t count =
      layouts::divide_up(all.rows * run.allowed.allocations, layout.allocations);
  // Scaled up, one draw of an outsized row would outweigh all the data. They are few, so all are
  // timed apart.
  const std::size_t cut_off = std::max(all.elements / count, 16 * all.elements / all.rows);
  shape outsized = data.rows_longer_than(cut_off);
  shape sample = data.sample_rows(count, cut_off, /*with_longest=*/false);
  const double factor = ratio(all.rows - outsized.rows, sample.rows);
  const cycle_times rest =
      outsized.rows > 0 ? measure_part(run, std::move(outsized), layout) : cycle_times{};
  return extrapolate(run, std::move(sample), layout, factor, rest);
}

/// The cost follows the image's size, as long as a sample has the same share of padding.
std::optional<cycle_times> extrapolate_image(const bench& run, dataset& data, const fit& layout) {
  const shape& all = data.about();
  const std::size_t budget = run.allowed.image_bytes;
  if (layout.bytes > budget && layout.bytes > all.payload_bytes / 2 * 3) {
    const double share = ratio(budget / 4, layout.bytes);
    const auto count = static_cast<std::size_t>(share * static_cast<double>(all.rows));
    shape sample = data.sample_rows(count, all.max_length, /*with_longest=*/true);
    const double factor =
        ratio(layout.bytes, layout.entry->footprint(scan_lengths(sample, run.staging), {}).bytes);
    const double likeness = factor * ratio(sample.payload_bytes, all.payload_bytes);
    if (likeness > 0.75 && likeness < 1.33 && factor * share > 0.25)
      return extrapolate(run, std::move(sample), layout, factor);
    if (layout.bytes / 2 > budget) {
      throw skipped("packing " + format_bytes(layout.bytes) +
                    " on one thread takes too long without --full");
    }
  }
  // A first call's image and the later calls' exist side by side.
  if (layout.bytes > available_host_bytes() / 3) {
    throw skipped("the host has no room to pack " + format_bytes(layout.bytes));
  }
  return std::nullopt;
}

/// Nothing if the layout can be timed on all the rows.
std::optional<cycle_times> shortcut(const bench& run, dataset& data, const fit& layout) {
  if (layout.recipe == layouts::recipe::tuned) return std::nullopt;
  return layout.allocations > 0 ? extrapolate_allocations(run, data, layout)
                                : extrapolate_image(run, data, layout);
}

}  // namespace

const timing& cycle_times::of(phase_kind phase, bool first_call) const {
  const transfer_times& times = first_call ? first : later;
  if (phase == phase_kind::allocate) return times.allocate;
  if (phase == phase_kind::upload) return times.upload;
  return phase == phase_kind::download ? times.download : times.free;
}

std::vector<std::shared_future<cycle_times>> measure_cycles(const bench& run, dataset& data,
                                                            const std::vector<fit>& layouts,
                                                            bool is_heat) {
  std::vector<std::promise<cycle_times>> promised(layouts.size());
  std::vector<std::shared_future<cycle_times>> outcomes;
  std::vector<runner> runners;
  std::size_t most_bytes = 0;
  for (std::size_t i = 0; i < layouts.size(); ++i) {
    outcomes.emplace_back(promised[i].get_future());
    succeeds(layouts[i], promised[i], [&] {
      require_room(run, layouts[i], data.about());
      if (const auto scaled = shortcut(run, data, layouts[i]))
        return promised[i].set_value(*scaled);
      runners.push_back({layouts[i], promised[i], {}});
      most_bytes = std::max(most_bytes, layouts[i].bytes);
    });
  }
  cycle_in_rounds(run, data, std::move(runners), is_heat);
  run.device.settle_after_free(most_bytes);
  return outcomes;
}

}  // namespace layoutbench
