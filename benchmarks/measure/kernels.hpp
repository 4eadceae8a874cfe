// Times and verifies kernels on data that stays on the device.
#pragma once

#include "benchmarks/measure/dataset.hpp"
#include "benchmarks/measure/fit.hpp"

namespace layoutbench {

/// `auto` for an empty name.
layouts::schedule schedule_named(const std::string& name);

/// A workload on one shape, with its input and output where the kernels run.
class job {
 public:
  job(const bench& run, const workload_traits& traits, const problem& reference);

  [[nodiscard]] const workload_traits& traits() const { return traits_; }
  [[nodiscard]] const problem& reference() const { return reference_; }
  [[nodiscard]] kernel_call call(layouts::schedule kind) const;

  void poison_output();
  void fetch_output();
  [[nodiscard]] byte_span fetched() const { return fetched_.bytes(); }
  /// Timed once, so that its noise cannot set layouts apart.
  double fetch_seconds();
  /// Throws wrong_result unless what was fetched passes the workload's check.
  void check_output() const;

 private:
  const bench& run_;
  workload_traits traits_;
  const problem& reference_;
  buffer input_;
  buffer output_;
  blob fetched_;
  std::optional<double> fetch_s_;
};

/// Samples `launch` into `taken`, with what the device's state was meanwhile. `prepare` comes
/// before each sample, off the clock.
void sample_kernel(
    const bench& run, const action& launch, measurement& taken, const action& prepare = [] {});

/// What a program sees that launches passes back to back and then waits.
void time_passes(const bench& run, const action& launch, result& taken);

/// The same for passes that need a `reset` between them, off the clock.
void time_restored_passes(const bench& run, const action& launch, const action& reset,
                          result& taken);

/// A shape's rows, uploaded or converted to one layout.
class resident {
 public:
  resident(const bench& run, dataset& data, const fit& layout);
  ~resident();

  /// Whether `layout` would place the rows as they are placed here.
  [[nodiscard]] bool serves(const fit& layout) const;
  const void* view() const { return made_.array->view(); }
  [[nodiscard]] any_array& array() const { return *made_.array; }
  [[nodiscard]] const layout_entry& layout() const { return *layout_.entry; }
  /// Fills in how the rows are placed.
  void describe(result& taken) const;

  /// Fills in the times and marks of `taken`. Throws `skipped` and wrong_result; after the second
  /// the rows are no longer to be trusted. A race that `taken` already holds is not run again.
  void measure(job& work, layouts::schedule kind, result& taken);
  /// The same for a peer, or a workload with `set_up`.
  void measure(job& work, const ready_kernel& ready, measurement& taken);

 private:
  void check_rows(const problem& reference);
  void upload();

  const bench& run_;
  dataset& data_;
  fit layout_;
  bool emulated_;
  allocation made_;
};

/// Throws `skipped` if the workload is not built for the layout.
const kernel_entry& find_kernel(const bench& run, const layout_entry& layout,
                                std::string_view workload);

/// Runs it once from allocating to freeing, as a program would, and verifies it.
double run_end_to_end(const bench& run, dataset& data, const fit& layout, job& work,
                      layouts::schedule kind);

}  // namespace layoutbench
