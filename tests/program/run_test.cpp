// The whole program, with layouts and workloads that go wrong on purpose.
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "benchmarks/common/sampler.hpp"
#include "benchmarks/extend.cuh"
#include "benchmarks/input/questions.hpp"
#include "tests/library/shapes.hpp"
#include "tests/program/support.hpp"

namespace layoutbench {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

/// Transfers and kernels agree with each other, but rows 2k and 2k + 1 share their storage.
struct overlapping_view : layouts::padded_view<float> {
  static constexpr const char* name = "overlapping";
  static overlapping_view allocate(const layouts::extent& shape, layouts::arena& memory) {
    return {padded_view::allocate(shape, memory)};
  }
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): this is the fault
  layouts::contiguous_row<float> operator[](std::size_t row) const {
    return {values + offset(row / 2), lengths[row]};
  }
};

void (*sabotage)() = nullptr;

/// Writes nothing, after whatever `sabotage` does.
struct lazy : workloads::reduce {
  static constexpr workload_traits traits{"lazy", scheduling::reduction};
  template <class View>
  static void run(const View& /*view*/, const kernel_call& /*call*/) {
    if (sabotage != nullptr) sabotage();
  }
};

/// Fails unless a reset comes before each launch.
struct once_only : workloads::reduce {
  static constexpr workload_traits traits{"once_only", scheduling::none};
  template <class View>
  static ready_kernel set_up(const View& view, const kernel_call& call) {
    const auto fresh = std::make_shared<bool>(false);
    const auto launch = [=] {
      if (!std::exchange(*fresh, false)) throw wrong_result("it was not reset");
      run(view, call);
    };
    return {.launch = launch, .reset = [=] { *fresh = true; }};
  }
};

/// What the next two workloads get wrong.
enum class fault : std::uint8_t { none, too_far, skips_empty_rows, drops_one, outside };
fault planted = fault::none;

/// Sums thirds in single precision, against a reference in double.
struct thirds {
  static constexpr workload_traits traits{"thirds", scheduling::by_row};

  static problem prepare(typed_rows<float>& rows, const shape_summary& shape,
                         std::uint64_t /*seed*/) {
    problem made = result_per_row(rows, shape, [](std::span<const float> row) {
      return static_cast<float>(std::accumulate(row.begin(), row.end(), 0.0) / 3);
    });
    made.check = within<float>({.relative = 1e-5, .absolute = 1e-3});
    return made;
  }

  template <class View>
  static void run(const View& view, const kernel_call& call) {
    for (std::size_t row = 0; row < view.rows(); ++row) {
      if (planted == fault::skips_empty_rows && view[row].size() == 0) continue;
      call.output<float>()[row] =
          layouts::fold(view[row], planted == fault::too_far ? 0.01F : 0.0F,
                        [](float sum, float value) { return sum + value / 3; });
    }
  }
};

/// A filter, which puts its rows elsewhere than the reference does.
struct positives {
  static constexpr workload_traits traits{"positives", scheduling::by_row};

  static problem prepare(typed_rows<float>& rows, const shape_summary& shape,
                         std::uint64_t /*seed*/) {
    return row_per_row(rows, shape, [](std::span<const float> row) {
      std::vector<float> kept(row.begin(), row.end());
      std::erase_if(kept, [](float value) { return value < 0; });
      return kept;
    });
  }

  template <class View>
  static void run(const View& view, const kernel_call& call) {
    const jagged_output<float> out(call.output_bytes, view.rows());
    for (std::size_t row = 0; row < view.rows(); ++row) {
      out.starts[row] = call.input<std::size_t>()[row];
      out.lengths[row] = 0;
      for (std::uint32_t i = 0; i < view[row].size(); ++i) {
        if (view[row][i] > 0) out.values[out.starts[row] + out.lengths[row]++] = view[row][i];
      }
      if (planted == fault::drops_one && out.lengths[row] > 9) --out.lengths[row];
      if (planted == fault::outside) out.starts[row] = SIZE_MAX;
    }
  }
};

template <class Workload>
void add_on_flattened(registry& cases) {
  detail::add_reference<Workload, float>(cases);
  detail::add_kernels_everywhere<Workload>(cases,
                                           layouts::type_list<layouts::flattened_view<float>>{});
}

class Program : public testing::Test {
 protected:
  void SetUp() override {
    fs::create_directories(folder);
    sabotage = nullptr;
    planted = fault::none;
  }
  void TearDown() override { fs::remove_all(folder); }

  /// In a process of its own, since Google Benchmark's flags, signals and CUDA's errors all stick.
  int run_with(const std::string& arguments) {
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) {
      std::signal(SIGHUP, SIG_DFL);  // whatever the tests were started under
      registry cases = built_in();
      if (extended) {
        add_layout<overlapping_view>(cases);
        add_on_flattened<lazy>(cases);
        add_on_flattened<once_only>(cases);
        add_on_flattened<thirds>(cases);
        add_on_flattened<positives>(cases);
      }
      std::istringstream text("layoutbench --quick --json " + path.string() + " " + arguments);
      const names words{std::istream_iterator<std::string>(text), {}};
      std::vector<const char*> pointers;
      for (const std::string& word : words) pointers.push_back(word.c_str());
      if (std::freopen((folder / "out").c_str(), "w", stdout) == nullptr) _exit(99);
      _exit(run(static_cast<int>(pointers.size()), pointers.data(), cases));
    }
    int status = 0;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  int run_on_cpu(const std::string& arguments) {
    return run_with("--device cpu --size 64KiB " + arguments);
  }
  [[nodiscard]] json report() const { return json::parse(std::ifstream(path)); }

  /// The values that a field takes in the results with this status.
  [[nodiscard]] std::set<json> values(const std::string& field, const std::string& status) const {
    std::set<json> found;
    for (const json all = report(); const json& each : all["results"]) {
      if (each["status"] == status) found.insert(each[field]);
    }
    return found;
  }

  bool extended = true;
  const std::string real_layouts =
      " --layouts "
      "pointer_structs,double_pointer,pitched,flattened,embedded,padded,transposed,sliced"
      " --workloads scale,reduce,matvec,walk,smooth,gather,chase ";
  fs::path folder = fs::temp_directory_path() / ("layoutbench_run_" + std::to_string(getpid()));
  fs::path path = folder / "report.json";
};

TEST_F(Program, MeasuresAndVerifiesEveryType) {
  for (const std::string type : {"u8", "i32", "f32", "f64"}) {
    ASSERT_EQ(
        run_on_cpu("--cache warm --shape uniform:0-40 matrices:3x5 --type " + type + real_layouts),
        0)
        << type;
    EXPECT_EQ(report()["context"]["backend"], "cpu");
    EXPECT_EQ(values("layout", "ok").size(), 8);
    EXPECT_EQ(values("verified", "ok"), std::set<json>{true});
    EXPECT_TRUE(values("layout", "skipped").empty());
    EXPECT_EQ(report()["advice"].size(), 6 + 7);
  }
}

TEST_F(Program, MultipliesMixedMatricesInEveryLayout) {
  std::ofstream(folder / "sizes") << "3 4\n0 2\n9 1\n";
  ASSERT_EQ(run_on_cpu("--cache warm --workloads matvec,matmul --layouts "
                       "flattened,pitched,embedded,double_pointer,pointer_structs,sorted_sliced "
                       "--shape matrices:2-8x3-9 matrices:" +
                       (folder / "sizes").string()),
            0);
  EXPECT_EQ(values("layout", "ok").size(), 6);
  EXPECT_EQ(values("verified", "ok"), std::set<json>{true});
  EXPECT_TRUE(values("layout", "skipped").empty());
  EXPECT_EQ(report()["advice"].size(), 4);
  EXPECT_EQ(report()["shapes"][0]["min_width"], 3);
}

TEST_F(Program, NormalizesOnlyWhenAsked) {
  ASSERT_EQ(run_on_cpu("--shape fixed:4 --layouts flattened --phases kernels "
                       "--benchmark_filter=scale|normalize"),
            0);
  EXPECT_EQ(values("workload", "ok"), std::set<json>{"scale"});
  for (const std::string more : {"--type f32 --passes 30", "--type f64 --passes 31"}) {
    ASSERT_EQ(run_on_cpu("--cache warm --shape uniform:0-40 matrices:3x5 --workloads normalize "
                         "--benchmark_filter=-overlapping " +
                         more),
              0);
    EXPECT_EQ(values("layout", "ok").size(), built_in_layouts().size());
    EXPECT_EQ(report()["advice"].size(), 2);
  }
}

TEST_F(Program, SortsAndAppendsFromAFreshStartInEachPass) {
  ASSERT_EQ(run_on_cpu("--shape uniform:0-40 --layouts flattened,padded --recipes tuned --passes 3 "
                       "--workloads sort,append,once_only --phases kernels"),
            0);
  EXPECT_EQ(values("workload", "ok"), (std::set<json>{"sort", "append", "once_only"}));
  std::map<std::string, std::size_t> padded_bytes;
  for (const json all = report(); const json& each : all["results"]) {
    if (each["layout"] == "padded" && each["status"] == "ok")
      padded_bytes[each["workload"]] = each["device_bytes"];
  }
  EXPECT_GT(padded_bytes["append"], padded_bytes["sort"]);  // by its reserve
}

TEST_F(Program, AdvisesOnSeveralUploads) {
  ASSERT_EQ(run_on_cpu("--shape uniform:0-40 --layouts sliced --workloads scale,reduce,smooth "
                       "--passes 3 --uploads 4"),
            0);
  EXPECT_EQ(report()["advice"].size(), 3);
  EXPECT_EQ(report()["advice"][0]["uploads"], 4);
  EXPECT_EQ(run_on_cpu("--uploads 0"), 2);
}

TEST_F(Program, SetsTransfersAgainstTheLowerOfTheirLimits) {
  ASSERT_EQ(run_on_cpu("--shape giant --layouts flattened --phases transfers"), 0);
  const json found = report();
  for (const json& each : found["results"]) {
    const std::string phase = each["phase"];
    ASSERT_EQ(each["binding_limit"].is_null(), !phase.ends_with("load"));
    if (!phase.ends_with("load")) continue;
    const double host = each["host_read_gbps"];
    const double link = found["ceilings"][phase + "_gbps"];
    const double gbps = each["bytes"].get<double>() / each["median_s"].get<double>() / 1e9;
    EXPECT_EQ(each["binding_limit"]["name"], host < link ? "host" : "link");
    EXPECT_NEAR(each["binding_limit"]["fraction"].get<double>() * std::min(host, link) / gbps, 1,
                1e-4);
  }
}

TEST_F(Program, TheSuiteAsksEachQuestionOfTheFiveLayouts) {
  extended = false;
  ASSERT_EQ(run_on_cpu("--cache warm"), 0);
  const json found = report();
  EXPECT_EQ(found["shapes"].back()["name"], "fixed:5@4rows");
  EXPECT_EQ(found["shapes"].back()["rows"], 4);
  std::size_t questions = 0;
  for (const topic& each : suite_topics({})) questions += each.asked.workloads.size();
  EXPECT_EQ(found["advice"].size(), questions);
  std::set<json> ranked;
  for (const json& each : found["advice"][0]["ranking"]) ranked.insert(each["layout"]);
  EXPECT_EQ(ranked, (std::set<json>{"flattened", "pitched", "embedded", "double_pointer",
                                    "pointer_structs"}));
}

TEST_F(Program, ChoosingCasesLeavesTheSuiteForTheStandardShapes) {
  extended = false;
  ASSERT_EQ(run_on_cpu("--cache warm --layouts sliced --workloads gather"), 0);
  EXPECT_EQ(report()["advice"].size(), 6);
  EXPECT_EQ(values("recipe", "ok").size(), 2);
}

TEST_F(Program, AFaultyLayoutFailsAndIsNeverRanked) {
  ASSERT_EQ(
      run_on_cpu("--shape uniform:1-9 fixed:4 --layouts flattened,overlapping --workloads reduce"),
      1);
  EXPECT_EQ(values("layout", "failed"), std::set<json>{"overlapping"});
  EXPECT_EQ(values("median_s", "failed"), std::set<json>{nullptr});
  const json found = report();
  ASSERT_EQ(found["advice"].size(), 2);
  for (const json& advice : found["advice"]) EXPECT_EQ(advice["ranking"].size(), 2);
}

TEST_F(Program, AKernelThatWritesNothingFails) {
  ASSERT_EQ(run_on_cpu("--shape fixed:4 --layouts flattened --workloads reduce,lazy"), 1);
  EXPECT_EQ(values("workload", "failed"), std::set<json>{"lazy"});
}

TEST_F(Program, AWorkloadMayStateATolerance) {
  const std::string arguments = "--shape uniform:0-40 --layouts flattened --workloads thirds";
  ASSERT_EQ(run_on_cpu(arguments), 0);
  EXPECT_EQ(values("tolerance", "ok"),
            (std::set<json>{nullptr, {{"relative", 1e-5}, {"absolute", 1e-3}}}));
  for (const fault each : {fault::too_far, fault::skips_empty_rows}) {
    planted = each;
    ASSERT_EQ(run_on_cpu(arguments), 1);
    EXPECT_TRUE(has(*values("reason", "failed").begin(), "where the reference has"));
  }
}

TEST_F(Program, AWorkloadsOutputMayBeJagged) {
  const std::string arguments = "--shape uniform:0-40 --layouts flattened --workloads positives";
  ASSERT_EQ(run_on_cpu(arguments), 0);
  EXPECT_EQ(report()["advice"].size(), 1);
  for (const auto& [each, reason] :
       {std::pair{fault::drops_one, "its length differs"}, {fault::outside, "lies outside"}}) {
    planted = each;
    ASSERT_EQ(run_on_cpu(arguments), 1);
    EXPECT_TRUE(has(*values("reason", "failed").begin(), reason));
  }
}

TEST_F(Program, SkipsWhatCannotFit) {
  ASSERT_EQ(
      run_with(
          "--device cpu --size 2MiB --shape giant --layouts embedded,padded --workloads reduce"),
      0);
  EXPECT_TRUE(values("layout", "ok").empty());
  EXPECT_EQ(values("reason", "skipped").size(), 2);
}

TEST_F(Program, RunningOutOfMemorySkipsOneCase) {
  sabotage = [] { throw layouts::out_of_memory("cudaMalloc(8): out of memory"); };
  ASSERT_EQ(run_on_cpu("--shape fixed:4 fixed:5 --layouts flattened --workloads reduce,lazy"), 0);
  EXPECT_EQ(values("reason", "skipped"), std::set<json>{"cudaMalloc(8): out of memory"});
  EXPECT_EQ(values("shape", "ok").size(), 2);
}

TEST_F(Program, AnEarlyEndKeepsTheOldReportAndWhatWasMeasured) {
  const fs::path earlier = path;
  for (const auto ending : std::initializer_list<void (*)()>{
           [] { std::raise(SIGINT); }, [] { std::raise(SIGTERM); }, [] { std::raise(SIGHUP); },
           [] { throw layouts::error("an illegal memory access was encountered"); }}) {
    std::ofstream(path = earlier) << "\"earlier\"";
    sabotage = ending;
    ASSERT_EQ(run_on_cpu("--shape fixed:4 fixed:5 --layouts flattened --workloads reduce,lazy "
                         "--benchmark_repetitions=2"),
              1);
    EXPECT_EQ(report(), "earlier");
    path = folder / "report.partial.json";
    EXPECT_EQ(report()["complete"], false);
    EXPECT_EQ(values("shape", "ok"), std::set<json>{"fixed:4"});
    EXPECT_TRUE(report()["advice"].empty());
    fs::remove(path);
  }
}

TEST_F(Program, AnInterruptEndsEvenWorkThatCannotStop) {
  sabotage = [] {
    std::raise(SIGINT);
    while (true) pause();
  };
  const fs::path theirs = folder / "theirs.json";
  ASSERT_EQ(
      run_on_cpu("--shape fixed:4 --layouts flattened --workloads reduce,lazy --benchmark_out=" +
                 theirs.string()),
      1);
  EXPECT_EQ(report()["complete"], false);
  EXPECT_EQ(values("workload", "ok"), (std::set<json>{nullptr, "reduce"}));
  EXPECT_EQ(json::parse(std::ifstream(theirs))["benchmarks"].size(), 2 * (7 + 2));
  EXPECT_GT(fs::file_size(folder / "out"), 100);
}

TEST_F(Program, WritesValidJsonWhateverBytesItIsGiven) {
  const fs::path input = folder / "caf\xe9\x01.txt";
  const fs::path theirs = folder / "theirs.json";
  std::ofstream(input) << "3\n1\n";
  ASSERT_EQ(run_on_cpu("--shape " + input.string() +
                       " --benchmark_filter=\xe9.*/padded/tuned/f32/allocate "
                       "--benchmark_context=who=Ren\xe9 --benchmark_out=" +
                       theirs.string()),
            0);
  const json found = json::parse(std::ifstream(theirs));
  EXPECT_TRUE(has(found["benchmarks"][0]["name"], report()["shapes"][0]["name"]));
  EXPECT_EQ(found["context"]["who"], "Ren\uFFFD");
}

TEST_F(Program, TakesGoogleBenchmarksFlags) {
  ASSERT_EQ(run_on_cpu("--shape fixed:4 --benchmark_filter=padded/tuned/f32/kernel/reduce "
                       "--benchmark_repetitions=3"),
            0);
  ASSERT_EQ(report()["results"].size(), 1);
  EXPECT_GE(report()["results"][0]["samples_s"].size(), 3 * 2);
  EXPECT_EQ(run_on_cpu("--benchmark_filter=no_such_case"), 2);
  fs::remove(path);
  EXPECT_EQ(run_on_cpu("--benchmark_list_tests"), 0);
  EXPECT_GT(fs::file_size(folder / "out"), 1000);
  EXPECT_FALSE(fs::exists(path));
}

TEST_F(Program, RefusesADeviceThatIsNotThere) { EXPECT_EQ(run_with("--device 99"), 2); }

TEST_F(Program, RefusesRowsOnTheDeviceWithoutOne) { EXPECT_EQ(run_on_cpu("--source device"), 2); }

class OnDevice : public Program {
 protected:
  void SetUp() override {
    Program::SetUp();
    if (run_with("--device 0 --benchmark_list_tests") == 2) GTEST_SKIP() << "there is no GPU";
  }
};

TEST_F(OnDevice, RowsThatStartThereAreBorrowedOrConverted) {
  for (const std::string type : {"u8", "f64"}) {
    ASSERT_EQ(
        run_with("--device 0 --source device --size 400KiB --shape uniform:0-40 matrices:3x5 "
                 "--workloads scale,reduce,matvec,walk,smooth,gather,chase,normalize --passes 3 "
                 "--benchmark_filter=-overlapping --type " +
                 type),
        0)
        << type;
    EXPECT_EQ(values("layout", "ok").size(), built_in_layouts().size() + 1);
    EXPECT_EQ(values("phase", "ok"),
              (std::set<json>{"allocate", "convert_in", "kernel", "convert_back", "free"}));
    EXPECT_EQ(values("reason", "skipped"), std::set<json>{});
    const json found = report();
    const std::size_t workloads = values("workload", "ok").size() - 1;  // one is null
    EXPECT_EQ(found["advice"].size(), 2 * workloads - 1);               // matvec needs matrices
    for (const json& advice : found["advice"]) {
      EXPECT_EQ(advice["ranking"].size(), built_in_layouts().size() + 1);
      EXPECT_EQ(advice["ranking"][0]["upload_s"], 0);
    }
  }
}

TEST_F(OnDevice, SchedulesRaceUnlessOneIsChosen) {
  const std::string arguments =
      "--device 0 --size 4MiB --shape powerlaw:1.2 --layouts flattened,sliced --workloads "
      "scale,reduce";
  ASSERT_EQ(run_with(arguments), 0);
  for (const json all = report(); const json& each : all["results"]) {
    if (each["phase"] != "kernel" || each["status"] != "ok") continue;
    EXPECT_LE(each["race"].at("winner_s"), each["race"].at("auto_s"));
  }
  ASSERT_EQ(run_with(arguments + " --schedules auto"), 0);
  EXPECT_EQ(values("race", "ok"), std::set<json>{nullptr});
}

TEST_F(OnDevice, RecordsAndArraysSideBySideAreRight) {
  const std::string rows = "--device 0 --size 4MiB --passes 3 --shape uniform:0-300 ";
  ASSERT_EQ(run_with(rows + "giant --type record:8 --schedules all"), 0);
  EXPECT_EQ(values("fields", "ok"), (std::set<json>{"aos", "soa", "tiled"}));
  for (const std::string more : {"--schedules all --peers", "--source device"}) {
    ASSERT_EQ(run_with(rows + "--workloads argmin,spmv --benchmark_filter=-overlapping " + more), 0)
        << more;
    EXPECT_EQ(report()["advice"].size(), 2);
  }
}

TEST_F(OnDevice, ScanSoftmaxAndFilterAreRightAndSoAreTheirPeers) {
  ASSERT_EQ(run_with("--device 0 --size 2MiB --shape uniform:0-300 --phases kernels --peers "
                     "--workloads scan,softmax,filter --benchmark_filter=-overlapping"),
            0);
  EXPECT_EQ(values("workload", "ok"), (std::set<json>{"scan", "softmax", "filter"}));
  const json peers = report()["peers"];
  EXPECT_EQ(std::ranges::count(peers, "ok", [](const json& each) { return each["status"]; }), 3);
}

TEST_F(OnDevice, SortsAppendsAndTheirPeersAreRight) {
  ASSERT_EQ(run_with("--device 0 --size 1MiB --shape uniform:0-60 --recipes tuned --passes 3 "
                     "--workloads sort,append --peers --benchmark_filter=-overlapping|peer.*load"),
            0);
  EXPECT_EQ(report()["advice"].size(), 2);
  ASSERT_EQ(report()["peers"].size(), 4);
  for (const json all = report(); const json& each : all["peers"]) EXPECT_EQ(each["status"], "ok");
}

TEST_F(OnDevice, ATypeIsCompiledOnFirstUse) {
  setenv("XDG_CACHE_HOME", folder.c_str(), /*overwrite=*/1);
  ASSERT_EQ(run_with("--device 0 --size 4MiB --shape uniform:0-40 matrices:3x5 --type f16 "
                     "--passes 3" +
                     real_layouts),
            0);
  EXPECT_EQ(values("layout", "ok").size(), 8);
  EXPECT_EQ(values("type", "ok"), std::set<json>{"f16"});
}

TEST_F(OnDevice, ProductsOfMatricesAndTheirPeersAreRight) {
  for (const std::string source : {"nested --peers", "device"}) {
    ASSERT_EQ(
        run_with(
            "--device 0 --size 100KiB --phases kernels --shape matrices:6x4 matrices:2-5x3-9 "
            "--workloads matmul "
            "--layouts flattened,pitched,embedded,double_pointer,pointer_structs,sliced --source " +
            source),
        0);
    EXPECT_EQ(values("layout", "ok").size(), 6);
  }
}

TEST_F(OnDevice, EveryTypeScheduleAndPeerIsRight) {
  for (const auto& [type, bytes] : {std::pair{"u8", 1}, {"i32", 4}, {"f32", 4}, {"f64", 8}}) {
    std::string shapes = "--shape matrices:3x5 matrices:8x16 matrices:1-4x2-9";
    for (const auto& [name, sizes] : tests::shapes_for(bytes)) {
      if (name != "tiles" && name != "packets and warps") continue;
      const fs::path file = folder / name.substr(0, 5);
      std::ofstream out(file);
      for (const std::uint32_t size : sizes) out << size << '\n';
      shapes += " lengths:" + file.string();
    }
    ASSERT_EQ(run_with(shapes +
                       " --device 0 --size 400KiB --phases kernels --recipes tuned --schedules all "
                       "--peers --type " +
                       type + real_layouts),
              0)
        << type;
    EXPECT_EQ(values("layout", "ok").size(), 8);
    EXPECT_TRUE(has(report()["context"]["versions"]["architecture"], "sm_"));
    EXPECT_EQ(values("schedule", "ok").size(), 6 + 1);
  }
}

TEST(Sampler, SaysWhyItStopped) {
  EXPECT_EQ(sample({0.01, 100, 3, 50}, [] { return 1.0; }).stopped_by, "confidence");
  double next = 0;
  const timing noisy = sample({0.01, 100, 3, 21}, [&] { return ++next; });
  EXPECT_EQ(noisy.stopped_by, "count");
  EXPECT_EQ(noisy.median_s, 11);
  EXPECT_DOUBLE_EQ(noisy.noise.value_or(0), 5.0 / 11);
  const timing capped = sample({0.01, 0, 3, 50}, [] { return 1.0; });
  EXPECT_EQ(capped.stopped_by, "time");
  EXPECT_EQ(capped.samples_s.size(), 3);
  EXPECT_FALSE(capped.noise);
}

}  // namespace
}  // namespace layoutbench
