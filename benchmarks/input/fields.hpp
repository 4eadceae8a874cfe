// Records, and where their fields lie. For these a candidate's layout has both in its name, as in
// "flattened/soa".
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace layoutbench {

/// From the simplest to program against.
inline constexpr std::array<std::string_view, 3> fields_names{"aos", "soa", "tiled"};

inline constexpr std::string_view record_prefix = "record:";
inline constexpr std::size_t fewest_record_fields = 2;
inline constexpr std::size_t most_record_fields = 64;

/// N for "record:N", and nothing for any other type. Throws usage_error if N is past a limit.
std::optional<std::size_t> record_fields(std::string_view type);

/// Just the layout, if `fields` is empty.
std::string with_fields(std::string_view layout, std::string_view fields);

/// These take such a name apart. Plain numbers have no fields.
std::string layout_part(std::string_view name);
std::string fields_part(std::string_view name);

/// Whether it names what most programs start from.
inline bool is_plain_flattened(std::string_view name) {
  return name == "flattened" || name == "flattened/aos";
}

}  // namespace layoutbench
