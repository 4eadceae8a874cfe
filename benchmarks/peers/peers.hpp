// Other ways to do the same jobs, timed and verified in the same run. They need a GPU.
#pragma once

#include <memory>
#include <string>
#include <typeindex>
#include <vector>

#include "benchmarks/backends/backend.hpp"
#include "benchmarks/cases/workload.hpp"

namespace layoutbench {

struct peer_input {
  const shape_summary& shape;
  const void* flattened;  // the planned view of layouts::flattened<T>
  kernel_call call;
};

/// A peer of a workload that is in place leaves its result in the values of `flattened`.
struct kernel_peer {
  std::string name;
  std::string workload;
  ready_kernel (*prepare)(const peer_input&);
  std::type_index type;  // of the elements
  bool (*suits)(const shape_summary&) = [](const shape_summary&) { return true; };
};

struct transfer_sample {
  double upload_s = 0;
  double download_s = 0;
  double pack_s = 0;  // the host's share of each; 0 if it cannot be told apart
  double unpack_s = 0;
};

/// Uploads `rows` and downloads them into `copy`. It keeps its buffers from call to call.
using round_trip = std::function<transfer_sample(host_rows& rows, host_rows& copy)>;

struct transfer_peer {
  std::string name;
  round_trip (*prepare)(backend&, layouts::staging&, const shape_summary&);
  std::type_index type;
};

/// A peer is listed once for each element type that it takes, and every peer takes f32.
std::vector<kernel_peer> kernel_peers();
std::vector<transfer_peer> transfer_peers();

// The parts of kernel_peers(), each in a file of its own.
std::vector<kernel_peer> reduce_peers();
std::vector<kernel_peer> matrix_peers();
std::vector<kernel_peer> spmv_peers();
std::vector<kernel_peer> sort_peers();
std::vector<kernel_peer> append_peers();
std::vector<kernel_peer> scan_peers();

}  // namespace layoutbench
