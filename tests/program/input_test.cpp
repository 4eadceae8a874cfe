// The command line, shape specs, generated shapes and files of lengths.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <sstream>

#include "benchmarks/common/units.hpp"
#include "benchmarks/input/lengths_file.hpp"
#include "benchmarks/input/numbers.hpp"
#include "benchmarks/input/options.hpp"
#include "benchmarks/input/shapes.hpp"
#include "benchmarks/input/sparsity.hpp"
#include "layouts/structure/matrix_sizes.hpp"
#include "tests/program/support.hpp"

namespace layoutbench {
namespace {

using namespace std::string_literals;
using lengths = std::vector<std::uint32_t>;

std::optional<options> try_parse(const names& arguments) {
  std::vector<const char*> argv{"build/layoutbench"};
  for (const auto& argument : arguments) argv.push_back(argument.c_str());
  const catalog known{.layouts = {"pitched", "flattened", "padded"},
                      .workloads = {"scale", "reduce"},
                      .types = {"u8", "f32"},
                      .schedules = {"auto", "thread", "subwarp", "warp", "block", "balanced"}};
  return parse_options(static_cast<int>(argv.size()), argv.data(), known, "1.2.3");
}

/// Splits `command_line` at its spaces.
options parse(const std::string& command_line) {
  std::istringstream words(command_line);
  names arguments;
  for (std::string word; words >> word;) arguments.push_back(word);
  return try_parse(arguments).value_or(options{});
}

std::vector<shape> shapes_of(const std::string& command_line) {
  return make_shapes(parse(command_line), {.element_bytes = 4,
                                           .default_bytes = 1 << 16,
                                           .memory_bytes = 1 << 30,
                                           .bytes_per_row = 64,
                                           .payload_copies = 3});
}

shape shape_of(const std::string& spec_and_options) {
  return shapes_of("--shape " + spec_and_options).at(0);
}

names names_of(const std::vector<shape>& shapes) {
  names all;
  for (const shape& each : shapes) all.push_back(each.name);
  return all;
}

lengths_file read(const std::string& text, number_kind kind = number_kind::unstated) {
  std::istringstream in(text);
  return read_lengths(in, kind, 100'000);
}

struct refusal {
  std::string input;
  std::string cause;
};

template <class Action>
void expect_refusals(const Action& action, const std::vector<refusal>& refusals) {
  for (const refusal& each : refusals) {
    EXPECT_TRUE(has(usage_error_of([&] { action(each.input); }), each.cause))
        << "for " << each.input.substr(0, 80);
  }
}

TEST(options, default_to_everything_under_auto) {
  const options asked = parse("");
  EXPECT_EQ(asked.action, command::measure);
  EXPECT_EQ(asked.layouts, (names{"pitched", "flattened", "padded"}));
  EXPECT_EQ(asked.phases, (names{"transfers", "kernels"}));
  EXPECT_EQ(asked.schedules, names{"auto"});
  EXPECT_TRUE(asked.shapes.empty());
}

TEST(options, lists_come_in_catalog_order_without_repeats) {
  const options asked = parse("--layouts padded,pitched --layouts=padded --schedules all");
  EXPECT_EQ(asked.layouts, (names{"pitched", "padded"}));
  EXPECT_EQ(asked.schedules, (names{"auto", "thread", "subwarp", "warp", "block", "balanced"}));
  EXPECT_EQ(parse("--sweep-size 1MiB,1KiB,1024").sweep_sizes,
            (std::vector<std::size_t>{1024, 1 << 20}));
}

TEST(options, offer_borrowing_only_for_rows_on_the_device) {
  EXPECT_EQ(parse("--source device").layouts,
            (names{"borrowed", "pitched", "flattened", "padded"}));
  EXPECT_EQ(parse("--source device").recipes, names{"tuned"});
  EXPECT_EQ(parse("--layouts all").layouts, (names{"pitched", "flattened", "padded"}));
  expect_refusals(parse, {{"--layouts borrowed,padded", "add --source device"},
                          {"--source device --recipes textbook", "starts on the host"}});
}

TEST(options, take_every_value) {
  const options asked = parse(
      "--shape - giant --rows 1e6 --type u8 --source flat --cache warm --passes 7 --device 01 "
      "--threads 3 --json a --json - --full --peers --profile --seed 18446744073709551615");
  EXPECT_EQ(asked.shapes, (names{"-", "giant"}));
  EXPECT_EQ(asked.rows, 1'000'000U);
  EXPECT_EQ((names{asked.type, asked.source, asked.cache, asked.device, asked.json}),
            (names{"u8", "flat", "warm", "1", "-"}));
  EXPECT_EQ(asked.passes, 7U);
  EXPECT_EQ(asked.threads, 3U);
  EXPECT_EQ(asked.seed, UINT64_MAX);
  EXPECT_TRUE(asked.full && asked.peers && asked.profile && !asked.quick);
}

TEST(options, go_on_either_side_of_a_subcommand) {
  for (const char* line : {"describe --shape giant", "--shape giant describe"}) {
    EXPECT_EQ(parse(line).action, command::describe);
    EXPECT_EQ(parse(line).shapes, names{"giant"});
  }
  EXPECT_EQ(parse("list").action, command::list);
}

TEST(options, record_a_command_line_that_a_shell_reads_back) {
  EXPECT_EQ(try_parse({"--shape", "Ann's rows.txt"}).value_or(options{}).command_line,
            R"(layoutbench --shape 'Ann'\''s rows.txt')");
}

TEST(options, help_and_version_print_and_stop) {
  testing::internal::CaptureStdout();
  const bool goes_on = try_parse({"describe", "--help"}) || try_parse({"--version"});
  const std::string printed = testing::internal::GetCapturedStdout();
  EXPECT_FALSE(goes_on);
  for (const char* part : {"--sweep-size", "Examples:", "layoutbench 1.2.3"}) {
    EXPECT_TRUE(has(printed, part));
  }
  for (const std::string& line : lines_of(printed)) EXPECT_LE(line.size(), 100U) << line;
}

TEST(options, pass_on_the_benchmark_flags_that_apply) {
  testing::internal::CaptureStderr();
  const options asked = parse(
      "--benchmark_filter=-a|b --benchmark_list_tests --benchmark_out=o.json "
      "--benchmark_min_time=1s --benchmark_context=a=b,c=d");
  EXPECT_TRUE(has(testing::internal::GetCapturedStderr(), "--benchmark_min_time is ignored"));
  EXPECT_EQ(asked.benchmark_flags, (names{"--benchmark_filter=-a|b", "--benchmark_list_tests=true",
                                          "--benchmark_context=a=b,c=d"}));
  EXPECT_EQ(asked.benchmark_out, "o.json");
}

TEST(options, refuse_with_the_cause) {
  expect_refusals(parse, {{"--layouts flatened", "did you mean 'flattened'?"},
                          {"--type f16", "The choices are u8, f32."},
                          {"--layout padded", "did you mean '--layouts'?"},
                          {"descibe", "did you mean 'describe'?"},
                          {"rows.txt", "follows --shape"},
                          {"mine.cu", "follows --kernel"},
                          {"starter mine.cu", "layoutbench starter > mine.cu"},
                          {"--include no/such", "'no/such' is not a folder"},
                          {"help", "did you mean '--help'?"},
                          {"--kernel", "--kernel needs a value"},
                          {"--rows", "--rows needs a value"},
                          {"--layouts CSR", "did you mean 'flattened'?"},
                          {"--type float", "did you mean 'f32'?"},
                          {"--shape giant uniform:1:31", "'uniform:1:31': expected two numbers"},
                          {"--shape uniform:1-3,fixed:4", "a space between shapes"},
                          {"--size 1GB --rows 5", "excludes"},
                          {"--sweep-size 1GB --size 5", "excludes"},
                          {"--quick --full", "excludes"},
                          {"--rows 1e18", "past the limit of 2,147,483,647"},
                          {"--rows 0", "less than 1"},
                          {"--passes 1.5", "not a whole number"},
                          {"--seed -1", "negative"},
                          {"--size 12XB", "not a size"},
                          {"--size 0", "less than one byte"},
                          {"--size 1e30", "past the limit"},
                          {"--device gpu", "not auto, cpu or"},
                          {"--json --quick", "needs a value"},
                          {"--json a --benchmark_out=./a", "same file"},
                          {"--shape offsets:a --json a", "replace the input"},
                          {"describe --json a", "no report"},
                          {"--benchmark_filter=(", "not a regular expression"},
                          {"--benchmark_filter", "needs a value"},
                          {"--benchmark_filtr=a", "did you mean '--benchmark_filter'?"},
                          {"--benchmark_repetitions=0", "less than 1"},
                          {"--benchmark_format=xml", "The choices are"},
                          {"--benchmark_color=maybe", "neither true nor false"},
                          {"--benchmark_context=a", "KEY=VALUE"}});
}

TEST(sizes, have_binary_and_decimal_units) {
  EXPECT_EQ(parse_size("256MiB"), 256U << 20);
  EXPECT_EQ(parse_size("1.5 gib"), 3U << 29);
  EXPECT_EQ(parse_size("1GB"), 1'000'000'000U);
  EXPECT_EQ(parse_size("4K"), 4096U);
  EXPECT_EQ(parse_size("1e3"), 1000U);
  for (const char* text : {"7B", "3kB", "1536MiB", "1GB", "256TiB"}) {
    EXPECT_EQ(spell_size(parse_size(text)), text);
  }
}

TEST(shapes, default_suite_keeps_its_tiny_cases_tiny) {
  const auto suite = shapes_of("--rows 100");
  ASSERT_EQ(names_of(suite), (names{"uniform:1-31", "uniform:1-511", "powerlaw:1.2", "matrices:4x4",
                                    "matrices:4x4@5rows", "fixed:5@4rows"}));
  EXPECT_EQ(suite[3].lengths, lengths(100, 16));
  EXPECT_EQ(suite[4].lengths, lengths(5, 16));
  EXPECT_EQ(suite[5].lengths, lengths(4, 5));
}

TEST(shapes, sweeps_are_named_and_marked) {
  const auto sizes = shapes_of("--shape fixed:2 --sweep-size 1KiB,1MB");
  ASSERT_EQ(names_of(sizes), (names{"fixed:2@1KiB", "fixed:2@1MB"}));
  EXPECT_EQ(sizes[1].sweep, "size");
  EXPECT_EQ(sizes[1].payload_bytes, 1'000'000U);
  const auto by_length = shapes_of("--sweep-length 4,64");
  ASSERT_EQ(names_of(by_length), (names{"fixed:4", "fixed:64"}));
  EXPECT_EQ(by_length[0].sweep, "length");
}

TEST(shapes, reach_the_size_within_a_row_and_are_summed_up_right) {
  for (const std::string spec : {"fixed:7", "uniform:0-9", "powerlaw:0.5", "powerlaw:1",
                                 "powerlaw:3", "giant", "matrices:3x5"}) {
    for (const std::size_t elements : {1U, 2U, 999U, 50'000U}) {
      SCOPED_TRACE(spec + " " + std::to_string(elements));
      const shape made = shape_of(spec + " --size " + std::to_string(4 * elements));
      EXPECT_GE(made.elements, elements);
      EXPECT_LT(made.elements, elements + 15);
      EXPECT_EQ(made.elements, std::accumulate(made.lengths.begin(), made.lengths.end(), 0U));
      EXPECT_EQ(made.rows, made.lengths.size());
      EXPECT_EQ(made.min_length, std::ranges::min(made.lengths));
      EXPECT_EQ(made.max_length, std::ranges::max(made.lengths));
      EXPECT_EQ(static_cast<std::ptrdiff_t>(made.empty_rows), std::ranges::count(made.lengths, 0U));
    }
  }
}

TEST(shapes, depend_on_the_seed_alone) {
  // Reports from different machines are comparable only while these stay the same.
  EXPECT_EQ(shape_of("uniform:1-31 --rows 5").lengths, (lengths{18, 24, 31, 14, 14}));
  EXPECT_EQ(shape_of("powerlaw:1.2 --rows 5").lengths, (lengths{8, 12, 76, 6, 6}));
  EXPECT_NE(shape_of("giant --seed 2").lengths, shape_of("giant").lengths);
}

TEST(shapes, follow_their_distributions) {
  const shape uniform = shape_of("uniform:3-5 --rows 30000");
  for (const unsigned length : {3U, 4U, 5U}) {
    EXPECT_NEAR(static_cast<double>(std::ranges::count(uniform.lengths, length)), 10'000, 400);
  }
  const shape law = shape_of("powerlaw:1.2 --rows 1e5");
  const auto tail = std::ranges::count_if(law.lengths, [](auto length) { return length >= 40; });
  EXPECT_NEAR(static_cast<double>(tail), 1e5 * std::pow(0.1, 1.2), 400);
  EXPECT_EQ(law.min_length, 4U);
  EXPECT_EQ(shape_of("powerlaw:0.01 --rows 9").max_length, 1'000'000U);

  const shape giant = shape_of("giant --rows 1001");
  EXPECT_EQ(giant.rows, 1001U);
  EXPECT_EQ(2 * std::size_t{giant.lengths[500]}, giant.elements);

  const shape batch = shape_of("matrices:2x3 --rows 4");
  EXPECT_EQ((lengths{batch.height, batch.width}), (lengths{2, 3}));
}

TEST(shapes, refuse_with_the_cause) {
  expect_refusals(shape_of, {{"uniform:9-2", "reversed"},
                             {"uniform:-1-2", "negative"},
                             {"uniform:5", "two numbers"},
                             {"uniform", "like uniform:1-31"},
                             {"giant:3", "like giant"},
                             {"unifrom:1-2", "did you mean 'uniform'?"},
                             {"16", "did you mean 'fixed:16'?"},
                             {"1-31", "did you mean 'uniform:1-31'?"},
                             {"2-8x4", "did you mean 'matrices:2-8x4'?"},
                             {"powerlaw:0", "above 0"},
                             {"powerlaw:nan", "above 0"},
                             {"matrices:8-2", "reversed"},
                             {"matrices:2-8x", "number"},
                             {"matrices:4by4", "like matrices:4x4"},
                             {"matrices:0x4", "less than 1"},
                             {"matrices:65536x65536", "past the limit"},
                             {"fixed:1e15", "past the limit"},
                             {"fixed:0", "every row is empty"},
                             {"fixed:0 --rows 5", "nothing to measure"},
                             {"fixed:1 --size 1TiB", "rows are past the limit"},
                             {"fixed:4e9 --rows 2e9", "past the limit of 256 TiB"},
                             {"fixed:1 --rows 2e9", "of host memory"},
                             {"fixed:4e9 --rows 1", "of host memory"},
                             {"giant --rows 1", "at least 2 rows"},
                             {"giant --size 1TiB", "giant row"},
                             {"no/such/file", "No such file"},
                             {".", "folder"}});
}

TEST(shapes, can_be_described_where_they_cannot_be_measured) {
  EXPECT_EQ(shape_of("fixed:0 --rows 5 describe").empty_rows, 5U);
  EXPECT_EQ(shape_of("fixed:4e9 --rows 2 describe").elements, 8'000'000'000U);
}

TEST(shapes, take_a_file_as_it_is_or_repeat_it_in_order) {
  const scratch_folder folder;
  const std::string path = folder.write("rows.txt", "3\n0\n5\n");
  EXPECT_EQ(shape_of(path).lengths, (lengths{3, 0, 5}));
  const shape repeated = shape_of(path + " --size 64");
  EXPECT_EQ(repeated.lengths, (lengths{3, 0, 5, 3, 0, 5}));
  EXPECT_EQ(repeated.read_as, "3 lengths, repeated in order");
  EXPECT_EQ(names_of(shapes_of("--shape " + path + " lengths:" + path)),
            (names{"rows.txt", "rows.txt#2"}));
}

template <class Length>
std::string file_of(std::size_t count, const Length& length_of) {
  std::string text = "# lengths\n";
  for (std::size_t row = 0; row < count; ++row) text += std::to_string(length_of(row)) + "\n";
  return text;
}

double mean_of(const shape& rows) { return ratio(rows.elements, rows.rows); }

TEST(shapes, sample_all_of_a_sorted_file) {
  const scratch_folder folder;
  const std::string path =
      folder.write("sorted", file_of(10'000, [](auto row) { return row / 10; }));
  for (const char* amount :
       {" --rows 100", " --rows 9999", " --size 200KiB", " --rows 15000", " --size 30MB"}) {
    const shape part = shape_of(path + amount);
    EXPECT_NEAR(mean_of(part), 499.5, 15) << amount;
    EXPECT_GT(part.lengths.back(), 970U) << amount;
    EXPECT_TRUE(part.rows > 10'000 || std::ranges::is_sorted(part.lengths)) << amount;
  }
  EXPECT_EQ(shape_of(path + " --rows 15000").rows, 15'000U);
  const shape sized = shape_of(path + " --size 200KiB");
  EXPECT_NEAR(sized.elements, 51'200 + 500, 500);
  EXPECT_TRUE(has(sized.read_as, "10,000 lengths, sampled evenly"));
  EXPECT_TRUE(has(shape_of(path + " --rows 2").read_as, "lacks the longest row, of 999"));
}

TEST(shapes, sample_all_of_a_periodic_file) {
  const scratch_folder folder;
  for (const std::size_t period : {2, 3, 10, 16, 64, 89, 100, 256}) {
    const std::string path =
        folder.write("periodic", file_of(25'600, [&](auto row) { return row % period; }));
    for (const char* amount : {" --rows 1600", " --rows 2560", " --rows 1600 --seed 2"}) {
      const double mean = static_cast<double>(period - 1) / 2;
      EXPECT_NEAR(mean_of(shape_of(path + amount)), mean, mean / 10) << period << amount;
    }
  }
}

TEST(shapes, never_send_printed_lengths_to_be_converted_as_text_or_edges) {
  const scratch_folder folder;
  const auto message = [&](const std::string& text) {
    return usage_error_of([&] { shape_of(folder.write("rows.txt", text)); });
  };
  for (const char* text : {"[3 4 5\n 6 7]\n", "tensor([3, 4,\n 5])", "3 4 5\n",
                           "name length\nab 3\ncd 9\n", "length\n3 items\n4 items\n"}) {
    EXPECT_NE(message(text), "") << text;
    EXPECT_FALSE(has(message(text), "To convert"));
  }
  EXPECT_TRUE(has(message("to be\nor not\nact 3\n"), "--format lines"));
  EXPECT_TRUE(has(message("1 2\n1 3\n"), "--format edges"));
}

TEST(shapes, have_names_that_stay_unique_as_utf8) {
  const scratch_folder folder;
  EXPECT_EQ(names_of(shapes_of("--shape " + folder.write("caf\xe9", "1") + " " +
                               folder.write("caf\xe8", "1"))),
            (names{"caf\uFFFD", "caf\uFFFD#2"}));
}

TEST(options, never_let_a_report_replace_an_input_under_another_name) {
  const scratch_folder folder;
  const std::string input = folder.write("run.partial.json", "1\n");
  std::filesystem::create_hard_link(input, folder.path("hard"));
  std::filesystem::create_symlink(input, folder.path("soft"));
  ASSERT_NE(std::freopen(input.c_str(), "r", stdin), nullptr);
  for (const std::string& shape : names{input, "-", "offsets:-", "/dev/stdin"}) {
    for (const std::string& output :
         {input, folder.path("hard"), folder.path("soft"), folder.write("run.json", "")}) {
      expect_refusals(parse,
                      {{"--shape " + shape + " --json " + output, "replace the input"},
                       {"--shape " + shape + " --benchmark_out=" + output, "replace the input"}});
    }
    EXPECT_EQ(parse("--shape " + shape + " --json " + folder.path("new")).shapes, names{shape});
  }
  std::filesystem::create_symlink("new", folder.path("dangling"));
  expect_refusals(parse,
                  {{"--json " + folder.path("new") + " --benchmark_out=" + folder.path("dangling"),
                    "same file"},
                   {"--json - --benchmark_out=/dev/stdout", "same file"},
                   {"--benchmark_out=-", "--benchmark_format=json"}});
}

TEST(lengths_file, is_read_as_people_save_it) {
  for (const char* text : {
           "12\n0\n7",
           "\uFEFF12\r\n0\r\n7\r\n",
           "12\r0\r7\r",
           "12\u00A0\n0\n\u00A07\n",
           "\n  12 \n\n\t0\n+7\n\n",
           "# a comment\n% another\n12 # the first\n// more\n0\n7\n",
           "Row lengths, run 3\n-----\nlength\n12\n0\n7\n",
           "2024 survey\n12.0\n0.0\n7.000\n",
           "12.000\n0.000\n7.000\n",
           "1.200000000000000000e+01\n0.000000000000000000e+00\n7E0\n",
           "\"n\",\n\"12\",\n,\n0,\n7;\n",
       }) {
    EXPECT_EQ(read(text).lengths, (lengths{12, 0, 7})) << text;
  }
  EXPECT_EQ(read("about 3\n4\n").read_as, "1 length, after 1 heading line ending with 'about 3'");
}

TEST(lengths_file, is_told_whether_it_holds_offsets) {
  EXPECT_EQ(read("0\n2\n2\n7\n", number_kind::offsets).lengths, (lengths{2, 0, 5}));
  EXPECT_EQ(read("# offsets\n1\n3\n").read_as, "2 offsets from 1");
  EXPECT_EQ(read("# offsets\n0\n3e9\n6e9\n").lengths, lengths(2, 3'000'000'000));
  EXPECT_EQ(read("# lengths\n0\n2\n").lengths, (lengths{0, 2}));
  EXPECT_EQ(read("# offsets\n0\n2\n", number_kind::lengths).lengths, (lengths{0, 2}));
  EXPECT_EQ(read("0\n2\n1\n").lengths, (lengths{0, 2, 1}));
}

TEST(lengths_file, keeps_every_line_across_block_boundaries) {
  std::mt19937 random(1);
  for (const char* ending : {"\n", "\r\n", "\r", " \r\n"}) {
    lengths expected(60'000);
    std::string text;
    for (auto& length : expected) {
      length = static_cast<std::uint32_t>(random() % 1000);
      text += std::to_string(length) + ending;
    }
    EXPECT_EQ(read(text).lengths, expected);
    EXPECT_TRUE(has(usage_error_of([&] { read(text + "x"); }), "line 60001:"));
  }
}

TEST(lengths_file, refuses_with_the_line_and_the_cause) {
  const auto repeat = [](const std::string& line, int count) {
    std::string text;
    while (count-- > 0) text += line;
    return text;
  };
  expect_refusals([](const std::string& text) { read(text); },
                  {{"", "no numbers"},
                   {"length\n", "no line is one number"},
                   {repeat("a,1\n", 30), "line 21: still no line"},
                   {"1\r\n\r\n-2\r\n", "line 3: '-2' is negative"},
                   {"1.5\n", "line 1: '1.5' is not a whole number"},
                   {"1 2\n3\n", "line 1: '1 2' has several values"},
                   {"1\n1,234\n", "line 2: '1,234' has several values"},
                   {"n\r\n950\r\n2.000\r\n3.000\r\n", "line 3: the point in '2.000' could mark"},
                   {"[3, 4, 5]\n", "put one plain number on each line"},
                   {"12x\n3\n", "line 1: '12x' is not a number"},
                   {"n\nNaN\n3\n", "line 2: 'NaN' is not a number"},
                   {"1\n#N/A\n", "line 2: '#N/A' is not a number"},
                   {"1\n\"\"\n", "line 2:"},
                   {"1\ntotal\n", "line 2: 'total' is not a number"},
                   {"1e15\n", "past the limit of 4,000,000,000"},
                   {repeat("9", 30), "past the limit"},
                   {repeat("1", 200'000), "line 1: longer than the limit"},
                   {repeat("1\n", 100'001), "more than 100,000 rows"},
                   {"\x93NUMPY\1\0"s, "binary"},
                   {"0\n2\n2\n7\n", "lengths:FILE or offsets:FILE"},
                   {"# offsets\n0\n5\n4\n", "line 4: offsets never fall"},
                   {"# offsets\n0\n", "no row"}});
}

std::vector<std::int32_t> columns_of(const shape& rows) {
  std::vector<std::size_t> offsets(rows.rows + 1);
  std::inclusive_scan(rows.lengths.begin(), rows.lengths.end(), offsets.begin() + 1);
  std::vector<std::int32_t> columns(rows.elements, -1);
  write_columns(rows, offsets, columns);
  return columns;
}

lengths sides_of(const std::vector<layouts::matrix_size>& sizes) {
  lengths sides;
  for (const auto [height, width] : sizes) sides.insert(sides.end(), {height, width});
  return sides;
}

TEST(MixedMatrices, AreDrawnWithinTheirRanges) {
  const shape square = shape_of("matrices:2-32 --size 1MiB");
  const shape oblong = shape_of("matrices:2-8x3-9 --rows 999");
  EXPECT_EQ((lengths{square.min_height, square.height, square.min_width, square.width}),
            (lengths{2, 32, 2, 32}));
  EXPECT_EQ((lengths{oblong.min_height, oblong.height, oblong.min_width, oblong.width}),
            (lengths{2, 8, 3, 9}));
  EXPECT_LT(square.payload_bytes - (1 << 20), 32 * 32 * 4);
  for (std::size_t m = 0; m < square.rows; ++m) {
    const std::uint32_t side = (*square.sizes)[m].height;
    ASSERT_EQ(square.lengths[m], side * side);
  }
  EXPECT_TRUE(shape_of("matrices:5").equal_matrices());
}

TEST(MixedMatrices, AreReadAsPeopleSaveThem) {
  for (const std::string text :
       {"3 4\n5 0\n", "\xEF\xBB\xBFheight,width\r\n3,4\r\n5,0", "3x4\n5 X 0\n\n",
        "3 × 4\n5;0 # empty\n", "(3, 4)\n[5, 0]\n", "\"3\"\t\"4\"\n\"5\"\t\"0\"\n",
        "width,height\n4,3\n0,5\n", "# cols rows\n4.0e+00 3.0e+00\n0 5\n", "0,1\n3,4\n5,0\n"}) {
    EXPECT_EQ(sides_of(read(text, number_kind::sizes).sizes), (lengths{3, 4, 5, 0})) << text;
  }
  expect_refusals([](const std::string& text) { read(text, number_kind::sizes); },
                  {{"3 4\n5\n", "line 2"},
                   {",h,w\n0,3,4\n", "no index"},
                   {"1,024\n", "thousands"},
                   {"3 -4\n", "-4"},
                   {"3 4.5\n", "4.5"},
                   {"70000 70000\n", "past the limit"},
                   {"height width\n", "a height and a width"}});
  expect_refusals([](const std::string& text) { read(text); },
                  {{"3 4\n", "matrices:FILE"}, {"3x4\n", "matrices:FILE"}});
}

TEST(Sparsity, BandsLieAroundTheDiagonalAndWithinTheMatrix) {
  const shape square = shape_of("fixed:3 --rows 5");
  EXPECT_EQ(matrix_width(square), 5);
  EXPECT_EQ(columns_of(square), (std::vector{0, 1, 2, 0, 1, 2, 1, 2, 3, 2, 3, 4, 2, 3, 4}));
  EXPECT_EQ(columns_of(shape_of("fixed:3 --rows 2")), (std::vector{0, 1, 2, 0, 1, 2}));
}

TEST(Sparsity, EachCopyOfAFileHasColumnsOfItsOwn) {
  const scratch_folder folder;
  const std::string file = folder.write("matrix", "2\n1\n# column indices\n0\n9\n4\n");
  EXPECT_EQ(columns_of(shape_of(file)), (std::vector{0, 9, 4}));
  const shape repeated = shape_of(file + " --rows 5");
  std::vector expected{0, 9, 4, 10, 19, 14, 20, 29};
  if (repeated.lengths.back() == 1) expected = {0, 9, 4, 10, 19, 14, 24};
  EXPECT_EQ(columns_of(repeated), expected);
  EXPECT_EQ(matrix_width(repeated), 30);
}

TEST(Sparsity, WrongColumnsAreRefused) {
  expect_refusals([](const std::string& columns) { read("2\n1\n# column indices\n" + columns); },
                  {{"0\n1\n", "ends after 2 of its 3 column indices"},
                   {"0\n1\n2\n3\n", "line 7: more column indices than the rows' 3 elements"},
                   {"0\n2147483647\n1\n", "line 5: column 2,147,483,647 is past the limit"}});
  const scratch_folder folder;
  const std::string wide = folder.write("wide", "1\n# column indices\n2000000000\n");
  EXPECT_THROW(matrix_width(shape_of(wide + " --rows 2")), skipped);
}

}  // namespace
}  // namespace layoutbench
