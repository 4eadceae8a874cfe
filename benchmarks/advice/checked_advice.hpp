// Advice that has been tried: the winner's life is run for real before it is given.
#pragma once

#include "benchmarks/advice/recommendation.hpp"
#include "benchmarks/measure/recorder.hpp"

namespace layoutbench {

/// Adds the advice on the shape that `record` measured last, with its code.
void add_checked_advice(const bench& run, recorder& record, std::vector<recommendation>& to);

}  // namespace layoutbench
