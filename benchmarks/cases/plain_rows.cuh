// For workloads that are not built for matrices whose lines lie apart.
#pragma once

#include "benchmarks/cases/workloads.cuh"

namespace layoutbench::workloads {

struct on_plain_rows {
  template <class View>
  static constexpr bool runs_on = !layouts::folded<layouts::row_of<View>>;
};

}  // namespace layoutbench::workloads
