// Memory for the length of one call, on the host or the device.
#pragma once

#include "layouts/memory/spaces.hpp"

#ifdef __CUDACC__
#include "layouts/memory/workspace.cuh"
#endif

namespace layouts::detail {

/// On the current device it is a workspace, which goes back in the order of the stream.
template <class T, class Space>
class temporary {
 public:
  temporary(std::size_t count, [[maybe_unused]] stream_t stream) {
    if constexpr (std::is_same_v<Space, host>) {
      memory_ = allocate_in<host>(count * sizeof(T));
    } else {
#ifdef __CUDACC__
      memory_ = workspace(count * sizeof(T), stream);
#endif
    }
  }
  T* get() const { return reinterpret_cast<T*>(memory_.get()); }

 private:
  unique_memory<Space> memory_;
};

}  // namespace layouts::detail
