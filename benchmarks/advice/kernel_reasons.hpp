// Why a kernel file runs faster in one layout than in another, and what holds it back in all.
#pragma once

#include "benchmarks/advice/cases.hpp"
#include "benchmarks/advice/recommendation.hpp"

namespace layoutbench {

/// Sentences for the advice on a kernel file.
names kernel_reasons(const recommendation& advice, const std::vector<case_results>& cases,
                     const shape_summary& data);

}  // namespace layoutbench
