// Advice that has been tried: the winner is run end to end before it is given.
#pragma once

#include "benchmarks/advice/recommendation.hpp"
#include "benchmarks/measure/recorder.hpp"

namespace layoutbench {

/// The advice on the shape that `record` measured last, with its code.
std::vector<recommendation> checked_advice(const bench& run, recorder& record);

}  // namespace layoutbench
