// Kernel files on a GPU, which may be busy: no test may count on a winner among several layouts.
#include <nlohmann/json.hpp>
#include <set>

#include "benchmarks/cases/registry.hpp"
#include "tests/kernel_files/support.hpp"

namespace layoutbench {
namespace {

using nlohmann::json;
using layout_set = std::set<std::string>;

class OnDevice : public CommandLine {
 protected:
  void SetUp() override {
    if (program("list") != 0 || has(output, "no GPU")) GTEST_SKIP() << "there is no GPU";
  }

  /// Rows that every layout can hold, and enough of them for the transfers' kernels to be used.
  const std::string quickly =
      " --quick --passes 3 --json report.json --size 8MiB --shape uniform:0-60";

  /// Options for advice that no noise can withhold: it has one candidate, and too many passes to be
  /// run end to end.
  [[nodiscard]] std::string surely_in(const std::string& layout) const {
    return quickly + " --passes 1e6 --fields aos --layouts " + layout;
  }

  int measure(const std::string& text, const std::string& more = "") {
    write("mine.cu", text);
    return program("--kernel mine.cu " + more + quickly);
  }

  [[nodiscard]] json report() const { return json::parse(folder.read("report.json")); }

  [[nodiscard]] layout_set layouts_where(const std::string& status) const {
    layout_set found;
    for (const json all = report(); const json& each : all["results"]) {
      if (each["phase"] == "kernel" && each["status"] == status)
        found.insert(each["layout"].get<std::string>());
    }
    return found;
  }

  void expect_all_well(int status) {
    ASSERT_EQ(status, 0) << output;
    EXPECT_EQ(layouts_where("ok").size(), built_in_layouts().size()) << output;
    EXPECT_FALSE(report()["advice"].empty());
  }

  void expect_program_to_run(const std::string& name) {
    const std::string code = report()["advice"][0]["code"];
    ASSERT_EQ(shell(save_program(name, code) + " && ./run_" + name), 0) << code << output;
    EXPECT_TRUE(has(output, "ms a pass"));
  }
};

TEST_F(OnDevice, FilesRankSideBySide) {
  expect_all_well(program("--kernel " + shell_quote(shipped("search_thread")) + " " +
                          shell_quote(shipped("search_warp")) + quickly));
  EXPECT_EQ(report()["advice"].size(), 2);
}

TEST_F(OnDevice, FilesRankBesideTheBuiltInWorkloads) {
  expect_all_well(program("--workloads smooth --kernel " + shell_quote(shipped("mean_deviation")) +
                          " " + shell_quote(shipped("moving_average")) + " " +
                          shell_quote(shipped("norm_block")) + quickly + " matrices:3x5"));
  EXPECT_EQ(report()["advice"].size(), 2 * 4);
}

TEST_F(OnDevice, ATableIsSetUpAndThePrintedProgramRuns) {
  const std::string kernel = "--kernel " + shell_quote(shipped("neighbours"));
  expect_all_well(program(kernel + quickly));
  ASSERT_EQ(program(kernel + surely_in("sliced")), 0) << output;
  ASSERT_EQ(report()["advice"][0]["layout"], "sliced") << output;
  expect_program_to_run("neighbours");
}

TEST_F(OnDevice, AStructRanksUnderAllFieldsWhateverItsMembers) {
  write("mine.cu", "struct element { char tag; float3 at; short ids[3]; double weight; };\n" +
                       kernel_with("for (unsigned i = 0; i < row.size(); ++i) {\n"
                                   "  out[r] += row[i].at.y + row[i].ids[2] + row[i].tag;\n"
                                   "  layouts::field<&element::weight>(row[i]) += i;\n}"));
  // The few rows, and the textbook recipe, are laid out by the host.
  for (const std::string size : {"--size 8MiB", "--rows 50 --recipes all"}) {
    ASSERT_EQ(program("--kernel mine.cu --quick --passes 3 --json report.json --shape uniform:0-60 "
                      "--layouts flattened,padded,sorted_sliced " +
                      size),
              0)
        << output;
    std::set<json> ranked;
    for (const json all = report(); const json& each : all["advice"][0]["ranking"])
      ranked.insert(json::array({each["layout"], each["fields"]}));
    EXPECT_EQ(ranked.size(), 9) << output;
  }
}

TEST_F(OnDevice, StructsWithPaddingChangeInPlace) {
  expect_all_well(
      measure("struct element { char tag; double weight; short id; };\nstruct total { bool any; "
              "double sum; };\n" +
                  kernel_with("double sum = 0;\nfor (unsigned i = 0; i < row.size(); ++i) {\n"
                              "  const element e = row[i]; sum += e.weight / 3; row[i] = {e.tag, "
                              "sum, short(e.id + 1)};\n}\n"
                              "out[r] = {row.size() > 0, sum};",
                              "total"),
              "--recipes all --source flat --shape matrices:3x5"));
}

TEST_F(OnDevice, ABlockOf1024SharesARowWithAtomics) {
  expect_all_well(measure(R"(
using element = short;
constexpr int threads_per_row = 1024;
constexpr int shared_bytes_per_thread = sizeof(float);
__device__ unsigned launches;
template <class Rows>
__global__ void kernel(Rows rows, float* out) {
  extern __shared__ float staged[];
  const size_t r = layouts::row_for(rows, blockIdx.x);
  staged[threadIdx.x] = threadIdx.x < rows[r].size() ? rows[r][threadIdx.x] / 7.F : 0;
  __syncthreads();
  if (threadIdx.x < 64) atomicAdd(&out[r], staged[63 - threadIdx.x]);
  if (r == 0 && threadIdx.x == 0) atomicAdd(&out[r], 1000.F * launches++);
})"));
}

TEST_F(OnDevice, AKernelIsSkippedWhereItDoesNotCompile) {
  ASSERT_EQ(measure(kernel_with("if (row.size() > 0) out[r] = row.elements[0];")), 0) << output;
  EXPECT_EQ(layouts_where("skipped"), (layout_set{"sliced", "sorted_sliced", "transposed"}));
  EXPECT_TRUE(has(output, "mine.cu(7)"));
}

TEST_F(OnDevice, AKernelThatIgnoresRowForIsTold) {
  std::string text = kernel_with("out[r] = row.size() > 0 ? row[0] : 0;");
  const std::string call = "layouts::row_for(rows, n)";
  write("mine.cu", text.replace(text.find(call), call.size(), "n"));
  ASSERT_EQ(program("--kernel mine.cu" + surely_in("sorted_sliced")), 0) << output;
  EXPECT_TRUE(has(output, "It does not call layouts::row_for"));
}

TEST_F(OnDevice, AKernelWithNoEffectIsRefused) {
  EXPECT_EQ(measure(kernel_with("")), 2);
  EXPECT_TRUE(has(output, "mine.cu has no effect"));
}

TEST_F(OnDevice, AKernelThatDisagreesFails) {
  EXPECT_EQ(measure(kernel_with("if (row.size() > 1) out[r] = (&row[0])[1];")), 1) << output;
  EXPECT_EQ(layouts_where("failed"), (layout_set{"sliced", "sorted_sliced", "transposed"}));
}

TEST_F(OnDevice, AFaultNamesItsLayoutAndKeepsTheReport) {
  EXPECT_EQ(
      measure(kernel_with("if (row.size() > 1 && &row[1] != &row[0] + 1) __trap();\nout[r] = 1;",
                          "int"),
              "--layouts flattened,sliced"),
      1);
  EXPECT_TRUE(has(output, "mine.cu faults on sliced"));
  EXPECT_EQ(layouts_where("ok"), layout_set{"flattened"});
}

TEST_F(OnDevice, CtrlCEndsASlowKernel) {
  // It would take about half a minute.
  write(
      "mine.cu",
      kernel_with("for (int i = 0; n == 0 && i < 30000; ++i) __nanosleep(1000000);\nout[r] = 1;"));
  // An alarm makes `timeout` interrupt it, and kill it if it has not ended ten seconds later.
  const std::string start = "timeout --preserve-status -s INT -k 10 300 " + shell_quote(PROGRAM) +
                            " --kernel mine.cu --phases kernels" + quickly;
  EXPECT_EQ(shell(start + " & until grep -q measuring output || ! kill -0 $!; do sleep 0.1; done; "
                          "sleep 2; kill -ALRM $!; wait $!"),
            1)
      << output;
  EXPECT_EQ(report()["complete"], false);
}

}  // namespace
}  // namespace layoutbench
