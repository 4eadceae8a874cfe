// A matrix's size on a line of text, as people really write it: 3 4, 3,4, 3x4 or (3, 4).
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace layoutbench {

/// The line's values, however many there are.
std::vector<std::string> split_sizes(std::string_view line);

/// Whether a heading names the width before the height, as "width,height" and "cols rows" do.
bool names_width_first(std::string_view heading);

}  // namespace layoutbench
