// Measures the cases of one shape, keeping what neighbouring cases share.
#pragma once

#include <future>
#include <map>

#include "benchmarks/measure/conversions.hpp"
#include "benchmarks/measure/file_job.hpp"
#include "benchmarks/measure/test_case.hpp"
#include "benchmarks/measure/transfers.hpp"

namespace layoutbench {

/// What to run in one go, from allocation to free.
struct end_to_end_case : candidate {
  std::string workload;
  std::string schedule;
  double predicted_s = 0;
  unsigned threads_per_block = 0;  // for a kernel file
};

class shape_run {
 public:
  /// Makes the rows, and the references of `workloads`. The transfers of all `entrants` are timed
  /// together, as soon as one is asked for.
  shape_run(const bench& run, shape rows, const std::vector<const workload_entry*>& workloads,
            std::vector<candidate> entrants);

  /// From now on, the transfers of a new repetition are a heat between these, and its kernels are
  /// one round of a heat.
  void start_heat(std::vector<candidate> entrants);

  // These throw `skipped`, wrong_result and the library's errors.
  void measure(const test_case& which, std::size_t repetition, result& taken);
  void measure(const test_case& which, std::size_t repetition, peer& taken);
  double time_end_to_end(const end_to_end_case& planned);

  [[nodiscard]] const shape& rows() const { return data_.about(); }
  fit fit_of(const candidate& choice);

 private:
  /// Measures once for each key, and repeats the failure of one that failed.
  template <class Value>
  using memo = std::map<std::string, std::shared_future<Value>>;

  void measure_kernel(const test_case& which, std::size_t repetition, const fit& layout,
                      result& taken);
  void measure_kernel_peer(const test_case& which, peer& taken);
  std::array<peer, 2> measure_transfer_peer(const std::string& name);
  cycle_times cycles_of(const candidate& choice, std::size_t repetition);
  std::optional<double> host_read_gbps();
  resident& resident_for(const fit& layout);
  job& job_for(const std::string& workload);
  file_job& job_for(const loaded_file& file);

  bench run_;  // a copy, whose budget the heats lower
  dataset data_;
  std::map<std::string, std::pair<const workload_entry*, std::shared_future<problem>>> references_;
  std::map<std::string, job> jobs_;
  std::unique_ptr<resident> resident_;
  memo<std::unique_ptr<file_job>> file_jobs_;
  memo<fit> fits_;
  std::vector<candidate> entrants_;
  bool is_heat_ = false;
  memo<std::vector<std::shared_future<cycle_times>>> cycles_;  // in the order of the entrants
  memo<conversions> conversions_;
  memo<result> kernels_;
  std::map<std::string, std::optional<schedule_race>> races_;
  std::optional<double> host_read_s_;
  memo<std::array<peer, 2>> transfer_peers_;
};

}  // namespace layoutbench
