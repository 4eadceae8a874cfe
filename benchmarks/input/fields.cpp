#include "benchmarks/input/fields.hpp"

#include "benchmarks/common/words.hpp"
#include "benchmarks/input/numbers.hpp"

namespace layoutbench {

std::optional<std::size_t> record_fields(std::string_view type) {
  if (!type.starts_with(record_prefix)) return std::nullopt;
  return blaming("the fields of a record", [&] {
    return parse_count(type.substr(record_prefix.size()), fewest_record_fields, most_record_fields);
  });
}

std::string with_fields(std::string_view layout, std::string_view fields) {
  return std::string(layout) + (fields.empty() ? "" : "/") + std::string(fields);
}

std::string fields_part(std::string_view name) {
  for (const std::string_view fields : fields_names) {
    if (name.ends_with(with_fields("", fields))) return std::string(fields);
  }
  return "";
}

std::string layout_part(std::string_view name) {
  name.remove_suffix(with_fields("", fields_part(name)).size());
  return std::string(name);
}

}  // namespace layoutbench
