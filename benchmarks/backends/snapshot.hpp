// A copy of some of the device's memory, from which to put it back.
#pragma once

#include <string>

#include "benchmarks/backends/backend.hpp"

namespace layoutbench {

class snapshot {
 public:
  snapshot(backend& device, std::span<std::byte> memory)
      : device_(device), memory_(memory), saved_(device.allocate(memory.size())) {
    device.copy_within(saved_.get(), memory.data(), memory.size());
  }

  void restore() const { device_.copy_within(memory_.data(), saved_.get(), memory_.size()); }
  [[nodiscard]] bool has_changed() const { return fetch(memory_.data()) != fetch(saved_.get()); }

 private:
  std::string fetch(std::byte* from) const {
    std::string bytes(memory_.size(), '\0');
    device_.move(layouts::direction::download, bytes.data(), from, bytes.size());
    return bytes;
  }

  backend& device_;
  std::span<std::byte> memory_;
  buffer saved_;
};

}  // namespace layoutbench
