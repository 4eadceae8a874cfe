#include "benchmarks/cases/registry.hpp"

namespace layoutbench {

names candidates_for(const options& asked, const registry& cases, const type_entry& type) {
  if (!type.has_fields) return asked.layouts;
  const auto is_built = [&](const std::string& name) {
    return std::ranges::any_of(cases.layouts, [&](const layout_entry& each) {
      return each.name == name && each.type == type.type;
    });
  };
  const bool were_named = asked.layouts.size() < cases.layout_names.size();
  names all;
  for (const std::string& layout : asked.layouts) {
    const std::size_t before = all.size();
    for (const std::string& fields : asked.fields) {
      if (is_built(with_fields(layout, fields))) all.push_back(with_fields(layout, fields));
    }
    // It will be reported as skipped.
    if (were_named && all.size() == before) all.push_back(with_fields(layout, asked.fields[0]));
  }
  return all;
}

}  // namespace layoutbench
