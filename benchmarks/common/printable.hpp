// File names may hold any bytes, and reports may not.
#pragma once

#include <string>

namespace layoutbench {

/// Valid UTF-8 on one line: a byte that is not UTF-8 becomes U+FFFD, and a control character "?".
std::string printable(std::string text);

}  // namespace layoutbench
