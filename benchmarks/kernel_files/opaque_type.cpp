#include "benchmarks/kernel_files/opaque_type.hpp"

#include <fmt/core.h>

#include <future>

#include "benchmarks/backends/device_module.hpp"
#include "benchmarks/common/units.hpp"
#include "benchmarks/kernel_files/opaque_array.hpp"
#include "benchmarks/kernel_files/opaque_layouts.hpp"

namespace layoutbench {
namespace {

/// The library's transfer kernels for one element type, in several views.
class transfer_kernels {
 public:
  /// With `at_once` they compile from now on, while the data is being made.
  transfer_kernels(const value_format& element, const std::vector<view_kind>& views,
                   int architecture, bool at_once)
      : element_(fmt::format("layoutbench::opaque<{}, {}>", element.bytes, element.alignment)) {
    names kernels;
    for (const view_kind& view : views) {
      for (const std::string& name : names_for(view)) kernels.push_back(name);
    }
    code_ = std::async(at_once ? std::launch::async : std::launch::deferred, compile,
                       "#include \"benchmarks/kernel_files/facts.hpp\"\n"
                       "#include \"layouts/all.cuh\"\n"
                       "#include \"layouts/transfer/kernels.cuh\"\n",
                       kernels, compiler_settings{architecture});
  }

  layouts::detail::layout_kernels of(const view_kind& view) {
    const compiled_code& code = code_.get();
    if (!code.ok) throw std::runtime_error("the transfers do not compile:\n" + code.log);
    if (!module_) module_ = load_cuda_module(code.cubin);
    const names wanted = names_for(view);
    const auto handle = [&](std::size_t i) { return module_->kernel(code.symbols.at(wanted[i])); };
    return {.link = handle(0), .place = handle(1), .inspect = handle(2)};
  }

 private:
  [[nodiscard]] names names_for(const view_kind& kind) const {
    const std::string view = kind.spelled(element_);
    return {"layouts::detail::link_kernel<" + view + ", layouts::detail::sent_windows>",
            "layouts::detail::place_kernel<" + view + ">",
            "layouts::detail::inspect_kernel<" + view + ">"};
  }

  std::string element_;
  std::shared_future<compiled_code> code_;
  std::unique_ptr<device_module> module_;
};

struct opaque_element {};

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

void add_opaque_type(registry& to, const std::string& name, const kernel_file& file,
                     bool will_allocate) {
  const value_format& element = file.element;
  to.types.push_back({name, typeid(opaque_element), element.bytes,
                      std::bind_front(make_opaque_rows, element.bytes),
                      std::bind_front(&value_format::fill, element)});

  std::vector<layout_entry> entries = to.layouts;
  std::erase_if(entries, [&](const layout_entry& entry) {
    return entry.type != typeid(float) || !entry.on_device ||
           !contains(built_in_layouts(), entry.name) ||
           std::ranges::count(file.builds, view_kind(entry), &kernel_build::view) == 0;
  });
  const auto kernels = std::make_shared<transfer_kernels>(
      element, std::vector<view_kind>(entries.begin(), entries.end()), file.settings.architecture,
      will_allocate);
  for (layout_entry& entry : entries) {
    const view_kind view(entry);
    const layouts::detail::any_layout layout = opaque_layout(view, element);
    entry.type = entry.view = typeid(opaque_element);
    entry.footprint = std::bind_front(opaque_footprint, layout);
    // Looking the kernels up is no part of an allocation's time, so it happens once.
    entry.allocate = [=, found = std::optional<layouts::detail::layout_kernels>()](
                         const layouts::shape& rows, const layouts::options& how) mutable {
      if (!found) found = kernels->of(view);
      return make_opaque_array(layout, *found, rows, how);
    };
    to.layouts.push_back(entry);
  }
}

}  // namespace layoutbench
