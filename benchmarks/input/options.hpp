// What the user asked for on the command line.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "benchmarks/common/errors.hpp"
#include "benchmarks/common/words.hpp"
#include "benchmarks/input/fields.hpp"

namespace layoutbench {

/// The names that this build accepts. Extensions add to the layouts, workloads and types.
struct catalog {
  names layouts;
  names workloads;
  names types;
  names schedules;
  names only_when_named;  // of the workloads
  names recipes{"textbook", "tuned"};
  names fields{fields_names.begin(), fields_names.end()};
  names sources{"nested", "shuffled", "flat", "pinned", "device"};
  names phases{"transfers", "kernels"};
};

/// The candidate of --source device that leaves the data where it is.
inline constexpr const char* borrowed_layout = "borrowed";

enum class command : std::uint8_t { measure, describe, list, starter };

struct named_file {
  std::string path;  // as typed
  std::string name;  // of its workload; unique within a run
};

struct options {
  command action = command::measure;

  names shapes;  // as typed; empty means the six standard ones
  std::optional<std::size_t> size_bytes;
  std::optional<std::size_t> rows;
  std::vector<std::size_t> sweep_lengths;  // adds fixed:N for each
  std::vector<std::size_t> sweep_sizes;    // repeats each shape at each size, in bytes

  std::vector<named_file> kernels;  // each is among the workloads
  names include_folders;

  // Never empty, free of repeats, and in the catalog's order.
  names layouts;
  names fields{fields_names.begin(), fields_names.end()};  // for records only
  names recipes;
  names workloads;
  names schedules;
  names phases;
  bool is_suite = false;                 // neither shapes nor cases were chosen
  bool races_schedules = false;          // advice is wanted, under whichever schedule is fastest
  std::map<std::string, names> only_in;  // the layouts to which a workload or a recipe is confined

  std::string type = "f32";
  std::string source = "nested";
  std::string cache = "cold";
  std::size_t passes = 100;  // after each upload
  std::size_t uploads = 1;
  std::string device = "auto";  // auto, cpu or a CUDA device number
  unsigned threads = 0;         // host threads; 0 means all that the process may use
  std::string json;             // a path, "-" for standard output, or empty for none
  bool quick = false;
  bool full = false;
  bool peers = false;
  bool profile = false;
  std::uint64_t seed = 1;

  names benchmark_flags;      // each --benchmark_* as NAME=VALUE, but for --benchmark_out
  std::string benchmark_out;  // kept apart so that it can be replaced safely
  std::string command_line;   // shell-quoted, starting with "layoutbench"
  names arguments;            // as typed, starting with the program

  [[nodiscard]] bool from_device() const { return source == "device"; }
  [[nodiscard]] bool allows(const std::string& workload_or_recipe, std::string_view layout) const {
    const auto only = only_in.find(workload_or_recipe);
    return only == only_in.end() || contains(only->second, layout) ||
           contains(only->second, layout_part(layout));
  }
};

/// Returns nothing after printing --help or --version. Throws usage_error.
std::optional<options> parse_options(int argc, const char* const* argv, const catalog& known,
                                     const std::string& version);

}  // namespace layoutbench
