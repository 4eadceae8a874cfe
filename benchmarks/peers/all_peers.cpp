#include "benchmarks/peers/peers.hpp"

namespace layoutbench {

std::vector<kernel_peer> kernel_peers() {
  std::vector<kernel_peer> all;
  for (const auto list : {
           reduce_peers,
           matrix_peers,
           spmv_peers,
           sort_peers,
           append_peers,
           scan_peers,
       }) {
    std::ranges::copy(list(), std::back_inserter(all));
  }
  return all;
}

}  // namespace layoutbench
