// Everything that a run found. docs/report.md describes the JSON form.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "benchmarks/input/shapes.hpp"

namespace layoutbench {

inline constexpr int schema_version = 1;

enum class phase_kind : std::uint8_t { allocate, upload, kernel, download, free };
enum class outcome : std::uint8_t { ok, skipped, failed };

std::string to_string(phase_kind phase);
std::string to_string(outcome status);

/// Repeated timings of one thing.
struct timing {
  std::vector<double> samples_s;
  double median_s = 0;
  std::optional<double> noise;  // half the median's 95% confidence interval, over the median
  std::string stopped_by;       // "confidence", "time" or "count"
};

/// What results and peers have in common.
struct measurement {
  std::string shape;
  std::string type;
  phase_kind phase = phase_kind::kernel;
  std::string workload;  // kernels only
  outcome status = outcome::ok;
  std::string reason;  // why it was skipped or failed
  bool verified = false;
  timing time;            // empty unless the status is ok
  std::size_t bytes = 0;  // useful work, the same for every layout; 0 for allocate and free
  std::optional<double> fraction_of_limit;
  std::string source;
  std::string cache;                  // kernels only
  std::size_t throttled_samples = 0;  // taken at a lowered clock
  bool device_busy = false;           // other work was seen on the GPU
};

struct result : measurement {
  std::string layout;
  std::string recipe;
  std::string schedule;         // as asked for; empty if the workload or the backend has none
  std::string chosen_schedule;  // what `auto` picked
  std::optional<std::size_t> device_bytes;
  std::optional<std::size_t> table_bytes;  // the layout's pointers, offsets and lengths
  std::optional<std::size_t> capacity;     // `embedded` only
  std::optional<std::size_t> pitch_bytes;  // `pitched` only: what the allocation returned
  // Upload, download and free come twice. A first transfer has no staging yet, and a first free
  // releases the staging too.
  bool first_call = false;
  std::optional<double> next_download_s;  // after a first upload, on the staging that it left
  bool extrapolated = false;
  bool modelled_placement = false;

  // Kernels only.
  std::optional<std::size_t> reads;    // gather and chase: median_s / reads is the time of one
  bool in_place = false;               // it writes the rows, so the data's life ends in a download
  std::optional<double> first_pass_s;  // wall time of one pass, from its launch until it is done
  std::optional<double> later_pass_s;  // of each further pass, back to back, the cache as left
  std::optional<double> output_s;      // fetching its output, unless it works in place
};

/// Someone else's way to do the same job.
struct peer : measurement {
  std::string name;
  std::optional<double> pack_gbps;  // a transfer's host side alone
};

struct candidate {
  std::string layout;
  std::string recipe;
};

/// One candidate's whole life: the parts add up to total_s.
struct life : candidate {
  double allocate_s = 0;
  double upload_s = 0;
  double kernels_s = 0;
  double download_s = 0;
  double free_s = 0;
  double total_s = 0;
  double noise_s = 0;       // how far total_s may be off
  double later_pass_s = 0;  // what each further pass adds
  double repeated_s = 0;    // total_s for a program that keeps its staging
  std::size_t device_bytes = 0;
  bool extrapolated = false;
  bool modelled_placement = false;
};

/// Another candidate wins from this many passes on.
struct overtaking : candidate {
  std::size_t passes = 0;
};

struct recommendation : candidate {
  std::string shape;
  std::string workload;
  std::size_t passes = 0;
  double predicted_s = 0;
  std::optional<double> measured_s;
  std::vector<candidate> ties;
  std::optional<overtaking> break_even;
  std::string reason;
  std::vector<std::string> lines;  // the advice in plain words
  std::string code;                // C++ that uses the winner
  std::vector<life> ranking;       // fastest first
};

struct run_context {
  std::string backend;  // "cuda" or "cpu"
  std::string device;
  std::map<std::string, std::string> versions;
  std::string git_commit;
  std::string command;
  std::uint64_t seed = 0;
  unsigned host_threads = 0;
  double wall_s = 0;
  std::string host_cpu;
  std::string date;             // UTC, ISO 8601
  std::size_t cache_bytes = 0;  // the GPU's L2 or the CPU's last level
};

/// This run's own limits. On the CPU, upload and download are copies within host memory.
struct ceiling_rates {
  std::optional<double> device_read_gbps;
  std::optional<double> device_copy_gbps;
  std::optional<double> upload_gbps;
  std::optional<double> download_gbps;
};

struct report {
  bool complete = false;
  run_context context;
  ceiling_rates ceilings;
  std::vector<shape_summary> shapes;
  std::vector<result> results;
  std::vector<peer> peers;
  std::vector<recommendation> advice;
};

/// The report as strict JSON.
std::string to_json_text(const report& run);

}  // namespace layoutbench
