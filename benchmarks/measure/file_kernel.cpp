#include "benchmarks/measure/file_kernel.hpp"

#include <fmt/core.h>

#include "benchmarks/common/units.hpp"

namespace layoutbench {
namespace {

constexpr unsigned warp_threads = 32;

std::size_t blocks_for(const file_facts& facts, std::size_t rows, unsigned threads) {
  return layouts::divide_up(rows * facts.threads_per_row, threads);
}

/// Empty if the kernel can run in blocks of this size.
std::string obstacle(const file_facts& facts, const kernel_limits& limits, std::size_t rows,
                     unsigned threads) {
  if (threads > limits.most_threads) {
    return fmt::format(
        "a block of {0} threads is too large for it: its {1} registers or its launch bounds allow "
        "{2}. Give it __launch_bounds__({0})",
        threads, limits.registers, limits.most_threads);
  }
  if (const std::size_t bytes = std::size_t{threads} * facts.shared_bytes_per_thread;
      bytes > limits.most_dynamic_bytes) {
    return fmt::format("a block of {} threads needs {} of dynamic shared memory, and {} is left",
                       threads, format_bytes(bytes), format_bytes(limits.most_dynamic_bytes));
  }
  if (blocks_for(facts, rows, threads) > INT32_MAX) return "it needs more blocks than a grid has";
  return "";
}

std::vector<unsigned> usual_block_sizes(const file_facts& facts, const kernel_limits& limits) {
  if (facts.threads_per_block > 0) return {facts.threads_per_block};
  // Warps that share a row meet at __syncthreads(), so no other row can be in their block.
  if (facts.threads_per_row > warp_threads) return {facts.threads_per_row};
  if (limits.most_threads < 2 * warp_threads) return {warp_threads};
  // A shared array is seldom made for more than 256 threads.
  if (limits.shared_bytes > 0) return {64, 128, 256};
  return {64, 128, 256, 512};
}

}  // namespace

std::vector<unsigned> block_sizes(const file_facts& facts, const kernel_limits& limits,
                                  std::size_t rows) {
  std::vector<unsigned> sizes = usual_block_sizes(facts, limits);
  const std::string for_smallest = obstacle(facts, limits, rows, sizes.front());
  std::erase_if(sizes, [&](unsigned each) { return !obstacle(facts, limits, rows, each).empty(); });
  if (sizes.empty()) throw skipped(for_smallest);
  return sizes;
}

file_kernel::file_kernel(const bench& run, const loaded_file& file, const layout_entry& layout,
                         any_array& array, dataset& data)
    : run_(run),
      file_(file),
      build_(file.build_for(view_kind(layout))),
      array_(array),
      data_(data),
      block_sizes_(layoutbench::block_sizes(file.facts, limits_, data.about().rows)) {}

void file_kernel::launch(unsigned threads, void* out) const {
  file_.module->launch(kernel_,
                       {blocks_for(file_.facts, data_.about().rows, threads), threads,
                        std::size_t{threads} * file_.facts.shared_bytes_per_thread},
                       {view_, &out});
}

void file_kernel::save_rows() {
  const auto parts = array_.allocations();
  std::size_t bytes = 0;
  for (const std::span<std::byte> part : parts) bytes += part.size();
  const std::size_t worth_copying = 8 * data_.about().payload_bytes + (64 << 20);
  if (parts.size() > 8 || bytes > std::min(worth_copying, run_.device.free_bytes() / 2)) return;
  for (const std::span<std::byte> part : parts) saved_rows_.emplace_back(run_.device, part);
}

void file_kernel::restore_rows() const {
  if (saved_rows_.empty()) array_.upload(data_.rows(), {.staging = &run_.staging});
  for (const snapshot& part : saved_rows_) part.restore();
}

void file_kernel::download_rows() const {
  array_.download(data_.poisoned_copy(), {.staging = &run_.staging});
}

void file_kernel::naming_faults(unsigned threads, const action& work) const {
  const char* hint = threads == block_sizes_.front() ? "" : " (threads_per_block fixes the size)";
  blaming_faults(fmt::format("{} faults on {}, in blocks of {} threads{}", file_.path,
                             build_.view.name(), threads, hint),
                 work);
}

warp_use file_kernel::survey(bool in_stored_order) const {
  warp_totals totals{};
  const buffer memory = run_.device.allocate(sizeof(totals));
  std::byte* on_device = memory.get();
  run_.device.move(layouts::direction::upload, &totals, on_device, sizeof(totals));
  file_.module->launch(file_.module->kernel(build_.survey_symbol), {2048, 128},
                       {view_, &in_stored_order, &on_device});
  run_.device.move(layouts::direction::download, &totals, on_device, sizeof(totals));
  return {1 - ratio(data_.about().elements, totals.lane_steps),
          ratio(totals.cache_lines, totals.first_loads)};
}

launch_facts file_kernel::describe(unsigned threads) const {
  const file_facts& facts = file_.facts;
  launch_facts found{
      .threads_per_row = facts.threads_per_row,
      .threads_per_block = threads,
      .registers = limits_.registers,
      .shared_bytes = limits_.shared_bytes + std::size_t{threads} * facts.shared_bytes_per_thread,
      .device_threads = limits_.device_threads,
      .warps = survey(file_.calls_row_for)};
  if (file_.calls_row_for) return found;
  if (const warp_use sorted = survey(true); sorted != found.warps)
    found.warps_with_row_for = sorted;
  return found;
}

}  // namespace layoutbench
