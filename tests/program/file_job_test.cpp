// Measuring, checking and advising on kernel files, with host functions in place of the GPU's code.
#include <map>
#include <sstream>

#include "benchmarks/advice/kernel_reasons.hpp"
#include "benchmarks/measure/file_kernel.hpp"
#include "benchmarks/output/tables.hpp"
#include "benchmarks/suite.hpp"
#include "layouts/all.cuh"
#include "tests/program/support.hpp"

namespace layoutbench {
namespace {

template <class... Members>
value_format format_of(unsigned alignment, Members... runs_of_tags) {
  std::vector<std::byte> tags;
  (tags.insert(tags.end(), runs_of_tags.second, static_cast<std::byte>(runs_of_tags.first)), ...);
  return {{static_cast<unsigned>(tags.size()), alignment, 0}, tags};
}

value_format one_float() { return format_of(4, std::pair{member_tag::f32, 4}); }

template <class T>
std::string disagreement(const value_format& format, const std::vector<T>& found,
                         const std::vector<T>& expected, double relative = 0) try {
  format.agreement(relative).compare(std::as_bytes(std::span(found)),
                                     std::as_bytes(std::span(expected)));
  return "";
} catch (const wrong_result& why) {
  return why.what();
}

TEST(ValueFormat, FloatsMayRoundButNothingMore) {
  const auto compare = [](const std::vector<float>& found, const std::vector<float>& expected) {
    return disagreement(one_float(), found, expected);
  };
  EXPECT_EQ(compare({1000.05F, NAN, INFINITY}, {1000, -NAN, INFINITY}), "");
  EXPECT_EQ(compare({1, 1001}, {1, 1000}), "value 1 is 1001 against 1000");
  EXPECT_NE(compare({NAN}, {1}), "");
  EXPECT_NE(compare({1e38F}, {INFINITY}), "");
  // A sum that cancels is judged by its neighbours' size, but one huge neighbour excuses nothing.
  EXPECT_EQ(compare({100, 1e-3F, 100}, {100, 0, 100}), "");
  EXPECT_NE(compare({1e30F, 2, 1}, {1e30F, 1, 1}), "");
  EXPECT_TRUE(has(compare({1, std::bit_cast<float>(0xa5a5a5a5), 1}, {1, 0, 1}), "unwritten"));
  EXPECT_EQ(disagreement<float>(one_float(), {1001}, {1000}, 0.01), "");
}

TEST(ValueFormat, IntegersAreExactAndPaddingIsIgnored) {
  struct record {
    std::int32_t id;
    std::int32_t padding;
    double weight;
  };
  const value_format format =
      format_of(8, std::pair{member_tag::i32, 4}, std::pair{member_tag::padding, 4},
                std::pair{member_tag::f64, 8});
  const std::vector<record> expected{{1'000'000'000, 0, 1}};
  EXPECT_EQ(disagreement(format, {{1'000'000'000, 7, 1 + 1e-12}}, expected), "");
  EXPECT_TRUE(has(disagreement(format, {{1'000'000'001, 0, 1}}, expected), "the int at byte 0"));
  EXPECT_TRUE(
      has(disagreement(format, {{1'000'000'000, 0, 1 + 1e-8}}, expected), "double at byte 8"));

  std::vector<record> filled(100);
  format.fill(std::as_writable_bytes(std::span(filled)), 1);
  for (const record& each : filled) {
    for (const double size : {std::abs(each.weight), std::abs(1.0 * each.id)})
      EXPECT_TRUE(size >= 1 && size <= 31) << size;
  }
}

TEST(ValueFormat, KnowsShortFloats) {
  const value_format half = format_of(2, std::pair{member_tag::f16, 2});
  const value_format bfloat = format_of(2, std::pair{member_tag::bf16, 2});
  EXPECT_EQ(disagreement<std::uint16_t>(half, {0xc200}, {0x3c00}), "value 0 is -3 against 1");
  EXPECT_EQ(disagreement<std::uint16_t>(bfloat, {0x4040}, {0x3f80}), "value 0 is 3 against 1");
  EXPECT_EQ(disagreement<std::uint16_t>(half, {0x3c01}, {0x3c00}), "");
  std::vector<std::uint16_t> halves(50);
  std::vector<float> floats(50);
  half.fill(std::as_writable_bytes(std::span(halves)), 3);
  one_float().fill(std::as_writable_bytes(std::span(floats)), 3);
  for (std::size_t i = 0; i < halves.size(); ++i) {
    EXPECT_TRUE(has(disagreement<std::uint16_t>(half, {halves[i]}, {0}),
                    "is " + std::to_string(static_cast<int>(floats[i])) + " against"));
  }
}

TEST(BlockSizes, FollowTheFileAndTheKernel) {
  using sizes = std::vector<unsigned>;
  const kernel_limits plain{32, 1024, 0, 48 << 10};
  const kernel_limits with_shared{32, 1024, 1024, 47 << 10};
  EXPECT_EQ(block_sizes({.threads_per_row = 32}, plain, 9), (sizes{64, 128, 256, 512}));
  EXPECT_EQ(block_sizes({.threads_per_row = 1}, with_shared, 9), (sizes{64, 128, 256}));
  EXPECT_EQ(block_sizes({.threads_per_row = 128}, plain, 9), sizes{128});
  EXPECT_EQ(block_sizes({.threads_per_row = 1, .threads_per_block = 96}, plain, 9), sizes{96});
  EXPECT_EQ(block_sizes({.threads_per_row = 1}, {32, 128, 0, 0}, 9), (sizes{64, 128}));
  EXPECT_EQ(block_sizes({.threads_per_row = 1, .shared_bytes_per_thread = 512}, plain, 9),
            sizes{64});
  EXPECT_THROW(block_sizes({.threads_per_row = 1024}, {128, 512, 0, 0}, 9), skipped);
}

/// What the kernel of one test sees of one thread.
struct thread {
  std::string_view layout;
  unsigned block_size;
  std::size_t index;
  layouts::strided_row<float> row;  // empty past the last
  bool has_row;
  float* out;
  int& variable;

  [[nodiscard]] float sum() const {
    float total = 0;
    for (std::size_t i = 0; i < row.size(); ++i) total += row[i];
    return total;
  }
};

using host_kernel = std::function<void(const thread&)>;

/// Its symbols are the layouts' names.
class host_module final : public device_module {
 public:
  explicit host_module(host_kernel run) : run_(std::move(run)) {}

  const void* kernel(const std::string& symbol) override { return &symbol; }
  kernel_limits limits(const void* /*kernel*/) override { return {20, 1024, 0, 0, 1000}; }
  std::span<std::byte> variable(const std::string& /*symbol*/) override {
    return std::as_writable_bytes(std::span(&variable_, 1));
  }

  void launch(const void* kernel, const grid& size,
              std::initializer_list<const void*> arguments) override {
    const auto& symbol = *static_cast<const std::string*>(kernel);
    const void* const* argument = arguments.begin();
    if (symbol == "survey") {
      **static_cast<warp_totals* const*>(argument[2]) = {1 << 20, 1, 1};
    } else if (symbol == "sliced") {
      run_on<layouts::sliced_view<float>>(size, argument);
    } else if (symbol == "padded") {
      run_on<layouts::padded_view<float>>(size, argument);
    } else {
      run_on<layouts::flattened_view<float>>(size, argument);
    }
  }

 private:
  template <class View>
  void run_on(const grid& size, const void* const* argument) {
    const View& view = *static_cast<const View*>(argument[0]);
    for (std::size_t n = 0; n < size.blocks * size.threads; ++n) {
      layouts::strided_row<float> row{};
      if (n < view.rows())
        row = {&view[n][0], view[n].size(), static_cast<std::size_t>(&view[n][1] - &view[n][0])};
      run_({View::name, size.threads, n, row, n < view.rows(),
            *static_cast<float* const*>(argument[1]), variable_});
    }
  }

  host_kernel run_;
  int variable_ = 0;
};

class FileJob : public testing::Test {
 protected:
  FileJob() {
    file.path = "mine.cu";
    file.name = "mine";
    file.facts.threads_per_row = 1;
    file.element = one_float();
    file.result = one_float();
    file.element_name = "float";
    file.variables = {"variable"};
    for (const layout_entry& entry : cases.layouts) {
      if (entry.type == typeid(float) && !entry.on_device && contains(asked.layouts, entry.name))
        file.builds.push_back({view_kind(entry), "", entry.name, "survey"});
    }
    cases.workloads.push_back({{"mine", scheduling::none}, typeid(float), nullptr});
  }

  void measure(const host_kernel& kernel) {
    layouts::staging staging({.threads = 1});
    const auto device = make_cpu_backend(staging.threads());
    std::vector<loaded_file> files;
    files.emplace_back(file, std::make_unique<host_module>(kernel), *device);
    const type_entry& type = *std::ranges::find(cases.types, "f32", &type_entry::name);
    bench run{asked, cases, type, *device, staging, files};
    run.allowed.longest_check_s = 100;
    run.allowed.margin_share = run.allowed.miss_share =
        1e9;  // so that no noise leaves it undecided
    suite all({{run, make_shapes(asked, {4, 0, 1 << 30, 0, 0}).at(0)}});
    all.measure();
    ending = all.so_far();
  }

  /// What became of the kernel on each layout: "ok", or the reason.
  [[nodiscard]] std::map<std::string, std::string> outcomes() const {
    std::map<std::string, std::string> found;
    for (const result& each : ending.found.results) {
      if (each.workload == "mine") found[each.layout] = each.verified ? "ok" : each.reason;
    }
    return found;
  }

  /// Expects checked advice from all the layouts, and returns the result in one of them.
  [[nodiscard]] result expect_all_well() const {
    for (const auto& [layout, outcome] : outcomes()) EXPECT_EQ(outcome, "ok") << layout;
    const recommendation& advice = ending.found.advice.at(0);
    EXPECT_EQ(advice.ranking.size(), 3);
    EXPECT_TRUE(advice.measured_s);
    EXPECT_TRUE(has(advice.code, "int main()"));
    return *std::ranges::find(ending.found.results, "mine", &result::workload);
  }

  registry cases = built_in();
  options asked{.shapes = {"uniform:2-9"},
                .rows = 100,
                .layouts = {"flattened", "padded", "sliced"},
                .recipes = {"tuned"},
                .workloads = {"mine"},
                .schedules = {"auto"},
                .phases = {"transfers", "kernels"},
                .cache = "warm",
                .passes = 4,
                .quick = true};
  kernel_file file;
  suite_outcome ending;
};

void sum_row(const thread& own) {
  if (own.has_row) own.out[own.index] = own.sum();
}

TEST_F(FileJob, RanksAKernelThatReads) {
  measure(sum_row);
  const result taken = expect_all_well();
  EXPECT_FALSE(taken.in_place);
  EXPECT_FALSE(taken.launch.value_or(launch_facts{}).restored);
  EXPECT_EQ(taken.bytes, ending.found.shapes[0].payload_bytes + std::size_t{100} * (4 + 4));
  std::ostringstream text;
  print_report(text, ending.found);
  EXPECT_TRUE(has(text.str(), "idle lanes  cache lines per load"));
}

TEST_F(FileJob, EveryPassGetsTheDataAsItWas) {
  file.result.reset();
  int stale = 0;
  measure([&](const thread& own) {
    if (!own.has_row) return;
    if (own.index == 0) stale += own.variable++;
    stale += std::abs(own.row[0]) > 31 ? 1 : 0;
    own.row[0] *= 100;
  });
  EXPECT_TRUE(expect_all_well().in_place);
  EXPECT_EQ(stale, 0);
}

TEST_F(FileJob, ARunMayHaveSeveralUploads) {
  std::map<std::size_t, std::size_t> launches;
  for (const std::size_t uploads : {2, 500}) {
    asked.uploads = uploads;
    measure([&](const thread& own) {
      if (own.index == 0) ++launches[uploads];
      if (own.has_row) own.out[own.index] = own.row[0] *= 3;
    });
    EXPECT_TRUE(expect_all_well().in_place);
    EXPECT_EQ(ending.found.advice.at(0).uploads, uploads);
  }
  EXPECT_GE(launches[500], 500 * asked.passes);
}

TEST_F(FileJob, AKernelMayAddToItsResults) {
  measure([](const thread& own) { own.out[0] += own.sum() * own.sum(); });
  EXPECT_TRUE(expect_all_well().launch.value_or(launch_facts{}).restored);
}

TEST_F(FileJob, WritingZerosIsAnEffect) {
  measure([](const thread& own) {
    if (own.has_row) own.out[own.index] = 0;
  });
  EXPECT_FALSE(expect_all_well().in_place);
}

TEST_F(FileJob, AKernelWithNoEffectIsRefused) {
  EXPECT_TRUE(has(usage_error_of([&] { measure([](const thread&) {}); }), "mine.cu has no effect"));
  file.result.reset();
  EXPECT_TRUE(has(usage_error_of([&] { measure([](const thread& own) { ++own.variable; }); }),
                  "not to __device__ variables"));
}

TEST_F(FileJob, ALayoutThatDisagreesFailsAndIsNotRanked) {
  measure([](const thread& own) {
    if (own.has_row) own.out[own.index] = own.row.first[1];  // wrong where rows are interleaved
    if (own.layout == "padded" && own.index == 7) own.row[0] = 99;
  });
  EXPECT_EQ(outcomes()["flattened"], "ok");
  EXPECT_TRUE(has(outcomes()["sliced"], "it disagrees with flattened: in `out`"));
  EXPECT_TRUE(has(outcomes()["padded"], "it disagrees with flattened: in row 7"));
  EXPECT_EQ(ending.found.advice.at(0).ranking.size(), 1);
}

TEST_F(FileJob, ResultsMustNotDependOnTheBlockSizeOrOnChance) {
  const host_kernel by_block = [](const thread& own) {
    own.out[own.index / own.block_size] += own.sum();
  };
  measure(by_block);
  EXPECT_TRUE(has(outcomes()["flattened"], "blocks of 128 threads disagree with blocks of 64"));
  EXPECT_TRUE(ending.found.advice.empty());
  file.facts.threads_per_block = 64;
  measure(by_block);
  EXPECT_EQ(expect_all_well().launch.value_or(launch_facts{}).threads_per_block, 64);

  float runs = 0;
  measure([&](const thread& own) { own.out[0] = ++runs; });
  EXPECT_TRUE(has(outcomes()["flattened"], "Look for a race"));
}

TEST_F(FileJob, WritingPastTheResultsFails) {
  measure([](const thread& own) { own.out[own.index] = own.sum(); });
  EXPECT_TRUE(has(outcomes()["flattened"], "past the end of `out`"));
}

TEST_F(FileJob, AFaultNamesItsLayoutAndKeepsWhatWasMeasured) {
  measure([](const thread& own) {
    if (own.layout == "padded") throw layouts::error("an illegal memory access");
    sum_row(own);
  });
  EXPECT_TRUE(
      has(ending.fatal_error, "mine.cu faults on padded, in blocks of 64 threads: an illegal"));
  EXPECT_EQ(outcomes()["flattened"], "ok");
  EXPECT_FALSE(ending.found.complete);
}

TEST_F(FileJob, ALayoutThatDoesNotCompileIsSkippedEvenIfItIsTheReference) {
  for (kernel_build& build : file.builds) {
    if (build.view.layout == "flattened") build.error = "mine.cu(3): error";
  }
  measure(sum_row);
  EXPECT_EQ(outcomes()["flattened"], "it does not compile: mine.cu(3): error");
  EXPECT_EQ(ending.found.advice.at(0).ranking.size(), 2);
}

class KernelReasons : public testing::Test {
 protected:
  KernelReasons() {
    found.results.reserve(2);
    for (const char* layout : {"flattened", "sorted_sliced"}) {
      result& each = found.results.emplace_back();
      each.layout = layout;
      each.workload = "mine";
      each.time.median_s = 1e-3;
      each.device_bytes = 68'000'000;
      each.table_bytes = 4'000'000;
      each.launch = {1, 256, 20, 0, 250'000, false, {0.02, 1}};
    }
  }

  std::string said_of(const std::string& winner) {
    recommendation advice;
    advice.layout = winner;
    advice.workload = "mine";
    return join(kernel_reasons(advice, cases_of(found, ""), data), "\n");
  }
  result& plain() { return found.results[0]; }
  result& sorted() { return found.results[1]; }

  findings found;
  shape_summary data{
      .rows = 1'000'000, .elements = 16'000'000, .max_length = 31, .payload_bytes = 64'000'000};
};

TEST_F(KernelReasons, NameOnlyWhatFavoursTheWinner) {
  EXPECT_EQ(said_of("flattened"), "A pass takes 1.00 ms, and about the same in every layout.");
  plain().time.median_s = 4e-3;
  EXPECT_TRUE(has(said_of("sorted_sliced"), "4.00x as long; coalescing, idle lanes"));
  plain().launch = {1, 256, 40, 0, 250'000, false, {0.48, 16}};
  plain().table_bytes = 16'000'000;
  plain().device_bytes = 160'000'000;
  for (const char* reason :
       {"1.0 cache lines per warp against 16.0", "2% of its lanes are idle against 48%",
        "0% of its memory is padding against 50%",
        "4 bytes of pointers and offsets per row against 16", "20 registers against 40"}) {
    EXPECT_TRUE(has(said_of("sorted_sliced"), reason));
  }
  EXPECT_TRUE(has(said_of("flattened"), "gains too little"));
}

TEST_F(KernelReasons, BlameTheThreadsWhereNoLayoutCanHelp) {
  data.max_length = 1'000'000;
  EXPECT_TRUE(has(said_of("flattened"), "One thread per row is itself the bottleneck"));
  data.max_length = 31;
  plain().launch = {256, 256, 20, 0, 250'000, false, {0.94, 1}};
  EXPECT_TRUE(has(said_of("flattened"), "Giving a row 256 threads leaves 94% of the lanes idle"));
}

TEST_F(KernelReasons, CompareWithAnotherFileAtItsBest) {
  for (const auto& [layout, seconds] : {std::pair{"flattened", 5e-3}, {"sorted_sliced", 2e-3}}) {
    result other = plain();
    other.layout = layout;
    other.workload = "other";
    other.time.median_s = seconds;
    found.results.push_back(other);
  }
  EXPECT_TRUE(has(said_of("flattened"),
                  "At its best, in sorted_sliced, a pass of other takes 2.00 ms: 2.00x as long"));
}

TEST_F(KernelReasons, TellWhatIgnoringRowForLoses) {
  sorted().launch = {1, 256, 20, 0, 250'000, false, {0.48, 29}, warp_use{0.02, 1}};
  EXPECT_TRUE(has(said_of("flattened"), "48% of the lanes idle and 29.0 cache lines"));
  EXPECT_TRUE(has(said_of("flattened"), "would make that 2% and 1.0"));
}

}  // namespace
}  // namespace layoutbench
