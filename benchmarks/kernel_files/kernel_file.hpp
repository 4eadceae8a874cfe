// A user's kernel file, compiled for every layout. docs/kernel-files.md describes the form.
#pragma once

#include <optional>

#include "benchmarks/cases/registry.hpp"
#include "benchmarks/input/options.hpp"
#include "benchmarks/kernel_files/nvrtc.hpp"
#include "benchmarks/kernel_files/value_format.hpp"

namespace layoutbench {

/// The file's element, as the code around it spells it.
inline constexpr const char* spelled_element = "layoutbench::rtc::value";

/// What a kernel does on this layout, it must do on all.
inline constexpr std::string_view reference_layout = "flattened";

/// One of the library's view templates.
struct view_kind {
  std::string layout;
  std::string fields;  // soa or tiled; empty for plain numbers, and for aos
  std::optional<std::size_t> capacity;
  bool only_matrices = false;

  explicit view_kind(const layout_entry& entry)
      : layout(layout_part(entry.name)),
        fields(fields_part(entry.name)),
        capacity(entry.capacity),
        only_matrices(!entry.for_rows) {
    if (fields == "aos") fields.clear();
  }

  [[nodiscard]] std::string name() const { return with_fields(layout, fields); }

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
  std::string declarations;      // that must come before the file, for what it takes from --type
  bool calls_row_for = false;
  std::string only_aos;  // why its struct is not ranked under soa and tiled, and how it could be
  std::string source;    // with all that comes before and after it, but no kernel instantiated

  std::string cubin;
  std::vector<kernel_build> builds;
  std::string make_elements_symbol;  // these two are empty if the file lacks the function
  std::string setup_symbol;
  names variables;  // the symbols of its __device__ variables

  [[nodiscard]] bool runs_split() const { return !builds.back().view.fields.empty(); }

  /// Throws `skipped` if there is none that compiled.
  [[nodiscard]] const kernel_build& build_for(const view_kind& view) const;
};

/// `type` is the --type, for a file that has no element of its own. Throws usage_error, with
/// the compiler's messages, unless the file compiles for one of the views. Those under soa
/// and tiled are tried only for a struct.
kernel_file compile_kernel_file(const named_file& source, const std::string& type,
                                const std::vector<view_kind>& views, compiler_settings settings);

}  // namespace layoutbench
