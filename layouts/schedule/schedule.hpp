// Schedules: which threads take which elements.
#pragma once

#include <array>
#include <cstdint>

#include "layouts/memory/allocator.hpp"

namespace layouts {

class staging;

enum class schedule : std::uint8_t { automatic, thread, subwarp, warp, block, balanced };

inline constexpr std::array<const char*, 6> schedule_names{"auto", "thread", "subwarp",
                                                           "warp", "block",  "balanced"};

struct launch {
  layouts::schedule schedule = layouts::schedule::automatic;
  stream_t stream = nullptr;
  layouts::staging* staging = nullptr;  // whose threads work in host memory; null for the default
};

}  // namespace layouts
