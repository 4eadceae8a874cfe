// What to run when a --shape file is in one of the formats that scripts/lengths.py reads.
#pragma once

#include <string>

#include "benchmarks/input/options.hpp"
#include "benchmarks/input/shape_spec.hpp"

namespace layoutbench {

/// To follow the message about a file that could not be read: the user's own command, with that
/// file piped through the converter. Empty if the converter would do no better.
std::string conversion_hint(const file_spec& file, const options& asked);

}  // namespace layoutbench
