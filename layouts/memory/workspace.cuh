// Device memory that a call needs only while its kernels run, and that may be as large as the data.
#pragma once

#include <mutex>
#include <vector>

#include "layouts/memory/spaces.hpp"

namespace layouts::detail {

/// The current device's pool for workspaces. It keeps what it gets for later calls, and the driver
/// takes that back when another allocation needs it.
inline pool_t workspace_pool() {
  // Never destroyed, so that calls from static destructors find them.
  static std::mutex mutex;
  static auto& pools = *new std::vector<std::pair<context, pool_t>>;
  const context here = context::current();
  const std::scoped_lock lock(mutex);
  for (const auto& [made_in, pool] : pools) {
    if (made_in == here) return pool;
  }
  cudaMemPoolProps kind{};
  kind.allocType = cudaMemAllocationTypePinned;
  kind.location.type = cudaMemLocationTypeDevice;
  kind.location.id = current_device();
  pool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &kind), "cudaMemPoolCreate");
  std::uint64_t kept = UINT64_MAX;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept),
        "cudaMemPoolSetAttribute");
  return pools.emplace_back(here, pool).second;
}

/// Taken and given back in the order of the stream, with no wait, so a graph can capture both.
inline unique_memory<device> workspace(std::size_t bytes, stream_t stream) {
  if (bytes == 0) return nullptr;
  const beside_captures relaxed;
  return device::allocate(bytes, 256, workspace_pool(), stream);
}

}  // namespace layouts::detail
