#include <random>

#include "benchmarks/cases/workloads.cuh"

namespace layoutbench::workloads {

void draw_places(host_rows& rows, const shape_summary& shape, std::uint64_t seed,
                 std::span<place> places) {
  // One draw from each of equal stretches keeps them sorted, so one pass finds their rows.
  std::mt19937_64 random(seed);
  const std::size_t element_bytes = shape.payload_bytes / shape.elements;
  const std::size_t stretch = shape.elements / places.size();
  const std::size_t longer_stretches = shape.elements % places.size();
  std::size_t rows_passed = 0;
  std::size_t row_begin = 0;
  std::size_t row_end = 0;
  std::size_t begin = 0;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const std::size_t end = (i + 1) * stretch + (i + 1) * longer_stretches / places.size();
    const std::size_t element = begin + random() % (end - begin);
    while (row_end <= element) {
      row_begin = row_end;
      row_end += rows.bytes_of(rows_passed++).size() / element_bytes;
    }
    places[i] = {static_cast<std::uint32_t>(rows_passed - 1),
                 static_cast<std::uint32_t>(element - row_begin)};
    begin = end;
  }
  std::ranges::shuffle(places, random);
}

}  // namespace layoutbench::workloads
