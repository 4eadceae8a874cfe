#include "benchmarks/kernel_files/registration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>

#include "benchmarks/backends/backend.hpp"
#include "benchmarks/input/shape_spec.hpp"
#include "benchmarks/kernel_files/opaque_layouts.hpp"
#include "benchmarks/kernel_files/opaque_type.hpp"

namespace layoutbench {
namespace {

/// `flattened` comes first and always: it is the reference.
std::vector<view_kind> views_for(const options& asked, const registry& cases) {
  const bool has_matrices = std::ranges::any_of(
      asked.shapes, [](const std::string& spec) { return is_matrices(parse_shape_spec(spec)); });
  std::vector<view_kind> views;
  names wanted{std::string(reference_layout)};
  for (const std::string& layout : asked.layouts) add_once(wanted, layout);
  for (const std::string& layout : wanted) {
    for (const layout_entry& entry : cases.layouts) {
      // Each view is listed for the device and for the host, but for `borrowed`.
      const bool is_repeat = entry.on_device && entry.name != borrowed_layout;
      if (entry.name == layout && entry.type == typeid(float) && !is_repeat &&
          (entry.for_rows || has_matrices)) {
        views.emplace_back(entry);
      }
      const std::string fields = fields_part(entry.name);
      if (!entry.on_device && entry.type == typeid(record<8>) &&
          layout_part(entry.name) == layout && fields != "aos" && contains(asked.fields, fields) &&
          contains(asked.layouts, layout)) {
        views.emplace_back(entry);
      }
    }
  }
  return views;
}

/// The --type that the file's elements are of, or nothing.
std::string built_in_name(const kernel_file& file, const options& asked) {
  if (!file.facts.has_element || file.borrows_element) return asked.type;
  const value_format& element = file.element;
  if (!element.is_one_number()) return "";
  const std::map<member_tag, std::string> known{
      {member_tag::u8, "u8"},   {member_tag::i32, "i32"},   {member_tag::i64, "i64"},
      {member_tag::f16, "f16"}, {member_tag::bf16, "bf16"}, {member_tag::f32, "f32"},
      {member_tag::f64, "f64"}};
  const auto found = known.find(element.members[0].tag);
  return found != known.end() ? found->second : "";
}

void require_shared_rows(const std::vector<kernel_file>& files, const options& asked) {
  const bool with_built_in = asked.workloads.size() > files.size();
  for (const kernel_file& file : files) {
    if (file.element != files[0].element) {
      throw usage_error(fmt::format(
          "{} and {} have different element types, so they cannot share the rows: give each a run "
          "of its own",
          files[0].path, file.path));
    }
    const bool is_built_in = !built_in_name(file, asked).empty();
    if (!is_built_in) blaming(file.path, [&] { require_opaque_fits(file.element); });
    if (!is_built_in && asked.from_device()) {
      throw usage_error(file.path +
                        " has an element type of its own, and --source device takes only those of "
                        "--type");
    }
    if (with_built_in && (!is_built_in || !file.make_elements_symbol.empty())) {
      throw usage_error(file.path +
                        " has elements of its own, which the built-in workloads cannot run on: "
                        "leave out --workloads");
    }
  }
}

}  // namespace

int architecture_for(const options& asked) try {
  return cuda_architecture(
      asked.device == "auto" || asked.device == "cpu" ? 0 : std::stoi(asked.device));
} catch (const layouts::error&) {
  constexpr int hopper = 90;
  return hopper;
}

std::vector<kernel_file> compile_kernel_files(const options& asked, const registry& cases) {
  if (asked.kernels.empty()) return {};
  const compiler_settings settings{architecture_for(asked), asked.include_folders};
  const std::vector<view_kind> views = views_for(asked, cases);
  std::vector<std::future<kernel_file>> compiling;
  compiling.reserve(asked.kernels.size());
  for (const named_file& each : asked.kernels) {
    compiling.push_back(
        std::async(std::launch::async, compile_kernel_file, each, asked.type, views, settings));
  }
  std::vector<kernel_file> files;
  files.reserve(compiling.size());
  for (std::future<kernel_file>& each : compiling) files.push_back(each.get());
  require_shared_rows(files, asked);
  return files;
}

std::string type_to_build(const std::vector<kernel_file>& files, const options& asked) {
  if (files.empty()) return asked.type;
  const bool needs_it = asked.workloads.size() > files.size() || asked.from_device() ||
                        !is_opaque_size(files[0].element.bytes);
  return needs_it ? built_in_name(files[0], asked) : "";
}

const type_entry& add_kernel_files(const std::vector<kernel_file>& files, const options& asked,
                                   registry& cases) {
  std::string name = files.empty() ? asked.type : built_in_name(files[0], asked);
  if (name.empty()) name = "element";
  if (std::ranges::count(cases.types, name, &type_entry::name) == 0)
    add_opaque_type(cases, name, files, asked.action == command::measure);
  const type_entry& type = *std::ranges::find(cases.types, name, &type_entry::name);
  for (const named_file& file : asked.kernels) {
    std::erase_if(cases.workloads,
                  [&](const workload_entry& each) { return each.traits.name == file.name; });
    cases.workloads.push_back({{file.name.c_str(), scheduling::none}, type.type, nullptr});
  }
  return type;
}

}  // namespace layoutbench
