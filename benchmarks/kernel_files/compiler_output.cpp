#include "benchmarks/kernel_files/compiler_output.hpp"

#include <algorithm>
#include <sstream>

namespace layoutbench {
namespace {

/// The name in `.global .align 4 .b8 name[16] = {1, 2};`, or nothing for another kind of line.
std::string declared_name(const std::string& line) {
  if (!line.starts_with('.') || !mentions(line, ".global .")) return "";
  const std::string_view head = trim(std::string_view(line).substr(0, line.find_first_of("[=;")));
  return std::string(head.substr(head.rfind(' ') + 1));
}

}  // namespace

std::string_view diagnostic::first_line() const {
  return std::string_view(text).substr(0, text.find('\n'));
}

std::string_view diagnostic::message() const {
  const std::string_view line = first_line();
  const std::size_t colon = line.find(": ", line.find(" error"));
  return colon == std::string_view::npos ? line : line.substr(colon + 2);
}

std::vector<diagnostic> errors_in(const std::string& log) {
  std::vector<diagnostic> errors;
  bool in_error = false;
  for (const std::string& line : lines_of(log)) {
    if (trim(line).empty()) continue;
    const bool continues =
        line.starts_with(' ') || line.starts_with('\t') || mentions(line, "): note");
    if (!continues) {
      in_error = mentions(line, ": error") || mentions(line, " error: ") ||
                 mentions(line, "ptxas error") || mentions(line, " fatal ");
      if (in_error) errors.push_back({line});
    } else if (in_error) {
      errors.back().text += "\n" + line;
    }
  }
  return errors;
}

std::vector<std::byte> initial_bytes(const std::string& ptx, const std::string& variable) {
  for (const std::string& line : lines_of(ptx)) {
    if (declared_name(line) != variable) continue;
    std::vector<std::byte> bytes;
    std::istringstream list(line.substr(std::min(line.find('{'), line.size())));
    char separator = 0;
    for (unsigned value = 0; list >> separator >> value;)
      bytes.push_back(static_cast<std::byte>(value));
    return bytes;
  }
  throw std::runtime_error("NVRTC's output lacks " + variable);
}

names variables_in_use(const std::string& ptx) {
  names declared;
  std::string code;
  for (const std::string& line : lines_of(ptx)) {
    if (const std::string name = declared_name(line); name.empty()) {
      code += line;
    } else if (!name.starts_with('$')) {  // a string
      declared.push_back(name);
    }
  }
  std::erase_if(declared, [&](const std::string& name) {
    return !mentions(code, " " + name + ";") && !mentions(code, "[" + name + "]") &&
           !mentions(code, "[" + name + "+");
  });
  return declared;
}

bool has_dynamic_shared_memory(const std::string& ptx) {
  return mentions(ptx, "\n.extern .shared ");
}

}  // namespace layoutbench
