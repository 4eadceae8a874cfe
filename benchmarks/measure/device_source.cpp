#include "benchmarks/measure/device_source.hpp"

#include <numeric>

namespace layoutbench {

device_source::device_source(backend& device, const shape& lengths)
    : device_(device), value_bytes_(lengths.payload_bytes) {
  if (lengths.elements > UINT32_MAX) throw skipped("--source device has 32-bit offsets");
  std::vector<std::uint32_t> offsets(lengths.rows + 1);
  std::partial_sum(lengths.lengths.begin(), lengths.lengths.end(), offsets.begin() + 1);
  values_ = device.allocate(value_bytes_);
  offsets_ = place(std::move(offsets));
  lengths_ = place(lengths.lengths);
  rows_ = {values_.get(), reinterpret_cast<const std::uint32_t*>(offsets_.get()),
           reinterpret_cast<const std::uint32_t*>(lengths_.get()), lengths.rows,
           lengths.sizes.get()};
}

buffer device_source::place(std::vector<std::uint32_t> table) {
  const std::size_t bytes = table.size() * sizeof(std::uint32_t);
  buffer placed = device_.allocate(bytes);
  device_.move(layouts::direction::upload, table.data(), placed.get(), bytes);
  return placed;
}

std::span<std::byte> device_source::offsets() const {
  return {offsets_.get(), (rows_.count + 1) * sizeof(std::uint32_t)};
}

void device_source::fill(host_rows& from) {
  device_.move(layouts::direction::upload, from.bytes_of(0).data(), values_.get(), value_bytes_);
}

void device_source::fetch(host_rows& into) {
  device_.move(layouts::direction::download, into.bytes_of(0).data(), values_.get(), value_bytes_);
}

}  // namespace layoutbench
