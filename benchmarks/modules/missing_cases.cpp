#include "benchmarks/modules/missing_cases.hpp"

#include <fmt/core.h>

#include "benchmarks/modules/compiler.hpp"

namespace layoutbench {

void add_missing_cases(registry& cases, const std::string& type, const names& workloads,
                       std::optional<int> architecture) {
  const bool is_record = record_fields(type).has_value();
  if (!is_record && !contains(cases.type_names, type)) return;
  const std::string declarations =
      (is_record ? "" : declarations_for(type)) + "#include \"benchmarks/cases/shard.cuh\"\n";
  const std::string element = spelled_type(type);
  const char* space = architecture ? "layouts::device" : "layouts::host";
  std::vector<module_source> modules;
  names purposes;

  const auto known = std::ranges::find(cases.types, type, &type_entry::name);
  if (known == cases.types.end()) {
    // Each shard parses all the headers again, so there are no more than the cores can use.
    const unsigned shards = std::min(layouts::available_threads(), architecture ? 9U : 3U);
    for (unsigned shard = 0; shard < shards; ++shard) {
      modules.push_back(
          {declarations,
           fmt::format("detail::shard<{}, {}, {}>::add_layouts(to, layouts::type_list<{}>{{}});",
                       space, shard, shards, element)});
    }
    modules.back().statements +=
        fmt::format("detail::add_element_type<{}>(to, \"{}\");", element, type);
    purposes.emplace_back("the layouts");
  }

  for (const offer& each : cases.offers) {
    const std::string_view name = each.traits.name;
    const auto is_it = [&](const workload_entry& entry) {
      return entry.type == known->type && entry.traits.name == name;
    };
    if (each.type != type || !contains(workloads, name)) continue;
    if (known != cases.types.end() && std::ranges::any_of(cases.workloads, is_it)) continue;
    modules.push_back({fmt::format("{}#include \"benchmarks/cases/{}.cuh\"\n", declarations, name),
                       fmt::format("detail::add_reference<workloads::{0}, {1}>(to);"
                                   "detail::add_kernels_in<workloads::{0}, {1}, {2}>(to);",
                                   name, element, space)});
    purposes.emplace_back(name);
  }
  if (!modules.empty()) add_modules(cases, modules, architecture, join(purposes) + " for " + type);
}

}  // namespace layoutbench
