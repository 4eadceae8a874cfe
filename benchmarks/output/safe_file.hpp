// Writing a report without ever destroying an earlier one.
#pragma once

#include <string>
#include <string_view>

namespace layoutbench {

/// Throws usage_error unless save() could write to `path`. Leaves nothing behind.
void require_writable(const std::string& path);

/// Replaces the file in one step or not at all, and returns the path written. An incomplete run
/// goes beside an existing NAME.json, as NAME.partial.json. Throws std::system_error.
std::string save(const std::string& path, std::string_view text, bool complete);

}  // namespace layoutbench
