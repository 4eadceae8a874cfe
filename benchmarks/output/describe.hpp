// What `layoutbench describe` and `layoutbench list` print.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <string>
#include <vector>

#include "benchmarks/input/options.hpp"
#include "benchmarks/input/shapes.hpp"
#include "benchmarks/kernel_files/kernel_file.hpp"

namespace layoutbench {

struct layout_memory {
  std::string layout;
  std::string recipe;
  std::size_t bytes = 0;
  std::string refusal;  // why the layout cannot hold the shape; empty if it can
};

/// The distribution of the row lengths, and each layout's memory. Ends with a blank line.
void print_description(std::ostream& out, const shape& data,
                       const std::vector<layout_memory>& memory);

/// What the file declares, and the layouts for which it compiles. Ends with a blank line.
void print_kernel_file(std::ostream& out, const kernel_file& file);

/// `devices` holds one line of text for each.
void print_catalog(std::ostream& out, const catalog& known, const names& devices);

}  // namespace layoutbench
