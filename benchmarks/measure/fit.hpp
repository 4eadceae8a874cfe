// Which compiled view holds a shape, and what it would take, before anything is allocated.
#pragma once

#include "benchmarks/measure/bench.hpp"

namespace layoutbench {

/// The library's shape for these lengths, with no data behind them.
layouts::shape scan_lengths(const shape& rows, layouts::staging& with);

struct fit {
  const layout_entry* entry = nullptr;
  layouts::recipe recipe = layouts::recipe::tuned;
  std::size_t bytes = 0;
  std::size_t table_bytes = 0;
  std::size_t allocations = 0;  // of single rows or lines; 0 but for a textbook pointer layout
};

struct fit_request {
  const registry& cases;
  const type_entry& type;
  bool on_device;
  std::size_t granule;
  layouts::staging& staging;
};

/// Of several capacities, takes the smallest that will do. Throws `skipped`.
fit find_fit(const fit_request& request, const candidate& choice, const shape_summary& about,
             const layouts::shape& scanned);

/// Throws `skipped` if there is too little memory or time for it.
void require_room(const bench& run, const fit& wanted, const shape_summary& about);

/// A new array, how long it took to allocate, and the memory that it really takes.
struct allocation {
  std::unique_ptr<any_array> array;
  double seconds = 0;
  std::size_t device_bytes = 0;
};

allocation allocate(const bench& run, const layout_entry& entry, const layouts::shape& scanned,
                    const layouts::options& how, bool poisoned);

}  // namespace layoutbench
