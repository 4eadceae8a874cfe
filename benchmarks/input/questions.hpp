// The default suite: a chosen set of questions, each with the candidates that could win it.
#pragma once

#include "benchmarks/input/options.hpp"

namespace layoutbench {

/// The questions about one shape, which share its data and its transfers.
struct topic {
  options asked;       // with that one shape
  std::string suffix;  // of the shape's name
};

/// The suite, at the size and on the terms that `asked` gives.
std::vector<topic> suite_topics(const options& asked);

}  // namespace layoutbench
