// Written by scripts/tune.py. Serial costs and latencies are in microseconds, issue costs in
// cycles, and memory costs in multiples of the time at the peak rate.
#pragma once

#include "layouts/schedule/tuning.hpp"

namespace layouts::detail {

// clang-format off
// NOLINTBEGIN(modernize-use-std-numbers)
inline constexpr tuning tuning_sm_90{90, {{
    // reduce by groups, contiguous rows
    {{2.94, 0.351, 0.461, 0}, {0.214},
     {31.3, 43.6, 9.26, 1.36, 0, 1.93, 0.199},
     {0.976, 4.53, 0.0337, 0.2, 0, 0, 0}},
    // reduce by groups, interleaved rows
    {{4.33, 0.0525, 0, 0}, {0.702},
     {57.9, 12.8, 0, 0, 2.16, 0, 0},
     {0.733, 51.3, 0.0647, 0, 0.0937, 0, 0}},
    // transform by groups, contiguous rows
    {{2.38, 0.299, 0.537, 0}, {0.571},
     {51.8, 0, 11.1, 2.12, 3.95, 3.65, 0},
     {0.658, 0, 0.121, 0.378, 0.715, 0.442, 0}},
    // transform by groups, interleaved rows
    {{2.39, 0.38, 0, 0}, {0.309},
     {37.7, 9.18, 1.18, 1.45, 7.75, 0, 0},
     {0.749, 13, 0.0196, 0.0965, 0, 0, 0.316}},
    // visit by groups, contiguous rows
    {{2.03, 0.227, 0, 0}, {0.0716},
     {26.4, 9.02, 1.84, 0, 5.22, 0, 0},
     {0.713, 0, 0.0683, 0.228, 0.858, 0.149, 0}},
    // visit by groups, interleaved rows
    {{2.58, 0.195, 0, 0}, {0},
     {43.1, 0, 1.1, 2.99, 10, 0, 0},
     {0.5, 28.2, 0.101, 0, 0.0946, 0, 0.181}},
    // reduce alone, contiguous rows
    {{2.97, 0.254, 0, 0}, {0.292},
     {67.9, 0.412, 12.4, 1.92, 0.421, 0.275, 0.0706},
     {0.513, 0, 0, 0.0451, 0, 0.797, 0}},
    // reduce alone, interleaved rows
    {{4.06, 0.0112, 0, 0}, {0.319},
     {0, 0, 0, 3.03, 3.45, 0, 4.77},
     {0.791, 29.3, 0.0357, 0, 0.104, 0, 0}},
    // reduce singly, contiguous rows
    {{2.66, 0.214, 0, 0}, {0},
     {51.8, 0, 5.08, 0, 0.389, 0, 0},
     {0.596, 0, 0, 0, 0.0768, 0.982, 0}},
    // reduce singly, interleaved rows
    {{1.89, 1.89, 0, 0}, {0},
     {0, 0, 0, 0, 0, 0, 0},
     {0.503, 15.9, 0, 0, 1.09, 0, 0}},
    // reduce by tiles, flat rows
    {{4.21, 0, 0.00331, 1.08}, {0},
     {0, 0, 0, 0, 0, 0, 0},
     {1.03, 9.05, 0.102, 0, 0, 0, 0}},
    // reduce by tiles, packed rows
    {{4.11, 0, 0.00321, 1.24}, {0},
     {940, 0, 2.13, 0.000985, 0, 0, 0},
     {1.01, 0, 0.116, 0.0144, 0, 0, 0}},
    // reduce by tiles, scattered rows
    {{7.65, 0, 0.0216, 2.42}, {0},
     {1.4e+03, 0.0374, 3.73, 0.833, 0, 0, 0},
     {0.55, 45.1, 0, 0.362, 0, 0, 0}},
    // reduce by tiles, interleaved rows
    {{7.34, 0.00179, 0.00587, 0}, {0},
     {4.49e+03, 1.1, 2.67, 0, 0, 0, 0},
     {1.8, 26.9, 0, 0, 0, 0, 0}},
    // transform by tiles, flat rows
    {{2.21, 0, 0, 0.314}, {0},
     {0, 0, 0, 0, 0, 0, 0},
     {1.01, 0.641, 0, 0, 0, 0, 0}},
    // transform by tiles, packed rows
    {{3.21, 0, 0, 1.46}, {0},
     {1.14e+03, 0, 1.22, 0, 0, 0, 0},
     {1.09, 0, 0.0709, 0, 0, 0, 0}},
    // transform by tiles, scattered rows
    {{4.3, 0.000538, 0.0182, 0.96}, {0},
     {533, 0.288, 2.52, 0.577, 0, 0, 0},
     {1.28, 0, 0, 0, 0, 0, 0}},
    // transform by tiles, interleaved rows
    {{4.38, 0.00107, 0, 3.94}, {0},
     {7.27e+03, 1.77, 0, 0, 0, 0, 0},
     {1.11, 0, 0.537, 0, 0, 0, 0}},
    // visit by tiles, flat rows
    {{4.74, 0.000844, 0, 0.0739}, {0},
     {479, 0.462, 0, 0.0704, 0, 0, 0},
     {0.898, 10.9, 0, 0.0267, 0, 0, 0}},
    // visit by tiles, packed rows
    {{4.48, 0.000782, 0, 0.78}, {0},
     {574, 0.502, 0.73, 0, 0, 0, 0},
     {0.93, 8.44, 0.0885, 0, 0, 0, 0}},
    // visit by tiles, scattered rows
    {{0.579, 0.00181, 0.00223, 1.2}, {0},
     {0, 1.01, 0, 0.0202, 0, 0, 0},
     {1.14, 3.23, 0, 0, 0, 0, 0}},
    // visit by tiles, interleaved rows
    {{3.85, 0.00094, 0, 8.7}, {0},
     {8.63e+03, 2.11, 0, 0, 0, 0, 0},
     {0.858, 0, 0.071, 0.32, 0, 0, 0}},
}}};
// NOLINTEND(modernize-use-std-numbers)
// clang-format on

}  // namespace layouts::detail
