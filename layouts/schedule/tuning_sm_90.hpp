// Written by scripts/tune.py. Serial costs and latencies are in microseconds, issue costs in
// cycles, and memory costs in multiples of the time at the peak rate.
#pragma once

#include "layouts/schedule/tuning.hpp"

namespace layouts::detail {

// clang-format off
// NOLINTBEGIN(modernize-use-std-numbers)
inline constexpr tuning tuning_sm_90{90, {{
    // reduce by groups, contiguous rows
    {{2.89, 0.355, 0.144, 0}, {0.219},
     {55, 20.4, 6.89, 1.77, 0, 1.88, 0.398},
     {1.05, 0.806, 0.02, 0.199, 0, 0, 0}},
    // reduce by groups, interleaved rows
    {{3.42, 0.0197, 0, 0}, {0.772},
     {41.2, 22.3, 0, 0, 2.13, 0, 0},
     {0.763, 41.8, 0.0807, 0, 0.229, 0, 0}},
    // transform by groups, contiguous rows
    {{2.33, 0.26, 0.417, 0}, {0.575},
     {55.1, 0, 9.07, 2.38, 3.29, 4.83, 0},
     {0.888, 0, 0.0598, 0.331, 0.432, 0.452, 0}},
    // transform by groups, interleaved rows
    {{2.36, 0.369, 0, 0}, {0.331},
     {34.9, 11.6, 0.949, 1.76, 7.58, 0, 0},
     {0.729, 12.7, 0.0198, 0.107, 0, 0, 0.318}},
    // visit by groups, contiguous rows
    {{2.09, 0.219, 0, 0}, {0.0943},
     {26.3, 8.59, 1.92, 0, 5.24, 0, 0},
     {0.881, 0, 0.0502, 0.306, 0.559, 0.135, 0}},
    // visit by groups, interleaved rows
    {{2.65, 0.193, 0, 0}, {0},
     {46, 0, 0.944, 2.48, 9.7, 0, 0},
     {0.5, 29.8, 0.102, 0, 0.174, 0, 0.153}},
    // reduce alone, contiguous rows
    {{2.98, 0.268, 0, 0}, {0.257},
     {64.8, 0, 7.67, 2.27, 0.336, 0.752, 0.0488},
     {0.5, 10.2, 0, 0.0683, 0, 0.684, 0}},
    // reduce alone, interleaved rows
    {{3.51, 0.0468, 0, 0}, {0.246},
     {23.4, 30.2, 0, 0, 1.68, 0, 1.2},
     {0.841, 19.9, 0.0527, 0, 0.146, 0, 0}},
    // reduce singly, contiguous rows
    {{2.37, 0.242, 0, 0}, {0},
     {43.3, 0, 5.49, 0, 0.403, 0, 0},
     {0.5, 12.5, 0, 0, 0, 0.985, 0}},
    // reduce singly, interleaved rows
    {{1.59, 1.59, 0, 0}, {0},
     {32.2, 3.57, 0, 0.025, 0.474, 0, 3.01},
     {0.52, 9.76, 0.00449, 0.00449, 1.26, 0, 0}},
    // reduce by tiles, flat rows
    {{3.95, 0, 0.00409, 1.45}, {0},
     {548, 0, 0.814, 0.0305, 0, 0, 0},
     {1.03, 6.32, 0.128, 0, 0, 0, 0}},
    // reduce by tiles, packed rows
    {{4.51, 0, 0.00274, 1.04}, {0},
     {807, 0, 1.86, 0.018, 0, 0, 0},
     {1.11, 0, 0.0773, 0, 0, 0, 0}},
    // reduce by tiles, scattered rows
    {{7.68, 0, 0.023, 1.42}, {0},
     {1.28e+03, 0.0727, 4.11, 0.786, 0, 0, 0},
     {0.698, 51.1, 0, 0.352, 0, 0, 0}},
    // reduce by tiles, interleaved rows
    {{4.97, 0.00121, 0, 0}, {0},
     {5.9e+03, 1.44, 0.289, 0, 0, 0, 0},
     {1.19, 25.2, 0, 0.949, 0, 0, 0}},
    // transform by tiles, flat rows
    {{2.12, 0, 0, 0.342}, {0},
     {1.04e+03, 0, 0.0402, 0, 0, 0, 0},
     {1.01, 0.124, 0, 0, 0, 0, 0}},
    // transform by tiles, packed rows
    {{3.14, 0, 0, 1.3}, {0},
     {1.12e+03, 0, 1.38, 0, 0, 0, 0},
     {1.1, 0, 0.056, 0.00304, 0, 0, 0}},
    // transform by tiles, scattered rows
    {{3.7, 0.000524, 0.0227, 1.05}, {0},
     {565, 0.297, 2.79, 0.552, 0, 0, 0},
     {1.28, 0, 0, 0, 0, 0, 0}},
    // transform by tiles, interleaved rows
    {{4.19, 0.00102, 0, 4.06}, {0},
     {7.92e+03, 1.93, 0, 0, 0, 0, 0},
     {0.704, 0, 0.571, 0.332, 0, 0, 0}},
    // visit by tiles, flat rows
    {{5.95, 0.000305, 0, 0.634}, {0},
     {0, 0.562, 0.0835, 0.0522, 0, 0, 0},
     {0.99, 6.78, 0, 0.0353, 0, 0, 0}},
    // visit by tiles, packed rows
    {{5.63, 0.000287, 0, 1.21}, {0},
     {0, 0.662, 0, 0, 0, 0, 0},
     {1.03, 12, 0.0626, 0, 0, 0, 0}},
    // visit by tiles, scattered rows
    {{1.67, 0.00143, 0.000745, 1.08}, {0},
     {346, 0.932, 0.121, 0, 0, 0, 0},
     {1.16, 6.99, 0, 0, 0, 0, 0}},
    // visit by tiles, interleaved rows
    {{3.81, 0.000929, 0, 7.83}, {0},
     {8.81e+03, 2.15, 0, 0, 0, 0, 0},
     {0.719, 0, 0.216, 0.448, 0, 0, 0}},
}}};
// NOLINTEND(modernize-use-std-numbers)
// clang-format on

}  // namespace layouts::detail
