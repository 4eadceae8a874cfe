#include "benchmarks/kernel_files/opaque_type.hpp"

#include <fmt/core.h>

#include <future>

#include "benchmarks/backends/device_module.hpp"
#include "benchmarks/common/units.hpp"
#include "benchmarks/kernel_files/opaque_array.hpp"
#include "benchmarks/kernel_files/opaque_layouts.hpp"
#include "benchmarks/kernel_files/opaque_split.hpp"

namespace layoutbench {
namespace {

/// The library's transfer kernels for one element type, in several views.
class transfer_kernels {
 public:
  /// `source` declares `element`. With `at_once` they compile from now on, while the data is being
  /// made.
  transfer_kernels(const std::string& source, std::string element,
                   const std::vector<view_kind>& views, const compiler_settings& settings,
                   bool at_once)
      : element_(std::move(element)) {
    names kernels;
    for (const view_kind& view : views) {
      for (const std::string& name : names_for(view)) add_once(kernels, name);
    }
    code_ = std::async(at_once ? std::launch::async : std::launch::deferred, compile,
                       "#include \"layouts/all.cuh\"\n"
                       "#include \"layouts/transfer/kernels.cuh\"\n" +
                           source,
                       kernels, settings);
  }

  layouts::detail::layout_kernels of(const view_kind& view) {
    const names wanted = names_for(view);
    return {.link = handle(wanted[0]), .place = handle(wanted[1]), .inspect = handle(wanted[2])};
  }

  /// Only for views under soa or tiled.
  std::vector<element_part> parts(std::size_t element_bytes) {
    std::vector<element_part> found(element_bytes);
    run_once(handle(list_parts()), std::as_writable_bytes(std::span(found)));
    std::erase_if(found, [](element_part part) { return part.bytes == 0; });
    return found;
  }

 private:
  const void* handle(const std::string& name) {
    const compiled_code& code = code_.get();
    if (!code.ok) throw std::runtime_error("the transfers do not compile:\n" + code.log);
    if (!module_) module_ = load_cuda_module(code.cubin);
    return module_->kernel(code.symbols.at(name));
  }

  [[nodiscard]] std::string list_parts() const {
    return "layoutbench::rtc::list_parts<" + element_ + ">";
  }

  [[nodiscard]] names names_for(const view_kind& kind) const {
    const std::string view = kind.spelled(element_);
    names all{"layouts::detail::link_kernel<" + view + ", layouts::detail::sent_windows>",
              "layouts::detail::place_kernel<" + view + ">",
              "layouts::detail::inspect_kernel<" + view + ">"};
    if (!kind.fields.empty()) all.push_back(list_parts());
    return all;
  }

  std::string element_;
  std::shared_future<compiled_code> code_;
  std::unique_ptr<device_module> module_;
};

struct opaque_element {};

/// The entries of `type` on the device, for the views that the file was compiled for.
std::vector<layout_entry> entries_like(const registry& cases, std::type_index type,
                                       const kernel_file& file, bool split) {
  std::vector<layout_entry> entries = cases.layouts;
  std::erase_if(entries, [&](const layout_entry& entry) {
    const view_kind view(entry);
    return entry.type != type || !entry.on_device || view.fields.empty() == split ||
           !contains(built_in_layouts(), view.layout) ||
           std::ranges::count(file.builds, view, &kernel_build::view) == 0;
  });
  return entries;
}

/// `find_kernels` is no part of an allocation's time, so it is called once.
void add_entry(registry& to, layout_entry entry, const layouts::detail::any_layout& layout,
               const std::function<layouts::detail::layout_kernels()>& find_kernels) {
  entry.type = entry.view = typeid(opaque_element);
  entry.footprint = std::bind_front(opaque_footprint, layout);
  entry.allocate = [=, found = std::optional<layouts::detail::layout_kernels>()](
                       const layouts::shape& rows, const layouts::options& how) mutable {
    if (!found) found = find_kernels();
    return make_opaque_array(layout, *found, rows, how);
  };
  to.layouts.push_back(entry);
}

void add_whole_elements(registry& to, const kernel_file& file, bool will_allocate) {
  const value_format& element = file.element;
  const auto entries = entries_like(to, typeid(float), file, /*split=*/false);
  const auto kernels = std::make_shared<transfer_kernels>(
      "#include \"benchmarks/kernel_files/facts.hpp\"\n",
      fmt::format("layoutbench::opaque<{}, {}>", element.bytes, element.alignment),
      std::vector<view_kind>(entries.begin(), entries.end()),
      compiler_settings{file.settings.architecture}, will_allocate);
  for (layout_entry entry : entries) {
    const view_kind view(entry);
    if (!element.is_one_number()) entry.name = with_fields(entry.name, "aos");
    add_entry(to, entry, opaque_layout(view, element), [=] { return kernels->of(view); });
  }
}

/// Where the members lie depends on the struct, so these transfers are compiled with the file.
void add_split_elements(registry& to, const kernel_file& file, bool will_allocate) {
  const auto entries = entries_like(to, typeid(record<8>), file, /*split=*/true);
  const auto kernels = std::make_shared<transfer_kernels>(
      file.source, spelled_element, std::vector<view_kind>(entries.begin(), entries.end()),
      file.settings, will_allocate);
  const auto element = std::make_shared<split_element>(split_element{file.element.bytes, {}});
  for (const layout_entry& entry : entries) {
    const view_kind view(entry);
    add_entry(to, entry, opaque_split_layout(view, *element), [=] {
      if (element->parts.empty()) element->parts = kernels->parts(element->bytes);
      return kernels->of(view);
    });
  }
}

}  // namespace

void require_opaque_fits(const value_format& element) {
  if (element.alignment > largest_opaque_alignment) {
    throw usage_error(fmt::format("its element is aligned to {} bytes, and the limit is {}",
                                  element.alignment, largest_opaque_alignment));
  }
  if (element.bytes > largest_opaque_bytes) {
    throw usage_error(fmt::format("its element has {} bytes, and the limit is {}",
                                  format_count(element.bytes), largest_opaque_bytes));
  }
  if (is_opaque_size(element.bytes)) return;
  std::size_t padded = element.bytes;
  while (!is_opaque_size(padded)) ++padded;
  throw usage_error(fmt::format(
      "its element has {} bytes, a size that the layouts are not built for: pad it to {}",
      element.bytes, padded));
}

void add_opaque_type(registry& to, const std::string& name, const std::vector<kernel_file>& files,
                     bool will_allocate) {
  const value_format& element = files[0].element;
  to.types.push_back({name, typeid(opaque_element), element.bytes,
                      std::bind_front(make_opaque_rows, element.bytes),
                      std::bind_front(&value_format::fill, element), !element.is_one_number(),
                      element.unchanged()});
  add_whole_elements(to, files[0], will_allocate);
  const auto split = std::ranges::find_if(files, &kernel_file::runs_split);
  if (split != files.end()) add_split_elements(to, *split, will_allocate);
}

}  // namespace layoutbench
