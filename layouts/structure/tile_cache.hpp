// Tiles of one structure for other sizes of element, which views that are derived from it need.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "layouts/core/plan.cuh"

namespace layouts::detail {

struct tile_cache {
  std::mutex mutex;
  std::map<std::size_t, std::shared_ptr<std::byte>> starts;  // by the element's bytes
};

}  // namespace layouts::detail
