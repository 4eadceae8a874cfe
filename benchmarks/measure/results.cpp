#include "benchmarks/measure/results.hpp"

#include <array>

namespace layoutbench {

std::string to_string(phase_kind phase) {
  constexpr std::array words{"allocate",     "upload",   "convert_in", "kernel",
                             "convert_back", "download", "free"};
  return words.at(static_cast<std::size_t>(phase));
}

std::string to_string(outcome status) {
  constexpr std::array words{"ok", "skipped", "failed"};
  return words.at(static_cast<std::size_t>(status));
}

}  // namespace layoutbench
