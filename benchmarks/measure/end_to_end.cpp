#include "benchmarks/measure/end_to_end.hpp"

namespace layoutbench {

end_to_end_run::end_to_end_run(const bench& run, dataset& data, const fit& layout)
    : run_(run), data_(data), copy_(data.poisoned_copy()) {
  if (!run.asked.from_device()) {
    run.device.wait();
    data.settle(/*first_call=*/true);
    watch_ = {};
    staging_ = std::make_unique<layouts::staging>(run.staging_limits());
    array_ = layout.entry->allocate(data.scan(*staging_),
                                    {.recipe = layout.recipe, .staging = staging_.get()});
    array_->upload(data.rows(), {.staging = staging_.get()});
    return;
  }
  staging_ = std::make_unique<layouts::staging>(run.staging_limits());
  auto converted = std::make_unique<converted_array>(run, data, *layout.entry);
  converted_ = converted.get();
  array_ = std::move(converted);
  // Such a program's pool is warm.
  converted_->borrow();
  converted_->allocate();
  converted_->free();
  data.on_device().fill(data.rows());
  watch_ = {};
  converted_->borrow();
  converted_->allocate();
  converted_->copy(layouts::direction::upload);
}

void end_to_end_run::leave_out(const action& step) {
  run_.device.wait();
  left_out_s_ += seconds_of([&] {
    step();
    run_.device.wait();
  });
}

void end_to_end_run::renew(bool changed_rows, const action& fetch_output) {
  if (converted_ == nullptr) {
    fetch_output();
    if (changed_rows) array_->download(copy_, {.staging = staging_.get()});
    array_->upload(data_.rows(), {.staging = staging_.get()});
    return;
  }
  if (changed_rows) {
    converted_->copy(layouts::direction::download);
    leave_out([&] { data_.on_device().fill(data_.rows()); });
  }
  converted_->copy(layouts::direction::upload);
}

double end_to_end_run::end(bool changed_rows, const action& fetch_output) {
  if (converted_ == nullptr) {
    fetch_output();
    if (changed_rows) array_->download(copy_, {.staging = staging_.get()});
    array_.reset();
    staging_.reset();
    return watch_.seconds() - left_out_s_;
  }
  if (changed_rows) {
    leave_out([&] { converted_->poison_source(); });
    converted_->copy(layouts::direction::download);
  }
  converted_->free();
  leave_out([&] {
    fetch_output();
    if (changed_rows) data_.on_device().fetch(copy_);
  });
  return watch_.seconds() - left_out_s_;
}

}  // namespace layoutbench
