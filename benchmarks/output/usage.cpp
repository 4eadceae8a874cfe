#include "benchmarks/output/usage.hpp"

#include <fmt/core.h>

#include <map>

namespace layoutbench {
namespace {

std::string declaration(const usage& of) {
  static const std::map<std::string, std::string> spelling{
      {"u8", "std::uint8_t"}, {"i32", "int"}, {"f32", "float"}, {"f64", "double"}};
  std::string type = fmt::format(
      "layouts::{}<{}{}{}>", of.layout, spelling.contains(of.type) ? spelling.at(of.type) : of.type,
      of.capacity ? fmt::format(", {}", *of.capacity) : "", of.on_device ? "" : ", layouts::host");
  std::string arguments = "rows";
  if (of.width > 0) {
    type = fmt::format("layouts::matrices<{}>", type);
    arguments += fmt::format(", {{{}, {}}}", of.height, of.width);
  }
  if (of.recipe == "textbook") arguments += ", {.recipe = layouts::recipe::textbook}";
  return fmt::format("{} data({});\n", type, arguments);
}

std::string kernel(const usage& of) {
  const char* lambda = of.on_device ? "[=] __device__" : "[=]";
  if (of.workload == "scale") {
    return fmt::format(
        "layouts::transform_elements(data.view(), {}(auto value) {{ return 2 * value; "
        "}});\ndata.download(rows);\n",
        lambda);
  }
  if (of.workload == "reduce") return "layouts::reduce_rows(data.view(), out);\n";
  if (of.workload == "matvec") {
    return fmt::format(
        "layouts::reduce_lines(data.batch(), out, 0, layouts::plus{{}},\n"
        "    {}(auto value, std::size_t m, unsigned c) {{ return value * x[m * {} + c]; }});\n",
        lambda, of.width);
  }
  if (of.workload == "walk") {
    return fmt::format(
        "layouts::for_each_row(data.view(), {}(auto row, std::size_t i) {{ out[i] = row.size(); "
        "}});\n",
        lambda);
  }
  return "const auto view = data.view();  // pass it to your kernel, and read view[row][i]\n";
}

}  // namespace

std::string usage_code(const usage& of) {
  return "#include <layouts/all.cuh>\n" + declaration(of) + kernel(of);
}

}  // namespace layoutbench
