#include "benchmarks/output/report.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <type_traits>

#include "benchmarks/advice/advice.hpp"
#include "benchmarks/common/words.hpp"
#include "benchmarks/input/numbers.hpp"

namespace layoutbench {
namespace {

using json = nlohmann::ordered_json;

/// Builds a JSON object key by key.
struct object {
  template <class Value>
  object&& add(std::string_view key, const Value& value) &&;
  object&& add_layout(const std::string& name) &&;

  json members = json::object();
};

object fields(const candidate& choice) {
  return object().add_layout(choice.layout).add("recipe", choice.recipe);
}

object fields(const overtaking& other) {
  return fields(static_cast<const candidate&>(other))
      .add("passes", other.passes)
      .add("least_passes", other.least_passes)
      .add("most_passes", other.most_passes);
}

object fields(const total_time& whole) {
  const auto if_from_device = [&](double seconds) {
    return whole.from_device ? std::optional(seconds) : std::nullopt;
  };
  return fields(static_cast<const candidate&>(whole))
      .add("allocate_s", whole.allocate_s)
      .add("upload_s", whole.upload_s)
      .add("kernels_s", whole.kernels_s)
      .add("download_s", whole.download_s)
      .add("convert_in_s", if_from_device(whole.convert_in_s))
      .add("convert_back_s", if_from_device(whole.convert_back_s))
      .add("free_s", whole.free_s)
      .add("total_s", whole.total_s)
      .add("noise_s", whole.noise_s)
      .add("later_pass_s", whole.later_pass_s)
      .add("repeated_s", whole.repeated_s)
      .add("device_bytes", whole.device_bytes)
      .add("extrapolated", whole.extrapolated)
      .add("modelled_placement", whole.modelled_placement);
}

object fields(const recommendation& advice) {
  return object()
      .add("shape", advice.shape)
      .add("workload", advice.workload)
      .add("passes", advice.passes)
      .add("uploads", advice.uploads)
      .add_layout(advice.layout)
      .add("recipe", advice.recipe)
      .add("predicted_s", advice.predicted_s)
      .add("measured_s", advice.measured_s)
      .add("lead_over_flattened", lead_over(advice, fastest_flattened(advice)))
      .add("ties", advice.ties)
      .add("contenders", advice.contenders)
      .add("break_even", advice.break_even)
      .add("reason", advice.reason)
      .add("lines", advice.lines)
      .add("code", advice.code)
      .add("ranking", advice.ranking);
}

object fields(const tolerance& allowed) {
  return object().add("relative", allowed.relative).add("absolute", allowed.absolute);
}

object fields(const launch_facts& launch) {
  return object()
      .add("threads_per_row", launch.threads_per_row)
      .add("threads_per_block", launch.threads_per_block)
      .add("registers", launch.registers)
      .add("shared_bytes", launch.shared_bytes)
      .add("restored", launch.restored)
      .add("idle_lanes", launch.warps.idle_lanes)
      .add("lines_per_load", launch.warps.lines_per_load);
}

object fields(const schedule_race& race) {
  return object()
      .add("auto_schedule", race.auto_schedule)
      .add("auto_s", race.auto_s)
      .add("winner_s", race.winner_s);
}

object fields(const transfer_limit& limit) {
  return object()
      .add("name", std::string(limit.is_host ? "host" : "link"))
      .add("fraction", limit.fraction);
}

object fields(const measurement& taken) {
  const bool ok = taken.status == outcome::ok;
  return object()
      .add("shape", taken.shape)
      .add("type", taken.type)
      .add("phase", to_string(taken.phase))
      .add("workload", taken.workload)
      .add("status", to_string(taken.status))
      .add("reason", taken.reason)
      .add("verified", taken.verified)
      .add("median_s", ok ? std::optional(taken.time.median_s) : std::nullopt)
      .add("samples_s", taken.time.samples_s)
      .add("noise", taken.time.noise)
      .add("stopped_by", taken.time.stopped_by)
      .add("bytes", taken.bytes)
      .add("fraction_of_limit", taken.fraction_of_limit)
      .add("source", taken.source)
      .add("cache", taken.cache)
      .add("throttled_samples", taken.throttled_samples)
      .add("device_busy", taken.device_busy);
}

object fields(const result& ours) {
  return fields(static_cast<const measurement&>(ours))
      .add_layout(ours.layout)
      .add("recipe", ours.recipe)
      .add("schedule", ours.schedule)
      .add("chosen_schedule", ours.chosen_schedule)
      .add("race", ours.race)
      .add("host_read_gbps", ours.host_read_gbps)
      .add("binding_limit", ours.binding_limit)
      .add("device_bytes", ours.device_bytes)
      .add("table_bytes", ours.table_bytes)
      .add("capacity", ours.capacity)
      .add("first_call", ours.first_call)
      .add("extrapolated", ours.extrapolated)
      .add("modelled_placement", ours.modelled_placement)
      .add("tolerance", ours.tolerance)
      .add("reads", ours.reads)
      .add("in_place", ours.in_place)
      .add("first_pass_s", ours.first_pass_s)
      .add("later_pass_s", ours.later_pass_s)
      .add("pitch_bytes", ours.pitch_bytes)
      .add("launch", ours.launch)
      .add("borrow_s", ours.borrow_s)
      .add("output_s", ours.output_s)
      .add("next_download_s", ours.next_download.samples_s.empty()
                                  ? std::nullopt
                                  : std::optional(ours.next_download.median_s));
}

object fields(const peer& theirs) {
  return fields(static_cast<const measurement&>(theirs))
      .add("name", theirs.name)
      .add("device_bytes", theirs.device_bytes)
      .add("pack_gbps", theirs.pack_gbps);
}

object fields(const shape_summary& data) {
  return object()
      .add("name", data.name)
      .add("spec", data.spec)
      .add("read_as", data.read_as)
      .add("sweep", data.sweep)
      .add("rows", data.rows)
      .add("elements", data.elements)
      .add("min_length", data.min_length)
      .add("max_length", data.max_length)
      .add("empty_rows", data.empty_rows)
      .add("payload_bytes", data.payload_bytes)
      .add("height", data.height)
      .add("width", data.width)
      .add("min_height", data.min_height)
      .add("min_width", data.min_width);
}

object fields(const run_context& context) {
  return object()
      .add("backend", context.backend)
      .add("device", context.device)
      .add("versions", json(context.versions))
      .add("git_commit", context.git_commit)
      .add("command", context.command)
      .add("seed", context.seed)
      .add("host_threads", context.host_threads)
      .add("wall_s", context.wall_s)
      .add("host_cpu", context.host_cpu)
      .add("date", context.date)
      .add("cache_bytes", context.cache_bytes);
}

object fields(const ceiling_rates& rates) {
  return object()
      .add("device_read_gbps", rates.device_read_gbps)
      .add("device_copy_gbps", rates.device_copy_gbps)
      .add("upload_gbps", rates.upload_gbps)
      .add("download_gbps", rates.download_gbps);
}

object fields(const report& run) {
  return object()
      .add("schema_version", schema_version)
      .add("complete", run.complete)
      .add("context", run.context)
      .add("ceilings", run.ceilings)
      .add("shapes", run.shapes)
      .add("results", run.results)
      .add("peers", run.peers)
      .add("advice", run.advice);
}

template <class Value>
json encode(const Value& value) {
  if constexpr (requires { fields(value); }) {
    return fields(value).members;
  } else if constexpr (std::is_same_v<Value, double>) {
    // Six digits are finer than any clock here, and keep reports small. NaN becomes null.
    const auto rounded = to_real(fmt::format("{:.6g}", value));
    return rounded ? json(*rounded) : json();
  } else if constexpr (std::is_same_v<Value, std::string>) {
    return value.empty() ? json() : json(value);
  } else {
    return json(value);
  }
}

template <class Value>
json encode(const std::optional<Value>& value) {
  return value ? encode(*value) : json();
}

template <class Value>
json encode(const std::vector<Value>& values) {
  json array = json::array();
  for (const Value& value : values) array.push_back(encode(value));
  return array;
}

template <class Value>
object&& object::add(std::string_view key, const Value& value) && {
  members[std::string(key)] = encode(value);
  return std::move(*this);
}

object&& object::add_layout(const std::string& name) && {
  return std::move(*this).add("layout", layout_part(name)).add("fields", fields_part(name));
}

std::string one_line(const json& value) {
  return value.dump(-1, ' ', false, json::error_handler_t::replace);
}

/// An array gets a line for each entry, which keeps the text small and its diffs readable.
std::string lay_out(const json& value) {
  if (!value.is_array() || value.empty()) return one_line(value);
  names entries;
  for (const json& entry : value) entries.push_back(one_line(entry));
  return "[\n" + join(entries, ",\n") + "\n]";
}

}  // namespace

std::string to_json_text(const report& run) {
  const json whole = encode(run);
  names members;
  for (const auto& member : whole.items()) {
    members.push_back(fmt::format(R"("{}": {})", member.key(), lay_out(member.value())));
  }
  return "{\n" + join(members, ",\n") + "\n}\n";
}

}  // namespace layoutbench
