// Row lengths of many kinds, drawn on the device, so that a tuning run spends its time on kernels.
#pragma once

#include <cmath>
#include <random>

#include "layouts/core/portable.cuh"

namespace layoutbench::tuning {

struct random_shape {
  enum class kind : std::uint8_t {
    uniform,
    lognormal,
    power_law,
    two_sizes,
    sparse,
    giant,
    sorted
  };

  kind of;
  float low;
  float high;
  float parameter = 0;  // the spread, the exponent, or the share of long rows

  /// The giant row holds about as much as all the others.
  LAYOUTS_HD std::uint32_t length(std::size_t row, std::size_t rows) const {
    const float u = fraction(2 * row);
    const float v = fraction(2 * row + 1);
    const float between = fminf(low + v * (high - low + 1), high);
    float drawn = between;
    if (of == kind::lognormal)
      drawn = low * expf(parameter * sqrtf(-2 * logf(1 - u)) * cosf(6.283F * v));
    if (of == kind::power_law) drawn = fminf(low * powf(1 - u, -1 / parameter), high);
    if (of == kind::two_sizes) drawn = u < parameter ? high : low;
    if (of == kind::sparse && u >= parameter) drawn = 0;
    if (of == kind::giant && row == rows / 2) drawn = static_cast<float>(rows) * high / 2;
    if (of == kind::sorted)
      drawn = high * static_cast<float>(rows - row) / static_cast<float>(rows);
    return static_cast<std::uint32_t>(drawn);
  }

  [[nodiscard]] std::size_t rows_for(std::size_t elements) const {
    constexpr std::size_t sample = 20'000;
    double sum = 0;
    for (std::size_t row = 0; row < sample; ++row) sum += length(row, sample);
    return static_cast<std::size_t>(static_cast<double>(elements * sample) / sum) + 2;
  }

  LAYOUTS_HD static float fraction(std::uint64_t number) {
    return static_cast<float>(layouts::detail::mix(number + 1) >> 40) * 0x1p-24F;
  }
};

inline random_shape draw_shape(std::mt19937& random) {
  using kind = random_shape::kind;
  const auto from = [&](float least, float most) {
    return std::floor(least * std::pow(most / least, random_shape::fraction(random())));
  };
  const float side = from(2, 70);
  const float length = from(1, random() % 2 == 0 ? 300 : 60'000);
  const float least = from(3, 1500);
  const random_shape choices[] = {
      {kind::uniform, length, length},
      {kind::uniform, length, length},
      {kind::uniform, side * side, side * side},
      {kind::uniform, 0, from(3, 300)},
      {kind::uniform, 1, from(8, 1000)},
      {kind::uniform, 1, from(30, 30'000)},
      {kind::uniform, least, std::floor(least * from(12, 40) / 10)},
      {kind::lognormal, from(2, 1500), 0, from(3, 14) / 10},
      {kind::power_law, from(1, 60), from(300, 1e6), from(11, 30) / 10},
      {kind::two_sizes, from(1, 40), from(60, 5000), from(1, 30) / 100},
      {kind::sparse, 0, from(8, 600), from(20, 60) / 100},
      {random() % 2 == 0 ? kind::giant : kind::sorted, 1, from(8, 2000)}};
  return choices[random() % std::size(choices)];
}

}  // namespace layoutbench::tuning
