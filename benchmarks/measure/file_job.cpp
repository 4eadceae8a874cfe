#include "benchmarks/measure/file_job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "benchmarks/common/interrupts.hpp"
#include "benchmarks/common/units.hpp"
#include "benchmarks/measure/end_to_end.hpp"

namespace layoutbench {
namespace {

/// Results past the last row's: as many as a block's spare threads could write.
constexpr std::size_t guard_results = 1024;

problem room_for_results(const loaded_file& file, std::size_t rows) {
  problem made;
  if (!file.result) return made;
  made.expected.hold<std::byte>((rows + guard_results) * file.result->bytes);
  made.check = file.result->agreement(file.facts.result_tolerance);
  return made;
}

bool passes(const action& check) try {
  check();
  return true;
} catch (const wrong_result&) {
  return false;
}

void explaining(const std::string& before, const action& check, const char* after = "") try {
  check();
} catch (const wrong_result& why) {
  throw wrong_result(before + why.what() + after);
}

}  // namespace

file_job::file_job(const bench& run, dataset& data, const loaded_file& file, resident& rows)
    : run_(run),
      data_(data),
      file_(file),
      reference_layout_(rows.layout().name),
      expected_out_(room_for_results(file, data.about().rows)),
      output_(run, {file.name.c_str(), scheduling::none}, expected_out_) {
  for (const snapshot& variable : file.variables_at_start) variable.restore();
  output_.poison_output();
  file_kernel kernel(run, file, rows.layout(), rows.array(), data);
  kernel.save_rows();
  find_effects(kernel);
  require_steady_results(kernel);
  reset(kernel);
}

std::span<std::byte> file_job::out() const {
  return {static_cast<std::byte*>(output_.call({}).output_bytes),
          file_.result ? data_.about().rows * file_.result->bytes : 0};
}

bool file_job::needs_restoring() const {
  return changes_rows_ || accumulates_ || !changed_variables_.empty();
}

void file_job::reset(const file_kernel& kernel) {
  if (changes_rows_) kernel.restore_rows();
  for (const snapshot* variable : changed_variables_) variable->restore();
  out_starts_poisoned_ ? run_.device.poison_bytes(out()) : run_.device.clear_bytes(out());
}

void file_job::run_once(const file_kernel& kernel, unsigned threads) {
  stop_if_interrupted();
  kernel.naming_faults(threads, [&] {
    kernel.launch(threads, out().data());
    run_.device.wait();
  });
}

void file_job::find_effects(const file_kernel& kernel) {
  const unsigned threads = kernel.block_sizes().front();
  reset(kernel);
  if (const double seconds = seconds_of([&] { run_once(kernel, threads); }); seconds > 1) {
    std::cerr << fmt::format("\nOne pass of {} takes {}. Ctrl-C ends the run.\n", file_.name,
                             format_seconds(seconds));
  }
  kernel.download_rows();
  changes_rows_ = !passes([&] { data_.check_copy(file_.element.unchanged()); });
  if (changes_rows_) expected_rows_ = data_.elements_of_copy();
  for (const snapshot& variable : file_.variables_at_start) {
    if (variable.has_changed()) changed_variables_.push_back(&variable);
  }

  output_.fetch_output();
  const byte_span results = output_.fetched().first(out().size());
  // Zeros may be all that it writes.
  if (!results.empty() && !changes_rows_ &&
      std::ranges::all_of(results, [](std::byte each) { return each == std::byte{}; })) {
    out_starts_poisoned_ = true;
    reset(kernel);
    run_once(kernel, threads);
    output_.fetch_output();
  }
  if (!detail::is_unwritten(output_.fetched().subspan(results.size()))) {
    throw wrong_result(fmt::format(
        "on {} it writes past the end of `out`, which has one result for each row. The last block "
        "has spare threads, which must return",
        reference_layout_));
  }
  if (!changes_rows_ &&
      (results.empty() || (out_starts_poisoned_ && detail::is_unwritten(results)))) {
    throw usage_error(fmt::format(
        "{} has no effect that can be checked: on {} its kernel changes neither the rows nor "
        "`out`{}",
        file_.path, data_.about().name,
        changed_variables_.empty() ? ""
                                   : ". Write the results there, not to __device__ variables"));
  }
  std::ranges::copy(output_.fetched(), expected_out_.expected.data());

  if (needs_restoring()) return;
  run_once(kernel, threads);
  output_.fetch_output();
  accumulates_ = !passes([&] { check_out(); });
}

void file_job::require_steady_results(const file_kernel& kernel) {
  const unsigned first = kernel.block_sizes().front();
  for (const unsigned threads : kernel.block_sizes()) {
    reset(kernel);
    run_once(kernel, threads);
    if (threads == first) {
      explaining(
          fmt::format("two runs on {}, in blocks of {} threads, disagree: ", reference_layout_,
                      threads),
          [&] { check(kernel); },
          ". Look for a race. If it needs one block size, state threads_per_block; if only "
          "rounding differs, result_tolerance");
    } else {
      explaining(
          fmt::format("on {}, blocks of {} threads disagree with blocks of {}: ", reference_layout_,
                      threads, first),
          [&] { check(kernel); },
          ". If it needs one block size, say so: constexpr int threads_per_block = 256;");
    }
  }
}

void file_job::check_out() {
  explaining("in `out`, ", [&] { output_.check_output(); });
}

void file_job::check_rows() {
  explaining("in ", [&] {
    changes_rows_ ? data_.check_copy(row_check_, expected_rows_)
                  : data_.check_copy(file_.element.unchanged());
  });
}

void file_job::check(const file_kernel& kernel) {
  output_.fetch_output();
  check_out();
  kernel.download_rows();
  check_rows();
}

unsigned file_job::fastest_block_size(const file_kernel& kernel, double& seconds) {
  unsigned fastest = 0;
  for (const unsigned threads : kernel.block_sizes()) {
    const action launch = [&] { kernel.launch(threads, out().data()); };
    const auto take = [&] {
      reset(kernel);
      run_.device.wait();
      // A profiler should see the chosen size alone.
      if (run_.asked.profile) return seconds_of([&] { run_once(kernel, threads); });
      return run_.device.time_kernel(launch, run_.asked.cache == "cold").seconds;
    };
    kernel.naming_faults(threads, [&] {
      const double least = std::ranges::min(sample({0, 0.01, 1, 5}, take).samples_s);
      if (fastest == 0 || least < seconds) std::tie(fastest, seconds) = std::pair(threads, least);
    });
  }
  return fastest;
}

void file_job::measure(resident& rows, result& taken) {
  output_.poison_output();
  file_kernel kernel(run_, file_, rows.layout(), rows.array(), data_);
  if (changes_rows_) kernel.save_rows();
  run_.device.wake();
  double seconds = 0;
  const unsigned threads = fastest_block_size(kernel, seconds);

  const action launch = [&] { kernel.launch(threads, out().data()); };
  bench timed = run_;
  const bool is_slow = seconds > run_.allowed.longest_kernel_s;
  if (is_slow) timed.allowed.kernel.least = 1;
  kernel.naming_faults(threads, [&] {
    if (!is_slow && !run_.asked.profile) {
      needs_restoring() ? time_restored_passes(
                              run_, launch, [&] { reset(kernel); }, taken)
                        : time_passes(run_, launch, taken);
    }
    sample_kernel(timed, launch, taken, [&] { reset(kernel); });
  });

  reset(kernel);
  run_once(kernel, threads);
  explaining(fmt::format("it disagrees with {}: ", reference_layout_), [&] { check(kernel); });
  reset(kernel);

  const shape_summary& about = data_.about();
  taken.launch = kernel.describe(threads);
  taken.launch->restored = needs_restoring();
  taken.in_place = changes_rows_;
  taken.bytes =
      (changes_rows_ ? 2 * about.payload_bytes : bytes_to_read_rows(about)) + out().size();
  taken.tolerance = expected_out_.check.tolerance;
  if (changes_rows_ && !taken.tolerance) taken.tolerance = row_check_.tolerance;
  if (file_.result) taken.output_s = output_.fetch_seconds();
  rows.describe(taken);
}

double file_job::time_end_to_end(const fit& layout, unsigned threads) {
  output_.poison_output();
  end_to_end_run whole(run_, data_, layout);
  std::unique_ptr<file_kernel> kernel;
  whole.leave_out([&] {
    kernel = std::make_unique<file_kernel>(run_, file_, *layout.entry, whole.array(), data_);
    if (changes_rows_) kernel->save_rows();
    reset(*kernel);
  });
  for (std::size_t pass = 0; pass < run_.asked.uploads * run_.asked.passes; ++pass) {
    stop_if_interrupted();
    if (pass > 0 && pass % run_.asked.passes == 0)
      whole.renew(changes_rows_, [&] { output_.fetch_output(); });
    if (pass > 0 && needs_restoring()) whole.leave_out([&] { reset(*kernel); });
    kernel->launch(threads, out().data());
  }
  whole.leave_out([&] { kernel.reset(); });
  const double seconds = whole.end(changes_rows_, [&] { output_.fetch_output(); });
  check_out();
  if (changes_rows_) check_rows();
  return seconds;
}

void fill_from_files(const bench& run, dataset& data) {
  const loaded_file* first = nullptr;
  blob elements;
  for (const loaded_file& file : run.files) {
    if (file.make_elements_symbol.empty()) continue;
    blob made = file.make_elements(run.device, data.about(), run.asked.seed);
    if (first == nullptr) {
      first = &file;
      elements = std::move(made);
    } else if (!file.element.same(made.bytes(), elements.bytes())) {
      throw usage_error(fmt::format(
          "{} and {} make different elements, so they cannot share the rows: give each a run of "
          "its own",
          first->path, file.path));
    }
  }
  if (first != nullptr) data.assign(elements);
}

}  // namespace layoutbench
