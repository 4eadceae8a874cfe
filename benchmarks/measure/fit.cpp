#include "benchmarks/measure/fit.hpp"

#include <fmt/core.h>

#include "benchmarks/common/units.hpp"

namespace layoutbench {
namespace {

const layout_entry& find_entry(const fit_request& request, const std::string& name,
                               const shape_summary& about) {
  const layout_entry* best = nullptr;
  std::size_t largest_capacity = 0;
  for (const layout_entry& entry : request.cases.layouts) {
    if (entry.name != name || entry.type != request.type.type ||
        entry.on_device != request.on_device ||
        !(about.sizes ? entry.for_matrices : entry.for_rows)) {
      continue;
    }
    largest_capacity = std::max(largest_capacity, entry.capacity.value_or(0));
    if (entry.capacity.value_or(SIZE_MAX) < about.max_length) continue;
    if (best == nullptr || entry.capacity < best->capacity) best = &entry;
  }
  if (best != nullptr) return *best;
  if (largest_capacity == 0 && request.type.has_fields)
    throw skipped("it is not built for " + request.type.name + " under these fields");
  if (largest_capacity == 0)
    throw skipped("it is not built for " + request.type.name + " on this device");
  throw skipped(fmt::format("a row of {} is longer than the largest compiled capacity, {}",
                            format_count(about.max_length), format_count(largest_capacity)));
}

/// A row with nothing but its length, which is all that a scan reads.
struct only_length {
  std::size_t length;
  [[nodiscard]] std::size_t size() const { return length; }
  [[nodiscard]] static const std::byte* data() { return nullptr; }
};

}  // namespace

layouts::shape scan_lengths(const shape& rows, layouts::staging& with) {
  const layouts::shape found = layouts::shape_of(
      layouts::indexed_rows{rows.rows,
                            [&](std::size_t row) { return only_length{rows.lengths[row]}; }},
      with);
  return rows.sizes ? found.as_matrices(*rows.sizes) : found;
}

fit find_fit(const fit_request& request, const candidate& choice, const shape_summary& about,
             const layouts::shape& scanned) try {
  const layout_entry& entry = find_entry(request, choice.layout, about);
  const bool textbook = choice.recipe == "textbook";
  // Separate allocations take what a slab with the allocator's spacing takes.
  const layouts::footprint size = entry.footprint(
      scanned, {.staging = &request.staging, .record_alignment = textbook ? request.granule : 0});
  fit found{&entry, textbook ? layouts::recipe::textbook : layouts::recipe::tuned, size.bytes,
            size.table_bytes};
  if (textbook && size.has_records) {
    found.table_bytes = entry.footprint(scanned, {.staging = &request.staging}).table_bytes;
    found.allocations = about.rows + (entry.for_rows ? 0 : about.all_lines);
  }
  return found;
} catch (const layouts::shape_error& error) {
  throw skipped(error.what());
}

void require_room(const bench& run, const fit& wanted, const shape_summary& about) {
  const auto refuse = [&](const std::string& why) {
    throw skipped(fmt::format("it needs {}, {} the data, {}", format_bytes(wanted.bytes),
                              format_ratio(ratio(wanted.bytes, about.payload_bytes)), why));
  };
  const std::size_t free = run.device.free_bytes();
  // The workloads' inputs and outputs need room too.
  if (wanted.bytes > free / 8 * 7) refuse("and " + format_bytes(free) + " are free");
  // The CPU pays a page fault for each page of padding.
  if (!run.device.is_gpu() && !run.asked.full &&
      wanted.bytes > 16 * about.payload_bytes + (64 << 20)) {
    refuse("which takes too long without --full");
  }
}

allocation allocate(const bench& run, const layout_entry& entry, const layouts::shape& scanned,
                    const layouts::options& how, bool poisoned) {
  // The driver reserves memory in large blocks, so its own count tells only for large arrays.
  constexpr std::size_t counted_by_driver = 64 << 20;
  const bool large =
      run.device.is_gpu() && scanned.extent().elements * run.type.bytes >= counted_by_driver;
  const std::size_t free_before = large ? run.device.free_bytes() : 0;
  allocation made;
  made.seconds = seconds_of([&] { made.array = entry.allocate(scanned, how); });
  for (const std::span<std::byte> memory : made.array->allocations()) {
    made.device_bytes += layouts::round_up(memory.size(), run.device.granule());
    if (poisoned) run.device.poison_bytes(memory);
  }
  run.device.wait();
  if (large)
    made.device_bytes =
        std::max(made.device_bytes, free_before - std::min(free_before, run.device.free_bytes()));
  return made;
}

}  // namespace layoutbench
