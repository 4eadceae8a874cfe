// Takes the place of the peers in a build without the toolkit.
#include "benchmarks/peers/peers.hpp"

namespace layoutbench {

std::vector<kernel_peer> kernel_peers() { return {}; }
std::vector<transfer_peer> transfer_peers() { return {}; }

}  // namespace layoutbench
