// The element types that --type names.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <type_traits>

#include "benchmarks/input/fields.hpp"

struct __half;         // NOLINT(bugprone-reserved-identifier, readability-identifier-naming)
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier, readability-identifier-naming)

namespace layoutbench {

template <class T>
concept half_precision = std::is_same_v<T, __half> || std::is_same_v<T, __nv_bfloat16>;

template <int Fields>
struct record {
  float v[Fields];
};

template <class T>
inline constexpr bool is_record = false;
template <int Fields>
inline constexpr bool is_record<record<Fields>> = true;

/// How C++ spells an element type: "float" for "f32".
inline std::string spelled_type(const std::string& name) {
  static const std::map<std::string, std::string> spelling{
      {"u8", "std::uint8_t"},    {"i32", "int"},   {"i64", "std::int64_t"}, {"f16", "__half"},
      {"bf16", "__nv_bfloat16"}, {"f32", "float"}, {"f64", "double"}};
  if (const auto fields = record_fields(name)) return "record<" + std::to_string(*fields) + ">";
  return spelling.contains(name) ? spelling.at(name) : name;
}

/// The lines that must come before that spelling, outside this namespace.
inline std::string declarations_for(const std::string& name) {
  if (record_fields(name)) return "template <int N> struct record { float v[N]; };\n";
  if (name == "f16") return "#include <cuda_fp16.h>\n";
  return name == "bf16" ? "#include <cuda_bf16.h>\n" : "";
}

}  // namespace layoutbench
