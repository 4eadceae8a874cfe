#include "benchmarks/measure/converted_array.hpp"

namespace layoutbench {
namespace {

const layout_entry& find_borrowed(const bench& run, const layout_entry& layout) {
  const auto found = std::ranges::find_if(run.cases.layouts, [&](const layout_entry& each) {
    return each.borrow != nullptr && each.type == layout.type;
  });
  if (found == run.cases.layouts.end() ||
      (layout.borrow == nullptr && layout.from_lengths == nullptr))
    throw skipped("--source device is not built for " + run.type.name);
  return *found;
}

}  // namespace

converted_array::converted_array(const bench& run, dataset& data, const layout_entry& layout)
    : run_(run),
      source_(data.on_device()),
      layout_(layout),
      borrowed_layout_(find_borrowed(run, layout)),
      pool_(run.device.make_pool()) {}

layouts::options converted_array::with_pool() const {
  return {.staging = &run_.staging, .memory = pool_.get()};
}

void converted_array::borrow() { borrowed_ = borrowed_layout_.borrow(source_.rows(), with_pool()); }

void converted_array::allocate() {
  if (!is_borrowed()) own_ = layout_.from_lengths(source_.rows(), with_pool());
}

void converted_array::copy(layouts::direction way) {
  if (!is_borrowed()) own_->convert(way, borrowed_.get());
}

void converted_array::free() {
  own_.reset();
  borrowed_.reset();
}

void converted_array::poison_source() {
  if (!is_borrowed()) source_.poison_values();
}

std::size_t converted_array::device_bytes() const {
  std::size_t bytes = 0;
  for (const std::span<std::byte> memory : allocations())
    bytes += layouts::round_up(memory.size(), run_.device.granule());
  return bytes;
}

void converted_array::upload(host_rows& rows, const layouts::transfer& /*how*/) {
  source_.fill(rows);
  copy(layouts::direction::upload);
}

void converted_array::download(host_rows& rows, const layouts::transfer& /*how*/) {
  poison_source();
  copy(layouts::direction::download);
  source_.fetch(rows);
}

std::vector<std::span<std::byte>> converted_array::allocations() const {
  if (is_borrowed()) return {source_.values(), source_.offsets()};
  return own_->allocations();
}

std::optional<std::size_t> converted_array::pitch_bytes() const {
  return is_borrowed() ? std::nullopt : own_->pitch_bytes();
}

}  // namespace layoutbench
