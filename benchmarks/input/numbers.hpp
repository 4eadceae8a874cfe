// Numbers as people type them. Each parser throws usage_error, quoting the text and the cause.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace layoutbench {

/// The most data in one shape: 256 TiB, all that a 48-bit address reaches.
inline constexpr std::size_t max_payload_bytes = std::size_t{1} << 48;

/// Nothing unless all of `text` is one finite number.
std::optional<double> to_real(std::string_view text);

/// Nothing unless all of `text` is one whole number from 0 up, written as 12, 12.0 or 1.2e+01.
std::optional<std::uint64_t> to_count(std::string_view text);

/// Such a number, in a range.
std::uint64_t parse_count(std::string_view text, std::uint64_t least = 0,
                          std::uint64_t most = std::numeric_limits<std::uint64_t>::max());

/// Bytes, from 4096, 256MiB, 1.5GiB or 1GB.
std::size_t parse_size(std::string_view text);

/// The inverse of parse_size, exact and without a space: "256MiB".
std::string spell_size(std::size_t bytes);

}  // namespace layoutbench
