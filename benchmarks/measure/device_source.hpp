// A shape's rows as another program would have left them on the device.
#pragma once

#include "benchmarks/measure/bench.hpp"

namespace layoutbench {

/// Its transfers are never timed. The host rows that they take must be back to back.
class device_source {
 public:
  /// Throws `skipped` if 32-bit offsets cannot hold the shape.
  device_source(backend& device, const shape& lengths);

  [[nodiscard]] const device_rows& rows() const { return rows_; }
  [[nodiscard]] std::span<std::byte> values() const { return {values_.get(), value_bytes_}; }
  [[nodiscard]] std::span<std::byte> offsets() const;

  void fill(host_rows& from);
  void fetch(host_rows& into);
  void poison_values() { device_.poison_bytes(values()); }

 private:
  buffer place(std::vector<std::uint32_t> table);

  backend& device_;
  std::size_t value_bytes_;
  buffer values_;
  buffer offsets_;
  buffer lengths_;
  device_rows rows_{};
};

}  // namespace layoutbench
