// A kernel file's kernel on one array: launching it, and undoing what it did.
#pragma once

#include "benchmarks/kernel_files/loaded_file.hpp"
#include "benchmarks/measure/dataset.hpp"
#include "benchmarks/measure/results.hpp"

namespace layoutbench {

/// The block sizes worth trying, smallest first. Throws `skipped` if the kernel fits none.
std::vector<unsigned> block_sizes(const file_facts& facts, const kernel_limits& limits,
                                  std::size_t rows);

class file_kernel {
 public:
  /// The array must hold the data's rows. Throws `skipped` if the kernel cannot run on it.
  file_kernel(const bench& run, const loaded_file& file, const layout_entry& layout,
              any_array& array, dataset& data);

  [[nodiscard]] const std::vector<unsigned>& block_sizes() const { return block_sizes_; }
  void launch(unsigned threads, void* out) const;

  /// Keeps a copy of the rows on the device, if that makes restore_rows() faster.
  void save_rows();
  void restore_rows() const;
  /// Into the data's second set of rows.
  void download_rows() const;

  /// Calls `work`, which launches the kernel and waits, and names the layout if it faults.
  void naming_faults(unsigned threads, const action& work) const;

  [[nodiscard]] launch_facts describe(unsigned threads) const;

 private:
  [[nodiscard]] warp_use survey(bool in_stored_order) const;

  const bench& run_;
  const loaded_file& file_;
  const kernel_build& build_;
  any_array& array_;
  dataset& data_;
  const void* view_ = array_.view();
  const void* kernel_ = file_.module->kernel(build_.symbol);
  kernel_limits limits_ = file_.module->limits(kernel_);
  std::vector<unsigned> block_sizes_;
  std::vector<snapshot> saved_rows_;
};

}  // namespace layoutbench
