#include "benchmarks/advice/usage.hpp"

#include <fmt/core.h>

#include "benchmarks/cases/registry.hpp"

namespace layoutbench {
namespace {

std::string array_type(const usage& of) {
  const char* space = of.on_device ? "" : ", layouts::host";
  const std::string layout = layout_part(of.layout);
  const std::string fields = fields_part(of.layout);
  const std::string element = spelled_type(of.type);
  if (!contains(built_in_layouts(), layout)) {
    return fmt::format("layouts::array</* your view for {} */{}>", of.layout, space);
  }
  return fmt::format("layouts::{}<{}{}{}>", layout,
                     fields.empty() ? element : fmt::format("layouts::{}<{}>", fields, element),
                     of.capacity ? fmt::format(", {}", *of.capacity) : "", space);
}

/// For the workloads whose elements or results have several parts, and empty for the others.
std::string over_fields(const usage& of, const char* lambda, const char* memory,
                        const std::string& launch) {
  if (of.workload == "scale" && record_fields(of.type)) {
    return fmt::format(
        "layouts::transform_elements(data.view(), {}({} each) {{\n"
        "    for (float& field : each.v) field *= 2;\n"
        "    return each; }}{});\n{}",
        lambda, spelled_type(of.type), launch, hand_back(of));
  }
  if (of.workload == "pick") {
    return fmt::format(
        "layouts::reduce_rows(data.view(), out, 0, {{}},  // out is in {}\n"
        "    {}(const {}& each) {{ return each.v[0] + each.v[1]; }}{});\n",
        memory, lambda, spelled_type(of.type), launch);
  }
  if (of.workload == "spmv") {
    usage columns = of;
    columns.type = "i32";
    return fmt::format(
        "{};  // each value's column\n"
        "layouts::reduce_rows(layouts::zip(data.view(), columns.view()), out, 0, {{}},\n"
        "    {}(auto entry) {{ return entry.first * x[entry.second]; }}{});  // x is in {}\n",
        of.layout == borrowed_layout
            ? "const auto columns = layouts::borrow(indices, offsets, count)"
            : fmt::format("{} columns({})", array_type(columns),
                          of.from_device ? "layouts::borrow(indices, offsets, count).view()"
                                         : "column_rows"),
        lambda, launch, memory);
  }
  if (of.workload == "argmin") {
    return fmt::format(
        "using found = layouts::zipped<double, unsigned>;  // a value and its index\n"
        "layouts::reduce_rows(data.view(), smallest, found{{INFINITY, 0}},  // in {0}\n"
        "    {1}(found a, found b) {{ return b.first < a.first ? b : a; }},\n"
        "    {1}(auto x, std::size_t, unsigned i) {{ return found{{double(x), i}}; }}{2});\n",
        memory, lambda, launch);
  }
  return "";
}

std::string kernel(const usage& of) {
  const char* lambda = of.on_device ? "[=] __device__" : "[=]";
  const char* memory = of.on_device ? "device memory" : "host memory";
  const std::string launch = of.schedule.empty() || of.schedule == "auto"
                                 ? ""
                                 : fmt::format(", {{layouts::schedule::{}}}", of.schedule);
  if (std::string code = over_fields(of, lambda, memory, launch); !code.empty()) return code;
  if (of.workload == "scale") {
    return fmt::format(
        "layouts::transform_elements(data.view(), {}(auto value) {{ return value + value; "
        "}}{});\n{}",
        lambda, launch, hand_back(of));
  }
  if (of.workload == "normalize") {
    return fmt::format(
        "layouts::for_each_element(data.view(),  // sums is in {}\n"
        "    {}(auto& value, std::size_t row, unsigned) {{ value /= sums[row]; }}{});\n{}",
        memory, lambda, launch, hand_back(of));
  }
  if (of.workload == "scan" || of.workload == "softmax")
    return fmt::format("layouts::{}(data.view(){});\n{}", of.workload, launch, hand_back(of));
  if (of.workload == "filter") {
    return fmt::format(
        "layouts::filter_into(data.view(), {}(auto value) {{ return value > 0; }},\n"
        "    out, new_offsets{});  // room for the values and for rows + 1 offsets, in {}\n",
        lambda, launch, memory);
  }
  if (of.workload == "reduce") {
    return fmt::format(
        "layouts::reduce_rows(data.view(), out{}{});  // out: a sum for each row, in {}\n",
        launch.empty() ? "" : ", 0, {}, {}", launch, memory);
  }
  const char* batch =
      of.layout == borrowed_layout ? "layouts::as_batch(data.view())" : "data.batch()";
  if (of.workload == "matvec") {
    return fmt::format(
        "// x has the vectors one after another, and out gets the products so, in {}\n"
        "layouts::matvec({}, x, out{});\n",
        memory, batch, launch);
  }
  if (of.workload == "matmul") {
    return fmt::format(
        "// b and c are layouts::matrices too\nlayouts::matmul({}, b.batch(), c.batch());\n",
        batch);
  }
  if (of.workload == "walk") {
    return fmt::format(
        "layouts::for_each_row(data.view(), {}(auto row, std::size_t i) {{  // out is in {}\n"
        "    out[i] = layouts::fold(row, 0.0, [](double state, auto x) {{ return state / 2 + "
        "double(x); "
        "}}); "
        "}});\n",
        lambda, memory);
  }
  if (of.workload == "sort") return "layouts::sort_rows(data.view());\n" + hand_back(of);
  if (of.workload == "append") {
    const std::string note = fmt::format("// row_numbers and items are in {}\n", memory);
    if (of.layout == "flattened")
      return note + "layouts::append(data, row_numbers, items, count);\n";
    return fmt::format(
        "{}layouts::growable<{}> grown(data, 0);\ngrown.append(row_numbers, items, count);\n", note,
        array_type(of));
  }
  if (of.workload == "smooth") {
    return fmt::format("const auto view = data.view();  // {}\n{}",
                       of.on_device ? "thread n updates view[layouts::row_for(view, n)]"
                                    : "loop over view[row][i]",
                       hand_back(of));
  }
  return "const auto view = data.view();  // pass it to your kernel, and read view[row][i]\n";
}

}  // namespace

std::string sizes_argument(const shape_summary& data) {
  if (data.height == 0) return "";
  return data.equal_matrices() ? fmt::format("{{{}, {}}}", data.height, data.width) : "sizes";
}

std::string array_declaration(const usage& of) {
  std::string borrow;
  names arguments{of.from_device ? "source.view()" : "rows"};
  if (!of.sizes.empty()) arguments.push_back(of.sizes);
  if (of.recipe == "textbook") arguments.emplace_back("{.recipe = layouts::recipe::textbook}");
  if (of.from_device) {
    borrow = "layouts::borrow(values, offsets, count, {.memory = pool})";
    if (of.layout == borrowed_layout)
      return fmt::format("const auto data = {}{};\n", borrow,
                         of.sizes.empty() ? "" : ".as_matrices(" + of.sizes + ")");
    borrow = "const auto source = " + borrow + ";\n";
    arguments.emplace_back("{.memory = pool}");
  }
  const std::string type = array_type(of);
  return fmt::format("{}{} data({});\n", borrow,
                     of.sizes.empty() ? type : "layouts::matrices<" + type + ">", join(arguments));
}

std::string hand_back(const usage& of) {
  if (!of.from_device) return "data.download(rows);\n";
  return of.layout == borrowed_layout ? "" : "layouts::copy(data.view(), source.view());\n";
}

std::string usage_code(const usage& of) {
  const char* given =
      of.from_device
          ? "// values and count + 1 offsets are in device memory, and pool is a cudaMemPool_t\n"
          : "";
  const char* sort = of.workload == "sort" ? "#include <layouts/sort.cuh>\n" : "";
  return fmt::format("#include <layouts/all.cuh>\n{}{}{}{}{}{}", sort, declarations_for(of.type),
                     given,
                     of.sizes == "sizes" ? "// sizes is a std::vector<layouts::matrix_size>\n" : "",
                     array_declaration(of), kernel(of));
}

}  // namespace layoutbench
