#include "benchmarks/measure/conversions.hpp"

#include "benchmarks/measure/converted_array.hpp"
#include "benchmarks/measure/kernels.hpp"

namespace layoutbench {
namespace {

using layouts::direction;

/// The copy kernels alone, timed as any other kernel is.
void time_copies(const bench& run, dataset& data, converted_array& array, conversions& found) {
  const auto time_copy = [&](direction way, result& taken) {
    sample_kernel(run, [&] { array.copy(way); }, taken);
    taken.bytes = 2 * data.about().payload_bytes;
  };
  // Poison comes by way of the source, which leaves the tables alone and loads both kernels.
  array.poison_source();
  array.copy(direction::upload);
  array.copy(direction::download);
  data.on_device().fill(data.rows());

  time_copy(direction::upload, found.convert_in);
  array.own().download(data.poisoned_copy(), {.staging = &run.staging});
  data.check_copy();

  array.poison_source();
  time_copy(direction::download, found.convert_back);
  data.on_device().fetch(data.poisoned_copy());
  data.check_copy();
}

struct conversion_sample {
  double borrow_s = 0;
  double allocate_s = 0;
  double in_s = 0;
  double back_s = 0;
  double free_s = 0;
};

conversion_sample run_cycle(backend& device, converted_array& array) {
  const auto until_done = [&](const action& step) {
    device.wait();
    return seconds_of([&] {
      step();
      device.wait();
    });
  };
  conversion_sample took;
  took.borrow_s = until_done([&] { array.borrow(); });
  took.allocate_s = until_done([&] { array.allocate(); });
  took.in_s = until_done([&] { array.copy(direction::upload); });
  array.poison_source();
  took.back_s = until_done([&] { array.copy(direction::download); });
  took.free_s = until_done([&] { array.free(); });
  return took;
}

/// Each cycle starts from what the last one converted back, so one check covers them all.
void time_cycles(const bench& run, dataset& data, converted_array& array, conversions& found) {
  data.on_device().fill(data.rows());
  std::vector<conversion_sample> cycles;
  const auto set_up =
      array.is_borrowed() ? &conversion_sample::borrow_s : &conversion_sample::allocate_s;
  found.allocate.time = sample(run.allowed.later_transfer, [&] {
    return cycles.emplace_back(run_cycle(run.device, array)).*set_up;
  });
  data.on_device().fetch(data.poisoned_copy());
  data.check_copy();

  const auto part = [&](double conversion_sample::* step) {
    return summarize(cycles, step, found.allocate.time.stopped_by);
  };
  found.free.time = part(&conversion_sample::free_s);
  if (array.is_borrowed()) return;
  found.allocate.borrow_s = part(&conversion_sample::borrow_s).median_s;
  found.convert_in.first_pass_s = part(&conversion_sample::in_s).median_s;
  found.convert_back.first_pass_s = part(&conversion_sample::back_s).median_s;
}

}  // namespace

void conversions::fill_in(result& taken) const {
  const result* found = taken.phase == phase_kind::allocate ? &allocate : &free;
  if (taken.phase == phase_kind::convert_in) found = &convert_in;
  if (taken.phase == phase_kind::convert_back) found = &convert_back;
  taken.time = found->time;
  taken.bytes = found->bytes;
  taken.cache = found->cache;
  taken.throttled_samples = found->throttled_samples;
  taken.device_busy = found->device_busy;
  taken.first_pass_s = found->first_pass_s;
  taken.borrow_s = found->borrow_s;
  taken.device_bytes = allocate.device_bytes;
}

conversions measure_conversions(const bench& run, dataset& data, const layout_entry& layout) {
  conversions found;
  {
    converted_array array(run, data, layout);
    array.borrow();  // these also fill the pool
    array.allocate();
    found.allocate.device_bytes = array.device_bytes();
    if (!array.is_borrowed()) time_copies(run, data, array, found);
    array.free();
    time_cycles(run, data, array, found);
  }
  run.device.settle_after_free(found.allocate.device_bytes.value_or(0));
  return found;
}

}  // namespace layoutbench
