// What measuring finds. docs/report.md describes each field.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "benchmarks/backends/context.hpp"
#include "benchmarks/cases/check.hpp"
#include "benchmarks/common/sampler.hpp"
#include "benchmarks/input/shapes.hpp"

namespace layoutbench {

enum class phase_kind : std::uint8_t {
  allocate,
  upload,
  convert_in,
  kernel,
  convert_back,
  download,
  free
};
enum class outcome : std::uint8_t { ok, skipped, failed };

std::string to_string(phase_kind phase);
std::string to_string(outcome status);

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
  std::optional<std::size_t> device_bytes;  // a peer has them only if it makes the rows itself
  std::string source;
  std::string cache;                  // kernels only
  std::size_t throttled_samples = 0;  // taken at a lowered clock
  bool device_busy = false;           // other work was seen on the GPU

  [[nodiscard]] bool from_device() const { return source == "device"; }
};

/// How the warps of a plain loop over each row fare in a layout.
struct warp_use {
  double idle_lanes = 0;      // the share of their steps
  double lines_per_load = 0;  // the 128-byte cache lines that a warp's first load touches

  bool operator==(const warp_use&) const = default;
};

/// How a kernel file's kernel was launched.
struct launch_facts {
  unsigned threads_per_row = 0;
  unsigned threads_per_block = 0;
  unsigned registers = 0;
  std::size_t shared_bytes = 0;
  std::size_t device_threads = 0;
  bool restored = false;  // what it changes was put back between passes
  warp_use warps;
  std::optional<warp_use> warps_with_row_for;  // if it ignores row_for where that matters
};

/// The outcome of a short race between `auto` and the other schedules.
struct schedule_race {
  std::string auto_schedule;  // what the library picks
  double auto_s = 0;
  std::string winner;
  double winner_s = 0;

  [[nodiscard]] bool beats_auto() const { return winner != auto_schedule; }
};

/// The lower of a transfer's two limits.
struct transfer_limit {
  bool is_host = false;  // or else the link
  double fraction = 0;
};

struct result : measurement {
  std::string layout;
  std::string recipe;
  std::string schedule;         // as asked for; empty if the workload or the backend has none
  std::string chosen_schedule;  // the one that ran
  std::optional<schedule_race> race;
  std::optional<std::size_t> table_bytes;  // the layout's pointers, offsets and lengths
  std::optional<std::size_t> capacity;     // `embedded` only
  std::optional<std::size_t> pitch_bytes;  // `pitched` only: what the allocation returned
  // Upload, download and free come twice. A first transfer has no staging yet, and a first free
  // releases the staging too.
  bool first_call = false;
  timing next_download;            // after a first upload, on the staging that it left
  std::optional<double> borrow_s;  // of an allocation for rows on the device, which needs it first
  std::optional<double> host_read_gbps;  // transfers: how fast the host's threads read the rows
  std::optional<transfer_limit> binding_limit;
  bool extrapolated = false;
  bool modelled_placement = false;  // its allocations were emulated by a single one

  // Kernels only.
  std::optional<layoutbench::tolerance> tolerance;  // of its check; nothing for an exact one
  std::optional<std::size_t> reads;    // gather and chase: median_s / reads is the time of one
  bool in_place = false;               // it writes the rows, so they must be downloaded
  std::optional<double> first_pass_s;  // wall time of one pass, from its launch until it is done
  std::optional<double> later_pass_s;  // of each further pass, back to back, the cache as left
  std::vector<double> visits_s;        // later_pass_s, for each time that the rows were placed anew
  std::optional<double> output_s;      // fetching its output, if it has any beside the rows
  std::optional<launch_facts> launch;  // kernel files only

  /// What a program must ask for to run the kernel as it was timed.
  [[nodiscard]] const std::string& schedule_to_ask() const {
    return race && race->beats_auto() ? race->winner : schedule;
  }
};

/// Someone else's way to do the same job.
struct peer : measurement {
  std::string name;
  std::optional<double> pack_gbps;  // a transfer's host side alone
};

struct candidate {
  std::string layout;
  std::string recipe;

  bool operator==(const candidate&) const = default;
};

/// What to measure again on a shape, in interleaved rounds.
struct heat {
  std::vector<candidate> transfers;
  std::vector<const result*> kernels;
  bool starts_over = false;  // the earlier samples of these are dropped
};

struct findings {
  ceiling_rates ceilings;
  std::vector<shape_summary> shapes;
  std::vector<result> results;
  std::vector<peer> peers;
};

}  // namespace layoutbench
