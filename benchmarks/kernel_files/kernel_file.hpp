// A user's kernel file, compiled for every layout. docs/kernel-files.md describes the form.
#pragma once

#include <optional>

#include "benchmarks/cases/registry.hpp"
#include "benchmarks/input/options.hpp"
#include "benchmarks/kernel_files/nvrtc.hpp"
#include "benchmarks/kernel_files/value_format.hpp"

namespace layoutbench {

/// What a kernel does on this layout, it must do on all.
inline constexpr std::string_view reference_layout = "flattened";

/// One of the library's view templates.
struct view_kind {
  std::string layout;
  std::optional<std::size_t> capacity;
  bool only_matrices = false;

  explicit view_kind(const layout_entry& entry)
      : layout(entry.name), capacity(entry.capacity), only_matrices(!entry.for_rows) {}

  /// Such as "layouts::embedded_view<float, 16>".
  [[nodiscard]] std::string spelled(const std::string& element) const;
  bool operator==(const view_kind&) const = default;
};

/// A file's kernel for one view.
struct kernel_build {
  view_kind view;
  std::string error;  // why it does not compile; then there are no symbols
  std::string symbol;
  std::string survey_symbol;
};

struct kernel_file : named_file {
  compiler_settings settings;
  file_facts facts{};
  value_format element;
  std::optional<value_format> result;
  std::string element_name;      // `element`, or how C++ spells --type
  bool borrows_element = false;  // it says `element`, and leaves that to --type
  bool calls_row_for = false;

  std::string cubin;
  std::vector<kernel_build> builds;
  std::string make_elements_symbol;  // these two are empty if the file lacks the function
  std::string setup_symbol;
  names variables;  // the symbols of its __device__ variables

  /// Throws `skipped` if there is none that compiled.
  [[nodiscard]] const kernel_build& build_for(const view_kind& view) const;
};

/// `type` is the --type, for a file that has no element of its own. Throws usage_error, with
/// the compiler's messages, unless the file compiles for one of the views.
kernel_file compile_kernel_file(const named_file& source, const std::string& type,
                                const std::vector<view_kind>& views, compiler_settings settings);

}  // namespace layoutbench
