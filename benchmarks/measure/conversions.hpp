// Times what takes the place of transfers for rows that start on the device.
#pragma once

#include "benchmarks/measure/dataset.hpp"

namespace layoutbench {

struct conversions {
  result allocate;  // for `borrowed`, the borrow call
  result convert_in;
  result convert_back;
  result free;

  /// Copies the times and marks of the phase of `taken` into it.
  void fill_in(result& taken) const;
};

/// Verifies each direction on its own. Throws `skipped` and wrong_result.
conversions measure_conversions(const bench& run, dataset& data, const layout_entry& layout);

}  // namespace layoutbench
