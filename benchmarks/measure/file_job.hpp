// A kernel file on one shape. It has no serial reference: what it does on one layout is what it
// must do on all the others.
#pragma once

#include "benchmarks/measure/file_kernel.hpp"
#include "benchmarks/measure/kernels.hpp"

namespace layoutbench {

class file_job {
 public:
  /// Takes the reference from `rows`. Throws usage_error if the kernel has no effect, and
  /// wrong_result if its results depend on the block size or on chance.
  file_job(const bench& run, dataset& data, const loaded_file& file, resident& rows);

  /// Times the fastest block size, and checks it. After wrong_result the rows are not to be
  /// trusted.
  void measure(resident& rows, result& taken);

  /// Runs it once from allocating to freeing, and verifies it.
  double time_end_to_end(const fit& layout, unsigned threads);

 private:
  void find_effects(const file_kernel& kernel);
  void require_steady_results(const file_kernel& kernel);
  unsigned fastest_block_size(const file_kernel& kernel, double& seconds);

  /// Puts back all that a launch changes.
  void reset(const file_kernel& kernel);
  void run_once(const file_kernel& kernel, unsigned threads);
  /// These throw wrong_result.
  void check(const file_kernel& kernel);
  void check_out();
  void check_rows();

  [[nodiscard]] std::span<std::byte> out() const;
  /// Whether one pass leaves another different work to do.
  [[nodiscard]] bool needs_restoring() const;

  const bench& run_;
  dataset& data_;
  const loaded_file& file_;
  std::string reference_layout_;
  problem expected_out_;  // followed by a guard that stays poisoned
  job output_;
  result_check row_check_ = file_.element.agreement(file_.facts.result_tolerance);
  blob expected_rows_;  // empty unless the kernel changes them
  bool changes_rows_ = true;
  bool accumulates_ = false;  // into `out`
  bool out_starts_poisoned_ = false;
  std::vector<const snapshot*> changed_variables_;
};

/// Gives the rows the elements of the files' `make_element`, if one has it. Throws usage_error if
/// two differ.
void fill_from_files(const bench& run, dataset& data);

}  // namespace layoutbench
