// Writing a report without ever destroying an earlier one.
#pragma once

#include <string>
#include <string_view>

namespace layoutbench {

/// Whether save() to `path` could write to the file `other`, under any of its names.
bool may_overwrite(const std::string& path, const std::string& other);

/// Throws usage_error unless save() could write to `path`. Leaves nothing behind.
void require_writable(const std::string& path);

/// Replaces the file in one step or not at all, and returns the path written. An incomplete run
/// goes beside an existing NAME.json, as NAME.partial.json. Throws std::system_error.
std::string save(const std::string& path, std::string_view text, bool complete);

}  // namespace layoutbench
