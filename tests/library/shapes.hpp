// Seeded row lengths that meet every boundary in the library.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "layouts/core/plan.cuh"

namespace tests {

using lengths = std::vector<std::uint32_t>;

/// tests/sanitize sets it to the most rows that a shape may have.
inline const char* const sanitizer_rows = std::getenv("LAYOUTBENCH_TEST_ROWS");
inline const bool under_sanitizer = sanitizer_rows != nullptr;

struct named_lengths {
  std::string name;
  lengths rows;
};

/// Draws from `choices` until there are enough elements.
inline lengths draw(const lengths& choices, std::size_t elements, std::mt19937& random) {
  lengths drawn;
  for (std::size_t total = 0; total < elements; total += drawn.back()) {
    drawn.push_back(choices[random() % choices.size()]);
  }
  return drawn;
}

inline lengths around(const lengths& centres) {
  lengths near;
  for (const std::uint32_t centre : centres)
    near.insert(near.end(), {centre - 1, centre, centre + 1});
  return near;
}

inline lengths random_lengths(std::size_t elements, std::mt19937& random) {
  lengths choices(6);
  for (std::uint32_t& choice : choices) choice = random() % (2U << random() % 11);
  choices[0] += 8;
  return draw(choices, elements, random);
}

inline lengths mostly_empty(std::size_t elements, std::mt19937& random) {
  lengths choices(300, 0);
  choices[0] = 700;
  return draw(choices, elements, random);
}

/// Leaves out the shapes that reach no kernel of their own, and keeps the middle rows of the
/// others.
inline void shorten_for_sanitizer(std::vector<named_lengths>& all) {
  std::erase_if(all, [](const named_lengths& shape) {
    return shape.name.starts_with("random") || shape.name == "around cache lines" ||
           shape.name == "equal 1024" || shape.name == "one long row" || shape.name == "sorted";
  });
  for (auto& [name, rows] : all) {
    const std::size_t kept = std::min<std::size_t>(rows.size(), std::stoul(sanitizer_rows));
    rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>((rows.size() - kept) / 2));
    rows.resize(kept);
  }
}

/// Most are just large enough to take the pipeline.
inline std::vector<named_lengths> shapes_for(std::size_t element_bytes) {
  std::mt19937 random(7);
  const layouts::detail::tiling tile(element_bytes);
  const auto enough = static_cast<std::uint32_t>(300'000 / element_bytes);
  lengths giant(9000, 0);
  giant[4500] = 2 * enough + 3;
  giant[4501] = 5;
  lengths sorted = draw(around({1, 4, 30, 200, 900}), enough, random);
  std::ranges::sort(sorted);
  std::vector<named_lengths> all{
      {"no rows", {}},
      {"only empty rows", lengths(70, 0)},
      {"one element", {1}},
      {"tiny", {3, 0, 5, 1}},
      {"packets and warps",
       draw(around({1, 4, 8, 16, 32, 64, 128, 256, 512, 1024}), enough, random)},
      {"tiles", draw(around({1, tile.slack + 1, tile.size - tile.row_weight, tile.size + tile.slack,
                             2 * tile.size}),
                     std::size_t{2} * enough, random)},
      {"short", draw({0, 1, 2, 3, 5}, enough / 2, random)},
      {"around cache lines", draw(around({1, 16, 32, 48, 64, 160}), enough, random)},
      {"equal 7", lengths(enough / 7, 7)},
      {"equal 1024", lengths(enough / 1024 + 1, 1024)},
      {"giant among empty rows", giant},
      {"one long row", {40 * tile.size + 1}},
      {"sorted", sorted},
      {"mostly empty", mostly_empty(enough / 4, random)}};
  for (int i = 0; i < 3; ++i)
    all.push_back({"random " + std::to_string(i), random_lengths(enough, random)});
  if (under_sanitizer) shorten_for_sanitizer(all);
  return all;
}

}  // namespace tests
