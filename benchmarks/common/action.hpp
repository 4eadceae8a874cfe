// A step that is handed over to be run or timed.
#pragma once

#include <functional>

namespace layoutbench {

using action = std::function<void()>;

}  // namespace layoutbench
