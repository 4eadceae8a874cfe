#include "benchmarks/common/printable.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace layoutbench {

std::string printable(std::string text) {
  using nlohmann::json;
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' '; }, '?');
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
}

}  // namespace layoutbench
