// The element types that --type names.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <type_traits>

struct __half;         // NOLINT(bugprone-reserved-identifier)
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier)

namespace layoutbench {

template <class T>
concept half_precision = std::is_same_v<T, __half> || std::is_same_v<T, __nv_bfloat16>;

/// How C++ spells an element type: "float" for "f32".
inline std::string spelled_type(const std::string& name) {
  static const std::map<std::string, std::string> spelling{
      {"u8", "std::uint8_t"},    {"i32", "int"},   {"i64", "std::int64_t"}, {"f16", "__half"},
      {"bf16", "__nv_bfloat16"}, {"f32", "float"}, {"f64", "double"}};
  return spelling.contains(name) ? spelling.at(name) : name;
}

/// The lines that must come before that spelling.
inline std::string declarations_for(const std::string& name) {
  if (name == "f16") return "#include <cuda_fp16.h>\n";
  return name == "bf16" ? "#include <cuda_bf16.h>\n" : "";
}

}  // namespace layoutbench
