#include "benchmarks/measure/transfers.hpp"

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
    // The first life loads the kernels and leaves a staging for the later ones. It counts as a
    // sample only where it is too slow to repeat, and then it has no kernels.
    kept_->expect_reuse();
    const life_sample opening = live(make_staging(), *kept_);
    const bool keep_opening =
        layout_.recipe == layouts::recipe::textbook &&
        opening.upload_s + opening.download_s > run_.allowed.first_transfer.cap_s;
    lives found;
    found.first = keep_opening ? repeat({0, 0, 1, 1}, [&] { return opening; })
                               : repeat(run_.allowed.first_transfer,
                                        [&] { return live(make_staging(), *make_staging()); });
    if (layout_.recipe == layouts::recipe::tuned)
      live(nullptr, *kept_);  // its upload may need more buffers
    found.later = repeat(run_.allowed.later_transfer, [&] { return live(nullptr, *kept_); });
    found.device_bytes = device_bytes_;
    return found;
  }

 private:
  [[nodiscard]] staging_owner make_staging() const {
    return std::make_unique<layouts::staging>(run_.staging_limits());
  }

  /// The upload uses `own`, which the life then releases, or else `shared` as the download does.
  life_sample live(staging_owner own, layouts::staging& shared) {
    host_rows& copy = data_.poisoned_copy();
    run_.staging.threads().rest();
    layouts::staging& up = own ? *own : shared;
    life_sample took;
    std::optional<layouts::shape> scanned;
    took.upload_s = seconds_of([&] { scanned = data_.scan(up); });
    allocation made = allocate_poisoned(run_, *layout_.entry, *scanned,
                                        {.recipe = layout_.recipe, .staging = &up});
    scanned.reset();
    took.allocate_s = made.seconds;
    device_bytes_ = made.device_bytes;
    took.upload_s += seconds_of([&] {
      made.array->upload(data_.rows(), {.staging = &up});
      run_.device.wait();
    });
    const auto download_with = [&](layouts::staging& with) {
      return seconds_of([&] { made.array->download(copy, {.staging = &with}); });
    };
    if (own && layout_.recipe == layouts::recipe::tuned) {
      took.next_download_s = download_with(*own);
      own->threads().rest();
      data_.check_copy();
      data_.poisoned_copy();
      run_.staging.threads().rest();
    }
    took.free_s = seconds_of([&] { own.reset(); });
    took.download_s = download_with(shared);
    took.free_s += seconds_of([&] { made.array.reset(); });
    shared.threads().rest();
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

void scale(timing& time, double factor) {
  for (double& each : time.samples_s) each *= factor;
  time.median_s *= factor;
}

/// Measures a sample of the rows, and scales by the number of rows.
lives extrapolate(const bench& run, dataset& data, const fit& layout, double share) {
  const auto count = static_cast<std::size_t>(share * static_cast<double>(data.about().rows));
  dataset part(
      run, data.sample_rows(std::max<std::size_t>(count, 1), /*with_longest=*/layout.records == 0));
  lives found = life_timer(run, part, layout).measure();
  const double factor =
      static_cast<double>(data.about().rows) / static_cast<double>(part.about().rows);
  for (transfer_times* times : {&found.first, &found.later}) {
    for (timing* time : {&times->allocate, &times->upload, &times->download, &times->free})
      scale(*time, factor);
  }
  found.device_bytes = layout.bytes;
  found.extrapolated = true;
  return found;
}

}  // namespace

const timing& lives::of(phase_kind phase, bool first_call) const {
  const transfer_times& times = first_call ? first : later;
  if (phase == phase_kind::allocate) return times.allocate;
  if (phase == phase_kind::upload) return times.upload;
  return phase == phase_kind::download ? times.download : times.free;
}

lives measure_lives(const bench& run, dataset& data, const fit& layout) {
  const auto ratio = [](std::size_t a, std::size_t b) {
    return static_cast<double>(a) / static_cast<double>(b);
  };
  if (layout.records > run.allowed.records) {
    return extrapolate(run, data, layout, ratio(run.allowed.records, layout.records));
  }
  // Only padding is sampled: its cost follows the number of rows, however skewed they are.
  const bool mostly_padding = layout.bytes > data.about().payload_bytes / 2 * 3;
  if (layout.recipe == layouts::recipe::textbook && layout.records == 0 && mostly_padding &&
      layout.bytes > run.allowed.image_bytes) {
    return extrapolate(run, data, layout, ratio(run.allowed.image_bytes / 2, layout.bytes));
  }
  return life_timer(run, data, layout).measure();
}

}  // namespace layoutbench
