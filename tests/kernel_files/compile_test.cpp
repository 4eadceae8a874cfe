// What kernel files do without a GPU.
#include <fmt/core.h>

#include "benchmarks/advice/kernel_program.hpp"
#include "benchmarks/kernel_files/opaque_array.hpp"
#include "benchmarks/kernel_files/opaque_layouts.hpp"
#include "benchmarks/kernel_files/registration.hpp"
#include "layouts/all.cuh"
#include "tests/kernel_files/support.hpp"

namespace layoutbench {
namespace {

class Describe : public CommandLine {
 protected:
  int describe(const std::string& text, const std::string& more = "") {
    write("mine.cu", text);
    return program("describe --kernel mine.cu " + more);
  }

  testing::AssertionResult refuses(const std::string& text, const std::string& message) {
    if (describe(text) != 2) return testing::AssertionFailure() << "not refused:\n" << output;
    return has(output, message);
  }

  [[nodiscard]] std::size_t count(const std::string& part) const {
    std::size_t found = 0;
    for (std::size_t at = 0; (at = output.find(part, at)) != std::string::npos; ++at) ++found;
    return found;
  }

  void expect_every_layout() const {
    EXPECT_EQ(count("Skipped"), 0) << output;
    for (const std::string& layout : built_in_layouts()) EXPECT_TRUE(has(output, " " + layout));
  }
};

TEST_F(Describe, EveryShippedKernelCompilesForEveryLayout) {
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(SHIPPED_KERNELS)) {
    if (entry.path().extension() != ".cu") continue;
    ++files;
    ASSERT_EQ(
        program("describe --shape matrices:3x5 --rows 9 --kernel " + shell_quote(entry.path())), 0)
        << output;
    expect_every_layout();
    EXPECT_EQ(count("row_for"), 0) << output;
  }
  EXPECT_GE(files, 7);
}

TEST_F(Describe, TheStarterIsAShippedKernel) {
  EXPECT_EQ(program("starter | cmp - " + shell_quote(shipped("starter"))), 0) << output;
}

TEST_F(Describe, FindsTheMembersOfStructs) {
  ASSERT_EQ(describe("#include <cuda_fp16.h>\nenum class kind : short { a };\n"
                     "struct element { char c; double d; float2 p; unsigned n[2]; bool b; __half "
                     "h; kind k; };\n"
                     "struct total { __device__ total() {} float x, y; };\n" +
                         kernel_with("", "total"),
                     "--shape fixed:3 --rows 1000"),
            0)
      << output;
  EXPECT_TRUE(
      has(output,
          "40 bytes: signed char, double, float, float, unsigned, unsigned, bool, __half, short"));
  EXPECT_TRUE(has(output, "8 bytes of a class that hides its members"));
  EXPECT_TRUE(has(output, "117 KiB"));
}

TEST_F(Describe, WithoutAnElementTheTypeOptionDecides) {
  ASSERT_EQ(describe(kernel_with("element first = row[0]; row[0] = -first;", ""), "--type f64"), 0)
      << output;
  EXPECT_TRUE(has(output, "Element: double\n  Result: none"));
}

TEST_F(Describe, TakesTheUsersHeadersAndCommonOnes) {
  write("beside.cuh", "inline float twice(float x) { return 2 * x; }");
  write("elsewhere/far.cuh", "constexpr int far = 1;");
  std::string text = "\xEF\xBB\xBF#include \"beside.cuh\"\r\n#include <far.cuh>\r\n";
  for (const char* header :
       {"algorithm", "array", "cassert", "cmath", "cstdint", "cstdio", "limits", "math.h",
        "stdint.h", "type_traits", "utility", "cuda_runtime.h", "cooperative_groups.h",
        "cub/cub.cuh", "layouts/all.cuh"}) {
    text += fmt::format("#include <{}>\n", header);
  }
  text += "#define T float\n" +
          kernel_with(
              "out[r] = std::max(twice(far), std::sqrt(row[0])) + std::uint32_t{1} + uint8_t{1} + "
              "FLT_MAX "
              "+ INFINITY + M_PI + std::numeric_limits<T>::min() + layouts::fold(row, 0.F, "
              "[](float a, float b) { return a + b; });");
  EXPECT_TRUE(refuses(text, "--include"));
  ASSERT_EQ(describe(text, "--include elsewhere"), 0) << output;
  expect_every_layout();
}

TEST_F(Describe, AnErrorShowsOnceAtItsLine) {
  for (const char* body : {"out[r] = 1", "out[r] = nothing;", "out[r] = row.nothing();"}) {
    EXPECT_TRUE(refuses(kernel_with(body), "mine.cu("));
    EXPECT_EQ(count("error"), 1) << output;
  }
  EXPECT_TRUE(has(output, "mine.cu(7): error"));
  EXPECT_TRUE(refuses("template <class Row> __device__ float f(Row row) { return row.nothing; }\n" +
                          kernel_with("out[r] = f(row);"),
                      "mine.cu(1): error"));
  EXPECT_EQ(count("error"), 1) << output;
  EXPECT_TRUE(refuses(kernel_with("if (r > 0) {"), "mine.cu(2): error"));
  // Before it looks for a GPU.
  EXPECT_EQ(program("--kernel mine.cu"), 2);
  EXPECT_TRUE(has(output, "mine.cu(2): error"));
}

TEST_F(Describe, RefusesAFileWithoutTheKernel) {
  for (const char* text :
       {"", "__global__ void kernel(float* x) {}",
        "template <class Rows> __global__ void kernel(Rows rows, float* out, int more) {}",
        "template <class Rows> __device__ void kernel(Rows rows) {}"}) {
    EXPECT_TRUE(refuses(text, "mine.cu: no `kernel` takes the rows"));
  }
}

TEST_F(Describe, NamesTheMembersOfRows) {
  EXPECT_TRUE(refuses(kernel_with("out[r] = rows.size();"), "There are rows.rows() rows"));
}

TEST_F(Describe, RefusesWrongDeclarations) {
  for (const auto& [declaration, message] :
       std::initializer_list<std::pair<std::string, std::string>>{
           {"constexpr int threads_per_row = 3;", "a power of two"},
           {"constexpr int threads_per_row = 64, threads_per_block = 96;", "a multiple of"},
           {"#define threads_per_row 32", "not be macros"},
           {"__device__ float make_element(float* wrong) { return 1; }", "make_element must be"},
           {"struct element { char x[21]; };", "pad it to 24"},
           {"struct element { float x[1000]; };", "4,000 bytes"}}) {
    EXPECT_TRUE(refuses(declaration + "\n" + kernel_with(""), message));
  }
  EXPECT_TRUE(refuses(kernel_with("extern __shared__ float s[]; out[r] = s[0];"),
                      "shared_bytes_per_thread"));
}

TEST_F(Describe, RefusesWhatIsNoSourceFile) {
  EXPECT_TRUE(refuses(std::string("\xFF\xFE/\0/\0", 6), "UTF-16"));
  EXPECT_EQ(program("describe --kernel missing.cu"), 2);
  EXPECT_TRUE(has(output, "missing.cu: cannot open it"));
  EXPECT_EQ(program("describe --kernel ."), 2);
  EXPECT_EQ(program("describe --kernel 'a\"b.cu'"), 2);
  EXPECT_TRUE(has(output, "must not hold a quote"));
  EXPECT_EQ(program("--kernel mine.cu --json mine.cu"), 2);
  EXPECT_TRUE(has(output, "would replace the input"));
}

TEST_F(Describe, RefusesFilesThatCannotShareARun) {
  const std::string search = " --kernel " + shell_quote(shipped("search_warp"));
  EXPECT_EQ(describe(kernel_with(""), search), 2);
  EXPECT_TRUE(has(output, "different element types"));
  EXPECT_EQ(program("describe --workloads reduce" + search), 2);
  EXPECT_TRUE(has(output, "leave out --workloads"));
  EXPECT_EQ(program("--device cpu --kernel mine.cu"), 2);
  EXPECT_TRUE(has(output, "needs a GPU"));
}

TEST_F(Describe, SkipsTheLayoutsThatAKernelDoesNotCompileFor) {
  ASSERT_EQ(describe(kernel_with("out[r] = row.elements[0];")), 0) << output;
  EXPECT_TRUE(has(output, "Skipped on sliced: mine.cu(7): error"));
  EXPECT_EQ(count("Skipped on"), 3) << output;
}

TEST_F(Describe, AStructCompilesUnderAllFieldsOrSaysHowItCould) {
  const std::string plain = "struct element { float x; short id; };\n";
  const std::string with_constructor = "struct element { __device__ element() {} float x, y; };\n";
  const std::string reads = kernel_with("out[r] = row[0].x;");
  ASSERT_EQ(describe(plain + reads, "--shape fixed:3 --rows 1000"), 0) << output;
  EXPECT_EQ(count("sorted_sliced/tiled"), 2) << output;

  ASSERT_EQ(describe(plain + kernel_with("row[0].x = 1;", "")), 0) << output;
  EXPECT_EQ(count("/soa"), 0) << output;
  EXPECT_TRUE(has(output, "mine.cu(8)"));
  EXPECT_TRUE(has(output, "layouts::field<&element::x>(row[i])"));

  ASSERT_EQ(describe(with_constructor + reads), 0) << output;
  EXPECT_TRUE(has(output, "layouts::fields_of<element>"));
  ASSERT_EQ(describe(with_constructor +
                     "template <> inline constexpr auto layouts::fields_of<element> = "
                     "layouts::fields<&element::x, &element::y>;\n" +
                     reads),
            0)
      << output;
  EXPECT_TRUE(has(output, "padded/soa"));
}

TEST_F(Describe, TakesAnyTypeWithNoCompilerButNvrtc) {
  for (const auto& [type, words] : {std::pair{"f16", "__half"}, {"record:3", "flattened/soa"}}) {
    ASSERT_EQ(describe(kernel_with("row[0] = row[1];", ""),
                       fmt::format("--shape fixed:2 --rows 9 --type {}", type)),
              0)
        << output;
    EXPECT_TRUE(has(output, words));
    EXPECT_EQ(count("Compiling"), 0);
  }
}

TEST_F(Describe, NoticesAKernelThatIgnoresRowFor) {
  ASSERT_EQ(
      describe("// layouts::row_for\ntemplate <class Rows> __global__ void kernel(Rows rows) {}"),
      0);
  EXPECT_TRUE(has(output, "It does not call layouts::row_for"));
}

template <class... Views>
void expect_same_memory(layouts::type_list<Views...> /*views*/, const layouts::shape& rows) {
  const registry cases = built_in();
  const auto compare = [&]<class View>(View* /*type*/) {
    using T = typename View::value_type;
    layout_entry entry = cases.layouts.front();
    entry.name = View::name;
    if constexpr (requires { View::capacity; }) entry.capacity = View::capacity;
    const value_format format({sizeof(T), alignof(T), 0}, {});
    EXPECT_EQ(opaque_footprint(opaque_layout(view_kind(entry), format), rows, {}).bytes,
              opaque_footprint(layouts::detail::erase<View>(), rows, {}).bytes)
        << View::name << " of " << sizeof(T) << " bytes, aligned to " << alignof(T);
  };
  (compare(static_cast<Views*>(nullptr)), ...);
}

TEST(OpaqueLayouts, TakeTheMemoryThatTheRealTypeWould) {
  std::vector<std::vector<char>> rows(1000);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i].resize(i * i % 6);
  const layouts::shape lengths = layouts::shape_of(rows);
  expect_same_memory(layouts::all_views<std::array<char, 3>, 5>{}, lengths);
  expect_same_memory(layouts::all_views<std::array<double, 3>, 5>{}, lengths);
  expect_same_memory(layouts::all_views<opaque<48, 16>, 16>{}, lengths);
  expect_same_memory(layouts::all_views<opaque<256, 32>, 5>{}, lengths);
}

using PrintedProgram = CommandLine;

TEST_F(PrintedProgram, CompilesByItsOwnCommand) {
  struct example {
    std::string kernel;
    std::string shape;
    usage winner;
  };
  write("lengths.txt", "3\n1\n4\n");
  write("it's mine.cu",
        "struct element { char c; double d; };\nconstexpr int shared_bytes_per_thread = 4;\n" +
            kernel_with("row[0].d = 1;", ""));
  const registry cases = built_in();
  for (const auto& [kernel, spec, winner] : std::vector<example>{
           {shipped("neighbours"), folder.path("lengths.txt"), {{"sorted_sliced/soa", "tuned"}}},
           {shipped("norm_block"), "powerlaw:1.2", {{"double_pointer", "textbook"}}},
           {folder.path("it's mine.cu"),
            "matrices:1-2x3",
            {{"embedded", "tuned"}, "", "", 16, "sizes"}}}) {
    const std::string name = std::filesystem::path(kernel).stem();
    const options asked{.shapes = {spec},
                        .rows = 100,
                        .kernels = {{kernel, name}},
                        .layouts = {layout_part(winner.layout)}};
    const kernel_file file = compile_kernel_files(asked, cases).front();
    const std::string code =
        kernel_program(file, winner, {file.facts.threads_per_row, 256}, true,
                       make_shapes(asked, {file.element.bytes, 0, 1 << 30, 0, 0}).front());
    EXPECT_EQ(shell(save_program(name, code)), 0) << code << output;
    EXPECT_EQ(output, "");
  }
}

}  // namespace
}  // namespace layoutbench
