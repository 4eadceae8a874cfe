#include "benchmarks/measure/transfers.hpp"

#include "benchmarks/common/units.hpp"

namespace layoutbench {
namespace {

using staging_owner = std::unique_ptr<layouts::staging>;

struct life_sample {
  double allocate_s = 0;
  double upload_s = 0;
  double download_s = 0;
  double next_download_s = 0;
  double free_s = 0;
};

class life_timer {
 public:
  life_timer(const bench& run, dataset& data, const fit& layout)
      : run_(run), data_(data), layout_(layout) {}

  lives measure() {
    kept_->expect_reuse();
    const auto first_life = [&] { return live(make_staging(), *make_staging()); };
    const auto later_life = [&] { return live(nullptr, *kept_); };
    stopping_rule first_rule = run_.allowed.first_transfer;
    stopping_rule later_rule = run_.allowed.later_transfer;
    lives found;
    if (layout_.recipe == layouts::recipe::tuned) {
      later_life();  // loads the kernels, and fills the kept staging
      found.first = repeat(first_rule, first_life);
    } else {
      // A slow recipe cannot afford a warm-up or a least number of samples, and has no kernels to
      // load.
      first_rule.least = later_rule.least = 1;
      const life_sample opening = live(make_staging(), *kept_);
      const bool slow =
          run_.device.is_gpu() && opening.upload_s + opening.download_s > first_rule.cap_s / 2;
      found.first =
          slow ? repeat({0, 0, 1, 1}, [&] { return opening; }) : repeat(first_rule, first_life);
    }
    found.later = repeat(later_rule, later_life);
    found.device_bytes = device_bytes_;
    return found;
  }

 private:
  [[nodiscard]] staging_owner make_staging() const {
    return std::make_unique<layouts::staging>(run_.staging_limits());
  }

  /// The upload uses `own`, which the life then releases, or else `shared` as the download does.
  life_sample live(staging_owner own, layouts::staging& shared) {
    // Allocating and poisoning come first, or they would part the scan from the upload for so long
    // that its threads fell asleep. On the CPU poisoning would take the upload's page faults off
    // the clock, so it is done once.
    const bool poisoned = run_.device.is_gpu() || device_bytes_ == 0;
    allocation made = allocate(run_, *layout_.entry, data_.scanned(),
                               {.recipe = layout_.recipe, .staging = &run_.staging}, poisoned);
    life_sample took{.allocate_s = made.seconds};
    device_bytes_ = made.device_bytes;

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
    const bool downloads_twice = first_call && layout_.recipe == layouts::recipe::tuned;
    if (downloads_twice) took.next_download_s = download_with(*own);
    // At once, as in a real life: freeing takes longer while the staging's threads are awake.
    took.free_s = seconds_of([&] { own.reset(); });
    if (downloads_twice) data_.check_copy();
    if (first_call) {
      data_.poisoned_copy();
      data_.settle(first_call);
    }
    took.download_s = download_with(shared);
    took.free_s += seconds_of([&] {
      made.array.reset();
      scanned.reset();
    });
    shared.threads().park();
    data_.check_copy();
    return took;
  }

  /// The upload decides when to stop.
  static transfer_times repeat(const stopping_rule& rule,
                               const std::function<life_sample()>& take) {
    std::vector<life_sample> taken;
    const timing upload = sample(rule, [&] { return taken.emplace_back(take()).upload_s; });
    const auto part = [&](double life_sample::* phase) {
      return summarize(taken, phase, upload.stopped_by);
    };
    return {part(&life_sample::allocate_s), upload, part(&life_sample::download_s),
            part(&life_sample::free_s), part(&life_sample::next_download_s).median_s};
  }

  const bench& run_;
  dataset& data_;
  const fit& layout_;
  staging_owner kept_ = make_staging();
  std::size_t device_bytes_ = 0;
};

lives measure_part(const bench& run, shape rows, const fit& layout) {
  dataset part(run, std::move(rows));
  return life_timer(run, part, layout).measure();
}

/// The times of `sample` times `factor`, plus those of the rows that it does not stand for.
lives extrapolate(const bench& run, shape sample, const fit& layout, double factor,
                  const lives& rest = {}) {
  lives found = measure_part(run, std::move(sample), layout);
  for (const auto call : {&lives::first, &lives::later}) {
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

/// The cost follows the number of records.
lives measure_records(const bench& run, dataset& data, const fit& layout) {
  if (layout.records <= run.allowed.records) return life_timer(run, data, layout).measure();
  const shape& all = data.about();
  const std::size_t count = layouts::divide_up(all.rows * run.allowed.records, layout.records);
  // Scaled up, one draw of an outsized row would outweigh all the data. They are few, so all are
  // timed apart.
  const std::size_t cut_off = std::max(all.elements / count, 16 * all.elements / all.rows);
  shape outsized = data.rows_longer_than(cut_off);
  shape sample = data.sample_rows(count, cut_off, /*with_longest=*/false);
  const double factor = ratio(all.rows - outsized.rows, sample.rows);
  const lives rest = outsized.rows > 0 ? measure_part(run, std::move(outsized), layout) : lives{};
  return extrapolate(run, std::move(sample), layout, factor, rest);
}

/// The cost follows the image's size, as long as a sample has the same share of padding.
lives measure_image(const bench& run, dataset& data, const fit& layout) {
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
  return life_timer(run, data, layout).measure();
}

}  // namespace

const timing& lives::of(phase_kind phase, bool first_call) const {
  const transfer_times& times = first_call ? first : later;
  if (phase == phase_kind::allocate) return times.allocate;
  if (phase == phase_kind::upload) return times.upload;
  return phase == phase_kind::download ? times.download : times.free;
}

lives measure_lives(const bench& run, dataset& data, const fit& layout) {
  if (layout.recipe == layouts::recipe::tuned) return life_timer(run, data, layout).measure();
  return layout.records > 0 ? measure_records(run, data, layout) : measure_image(run, data, layout);
}

}  // namespace layoutbench
