// Writes the advice's code for each layout, and for each workload, as functions in one source file.
#include <fstream>

#include "benchmarks/advice/usage.hpp"
#include "benchmarks/cases/registry.hpp"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const bool on_device = std::string(argv[1]) == "device";
  std::ofstream out(argv[2]);
  int count = 0;
  const auto write = [&](const layoutbench::usage& of) {
    const std::string code = layoutbench::usage_code(of);
    const std::string element = layoutbench::spelled_type(of.type);
    const std::size_t include = code.find('\n', code.rfind("#include <layouts/")) + 1;
    const std::size_t body = include + layoutbench::declarations_for(of.type).size();
    out << code.substr(0, include) << "namespace use" << count++ << " {\n"
        << code.substr(include, body - include)
        << "using batch = layouts::matrices<layouts::flattened<float, layouts::" << argv[1]
        << ">>;\nvoid use(std::vector<std::vector<" << element
        << ">>& rows, std::vector<std::vector<int>>& column_rows, int* indices, "
           "layouts::zipped<double, unsigned>* smallest, [[maybe_unused]] float* out, "
           "[[maybe_unused]] "
           "const float* x, [[maybe_unused]] const float* sums, [[maybe_unused]] float* values, "
           "[[maybe_unused]] const unsigned* offsets, [[maybe_unused]] std::size_t count, "
           "[[maybe_unused]] const int* row_numbers, [[maybe_unused]] const float* items, "
           "const std::vector<layouts::matrix_size>& sizes, const batch& b, const batch& c, "
           "unsigned* new_offsets, [[maybe_unused]] layouts::pool_t pool) {\n"
        << code.substr(body) << "}\n}\n";
  };
  out << "#pragma GCC diagnostic ignored \"-Wunused\"\n#pragma GCC diagnostic ignored "
         "\"-Wunused-parameter\"\n";
  for (const std::string& layout : layoutbench::built_in_layouts()) {
    const auto capacity = layout == "embedded" ? std::optional<std::size_t>(16) : std::nullopt;
    write({{layout, "tuned"}, "reduce", "f32", capacity, "", on_device});
    write({{layout, "textbook"}, "matvec", "f32", capacity, "{4, 4}", on_device});
  }
  for (const std::string workload : {"scale", "reduce", "matvec", "walk", "gather", "normalize",
                                     "argmin", "spmv", "scan", "softmax", "filter"}) {
    write({{"flattened", "textbook"}, workload, "f32", {}, "{4, 4}", on_device, "warp"});
  }
  write({{"pitched", "tuned"}, "matmul", "f32", {}, "sizes", on_device});
  write({{"flattened/soa", "tuned"}, "pick", "record:3", {}, "", on_device});
  write({{"padded/tiled", "tuned"}, "scale", "record:3", {}, "", on_device});
  if (!on_device) {  // the same text, where it compiles quickly
    for (const std::string workload : {"smooth", "sort", "append"})
      write({{"flattened", "tuned"}, workload, "f32", {}, "", false});
    write({{"padded", "tuned"}, "append", "f32", {}, "", false});
  } else {
    write({{"borrowed", "tuned"}, "spmv", "f32", {}, "", true, "auto", true});
    for (const std::string layout : {"borrowed", "sliced"}) {
      write({{layout, "tuned"}, "scale", "f32", {}, "", true, "auto", true});
      write({{layout, "tuned"}, "matvec", "f32", {}, "{4, 4}", true, "auto", true});
    }
  }
  return out.good() ? 0 : 1;
}
