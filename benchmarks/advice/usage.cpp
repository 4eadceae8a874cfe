#include "benchmarks/advice/usage.hpp"

#include <fmt/core.h>

#include "benchmarks/cases/registry.hpp"

namespace layoutbench {
namespace {

std::string array_type(const usage& of) {
  const char* space = of.on_device ? "" : ", layouts::host";
  if (!contains(built_in_layouts(), of.layout)) {
    return fmt::format("layouts::array</* your view for {} */{}>", of.layout, space);
  }
  return fmt::format("layouts::{}<{}{}{}>", of.layout, spelled_type(of.type),
                     of.capacity ? fmt::format(", {}", *of.capacity) : "", space);
}

std::string kernel(const usage& of) {
  const char* lambda = of.on_device ? "[=] __device__" : "[=]";
  const char* memory = of.on_device ? "device memory" : "host memory";
  const std::string launch = of.schedule.empty() || of.schedule == "auto"
                                 ? ""
                                 : fmt::format(", {{layouts::schedule::{}}}", of.schedule);
  if (of.workload == "scale") {
    return fmt::format(
        "layouts::transform_elements(data.view(), {}(auto value) {{ return 2 * value; }}{});\n"
        "data.download(rows);\n",
        lambda, launch);
  }
  if (of.workload == "normalize") {
    return fmt::format(
        "layouts::for_each_element(data.view(),  // sums is in {}\n"
        "    {}(auto& value, std::size_t row, unsigned) {{ value /= sums[row]; }}{});\n"
        "data.download(rows);\n",
        memory, lambda, launch);
  }
  if (of.workload == "reduce") {
    return fmt::format(
        "layouts::reduce_rows(data.view(), out{}{});  // out: a sum for each row, in {}\n",
        launch.empty() ? "" : ", 0, {}, {}", launch, memory);
  }
  if (of.workload == "matvec") {
    return fmt::format(
        "layouts::reduce_lines(data.batch(), out, 0, layouts::plus{{}},  // out and x are in {}\n"
        "    {}(auto value, std::size_t m, unsigned c) {{ return value * x[m * {} + c]; }}{});\n",
        memory, lambda, of.width, launch);
  }
  if (of.workload == "walk") {
    return fmt::format(
        "layouts::for_each_row(data.view(), {}(auto row, std::size_t i) {{  // out is in {}\n"
        "    out[i] = layouts::fold(row, 0.0, [](double state, auto x) {{ return state / 2 + x; "
        "}}); "
        "}});\n",
        lambda, memory);
  }
  if (of.workload == "smooth") {
    return of.on_device ? "const auto view = data.view();  // thread n updates "
                          "view[layouts::row_for(view, n)]\n"
                        : "const auto view = data.view();  // loop over view[row][i]\n";
  }
  return "const auto view = data.view();  // pass it to your kernel, and read view[row][i]\n";
}

}  // namespace

std::string array_declaration(const usage& of) {
  std::string type = array_type(of);
  std::string arguments = "rows";
  if (of.width > 0) {
    type = fmt::format("layouts::matrices<{}>", type);
    arguments += fmt::format(", {{{}, {}}}", of.height, of.width);
  }
  if (of.recipe == "textbook") arguments += ", {.recipe = layouts::recipe::textbook}";
  return fmt::format("{} data({});\n", type, arguments);
}

std::string usage_code(const usage& of) {
  return "#include <layouts/all.cuh>\n" + array_declaration(of) + kernel(of);
}

}  // namespace layoutbench
