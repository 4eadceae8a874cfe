#include "benchmarks/input/options.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <functional>
#include <iostream>
#include <set>

#include "benchmarks/common/printable.hpp"
#include "benchmarks/common/safe_file.hpp"
#include "benchmarks/common/words.hpp"
#include "benchmarks/input/benchmark_flags.hpp"
#include "benchmarks/input/numbers.hpp"
#include "benchmarks/input/shape_spec.hpp"
#include "layouts/core/limits.cuh"

namespace layoutbench {
namespace {

constexpr const char* summary =
    R"(Measures which GPU memory layout suits your nested data. It times kernels (workloads) on rows of
given lengths (a shape), and ranks the layouts by the total time to allocate, upload, run the
kernel --passes times, download and free. With no options it runs a suite of usual cases.
)";

constexpr const char* footer = R"(Shapes:
  fixed:N             every row has N elements
  uniform:LO-HI       each length from LO to HI is as likely
  powerlaw:ALPHA      many short rows and a few very long ones, as in powerlaw:1.2
  giant               one row holds half of the elements
  FILE                one length on each line; - is standard input; offsets:FILE for CSR offsets
  matrices:HxW        a batch of matrices; also matrices:LO-HI (square) and matrices:LO-HIxLO-HI
  matrices:FILE       a height and a width on each line

Google Benchmark's flags work too, such as --benchmark_filter=REGEX, --benchmark_list_tests,
--benchmark_repetitions=N and --benchmark_out=FILE.

Examples:
  layoutbench starter > mine.cu
  layoutbench --kernel mine.cu --shape my_lengths.txt
  layoutbench --quick
  layoutbench --shape my_lengths.txt --size 256MiB --passes 1000 --json report.json
  layoutbench --shape matrices:4x4 --rows 1e6 --workloads matvec --peers
  layoutbench --sweep-length 4,64,1024 --layouts flattened,pitched --recipes tuned
  layoutbench describe --shape offsets:indptr.txt

Exit status: 0 all is well; 1 a wrong result or a failure while measuring; 2 bad usage or input.)";

constexpr std::size_t max_passes = 1'000'000'000;
constexpr std::size_t max_uploads = 1'000'000;
constexpr std::size_t max_threads = 1024;
constexpr std::size_t max_device = 1023;

constexpr std::size_t help_margin = 22;
constexpr std::size_t help_width = 100;

using text = const std::string&;
using value_handler = std::function<void(text)>;

/// Adds an option whose values go to `take` one by one, as typed. CLI11 converts none of them,
/// since its conversions know neither 1e6 nor our messages.
CLI::Option* add_value(CLI::App& app, text name, text placeholder, text help,
                       const value_handler& take) {
  const CLI::callback_t take_each = [=](const CLI::results_t& values) {
    for (const auto& value : values) {
      if (value.empty() || value.starts_with("--")) throw usage_error(name + " needs a value");
      blaming(name, [&] { take(value); });
    }
    return true;
  };
  return app.add_option(name, take_each, join(wrap(help, help_width - help_margin), "\n"))
      ->take_all()
      ->type_name(placeholder)
      ->option_text(placeholder);
}

CLI::Option* add_list(CLI::App& app, text name, text help, const value_handler& take) {
  return add_value(app, name, "A,B", help, [=](text list) {
    for (const auto& item : split_list(list)) take(item);
  });
}

/// Adds an option that picks one of `known`; `chosen` holds the default.
void add_choice(CLI::App& app, text name, text help, const names& known, std::string& chosen) {
  add_value(app, name, "NAME", help + ": " + join(known) + " [" + chosen + "]",
            [known, &chosen](text value) { chosen = one_of(value, known); });
}

/// Adds an option that picks several of `known`, which must outlive the parsing; `chosen` holds the
/// default.
void add_selection(CLI::App& app, text name, text meaning, const names& known, names& chosen) {
  const std::string help =
      meaning + ": " + join(known) + " [" + (chosen == known ? "all" : join(chosen)) + "]";
  add_list(app, name, help, [&known, &chosen, typed = names{}](text item) mutable {
    names choices = known;
    choices.emplace_back("all");
    typed.push_back(one_of(item, choices));
    chosen = known;
    if (contains(typed, "all")) return;
    std::erase_if(chosen, [&](text each) { return !contains(typed, each); });
  });
}

std::string parse_device(text value) {
  if (to_real(value)) return std::to_string(parse_count(value, 0, max_device));
  if (value == "auto" || value == "cpu") return value;
  throw usage_error(quote(value) + " is not auto, cpu or a CUDA device's number, such as 0");
}

/// The advice's program names these paths in its source.
std::string includable(text path) {
  if (fits_in_quotes(std::filesystem::absolute(path).string())) return path;
  throw usage_error("the path " + quote(path) +
                    " must not hold a quote, a backslash or a line break");
}

/// These come before --workloads, so that it knows the files' names.
void add_kernel_options(CLI::App& app, catalog& known, options& asked) {
  app.option_defaults()->group("Your kernel");
  add_value(app, "--kernel", "FILE", "rank the layouts for the kernel in it; repeatable",
            [&](text path) {
              if (std::ranges::count(asked.kernels, path, &named_file::path) > 0) return;
              const std::string stem = printable(std::filesystem::path(includable(path)).stem());
              std::string name = stem;
              for (int copy = 2; std::ranges::count(asked.kernels, name, &named_file::name) > 0;
                   ++copy)
                name = stem + "#" + std::to_string(copy);
              asked.kernels.push_back({path, name});
              add_once(known.workloads, name);
            })
      ->allow_extra_args();
  add_value(app, "--include", "FOLDER", "where its headers are, besides its own folder; repeatable",
            [&](text folder) {
              asked.include_folders.push_back(includable(folder));
              if (std::error_code absent; !std::filesystem::is_directory(folder, absent))
                throw usage_error(quote(folder) + " is not a folder");
            });
}

/// A run for kernel files measures only what can change the advice on them, unless asked for more.
void narrow_to_kernels(const CLI::App& app, options& asked) {
  if (app.count("--workloads") == 0) asked.workloads.clear();
  for (const named_file& file : asked.kernels) add_once(asked.workloads, file.name);
  if (app.count("--recipes") == 0) asked.recipes = {"tuned"};
  if (asked.shapes.empty() && asked.sweep_lengths.empty() && asked.action == command::measure)
    asked.shapes = {"uniform:1-31", "uniform:1-511"};
  // It is the reference, so that a fault in the kernel shows there, and at once.
  std::ranges::stable_partition(asked.layouts, [](text layout) { return layout == "flattened"; });
}

void add_data_options(CLI::App& app, const catalog& known, options& asked) {
  app.option_defaults()->group("Data");
  add_value(app, "--shape", "SPEC", "the row lengths; repeatable [the suite]", [&](text spec) {
    blaming(quote(spec), [&] { parse_shape_spec(spec); });
    add_once(asked.shapes, spec);
  })->allow_extra_args();
  auto* size = add_value(app, "--size", "SIZE", "data in each shape, such as 256MiB or 1GB",
                         [&](text value) { asked.size_bytes = parse_size(value); });
  auto* rows =
      add_value(app, "--rows", "N", "rows or matrices in each shape, such as 1e6",
                [&](text value) { asked.rows = parse_count(value, 1, layouts::max_rows); });
  auto* lengths = add_list(app, "--sweep-length", "adds fixed:N for each length", [&](text value) {
    asked.sweep_lengths.push_back(parse_count(value, 1, layouts::max_row_length));
  });
  auto* sizes = add_list(app, "--sweep-size", "repeats each shape at each size",
                         [&](text value) { asked.sweep_sizes.push_back(parse_size(value)); });
  size->excludes(rows);
  sizes->excludes(size)->excludes(rows)->excludes(lengths);
  add_value(app, "--type", "NAME",
            "element type, where record:N is a struct of N floats: " + join(known.types) + " [f32]",
            [&](text value) {
              const std::optional<std::size_t> fields = record_fields(value);
              asked.type = fields ? std::string(record_prefix) + std::to_string(*fields)
                                  : one_of(value, known.types);
            });
  add_choice(app, "--source", "how your program holds the rows", known.sources, asked.source);
  add_value(app, "--seed", "N", "for generated shapes and data [1]",
            [&](text value) { asked.seed = parse_count(value); });
}

void add_case_options(CLI::App& app, const catalog& known, options& asked) {
  app.option_defaults()->group("Cases");
  add_selection(app, "--layouts", "where the elements lie", known.layouts,
                asked.layouts = known.layouts);
  add_selection(app, "--fields", "where a struct's fields lie", known.fields,
                asked.fields = known.fields);
  add_selection(app, "--recipes", "how to allocate and copy, by hand or by the library",
                known.recipes, asked.recipes = known.recipes);
  asked.workloads = known.workloads;
  std::erase_if(asked.workloads, [&](text name) { return contains(known.only_when_named, name); });
  add_selection(app, "--workloads", "built-in kernels", known.workloads, asked.workloads);
  add_selection(app, "--schedules", "which threads take which elements", known.schedules,
                asked.schedules = {"auto"});
  add_selection(app, "--phases", "what to time", known.phases, asked.phases = known.phases);
  app.add_flag("--peers", asked.peers,
               "also time CUB, cuSPARSE, cuBLAS and hand-written code on the same jobs");
}

void add_run_options(CLI::App& app, options& asked) {
  app.option_defaults()->group("Run");
  add_value(app, "--device", "WHICH", "auto, cpu or a CUDA device's number [auto]",
            [&](text value) { asked.device = parse_device(value); });
  add_value(app, "--threads", "N", "host threads [all]", [&](text value) {
    asked.threads = static_cast<unsigned>(parse_count(value, 0, max_threads));
  });
  add_choice(app, "--cache", "the cache before each kernel", {"cold", "warm"}, asked.cache);
  add_value(app, "--passes", "N", "how often the kernel runs after each upload [100]",
            [&](text value) { asked.passes = parse_count(value, 1, max_passes); });
  add_value(app, "--uploads", "N", "how often new values are uploaded into the same array [1]",
            [&](text value) { asked.uploads = parse_count(value, 1, max_uploads); });
  auto* quick = app.add_flag("--quick", asked.quick, "a rough answer in seconds");
  auto* full = app.add_flag("--full", asked.full,
                            "measure longer, and estimate nothing; can take many minutes");
  quick->excludes(full)->option_text(" ");
  full->option_text(" ");
  app.add_flag("--profile", asked.profile, "run each kernel once, in an NVTX range for Nsight");
  add_value(app, "--json", "FILE", "write the report there; - is standard output",
            [&](text path) { asked.json = path; });
}

/// For a word that follows no option.
std::string hint_for_word(const CLI::App& app, text word) {
  if (app.got_subcommand("starter"))
    return "; starter prints the file, so write `layoutbench starter > " + shell_quote(word) + "`";
  if (word.ends_with(".cu")) return "; a kernel file follows --kernel";
  std::string hint = suggestion(word, {"describe", "list", "starter"});
  if (!hint.empty()) return hint;
  if (word == "help" || word == "version") return "; did you mean '--" + word + "'?";
  return "; a shape follows --shape, and lists take commas";
}

[[noreturn]] void refuse_unknown(const CLI::App& app, text argument) {
  if (contains({"describe", "list", "starter"}, argument))
    throw usage_error("give one of describe, list and starter");
  if (!argument.starts_with('-'))
    throw usage_error("unexpected " + quote(argument) + hint_for_word(app, argument));
  names known;
  for (const CLI::Option* option : app.get_options()) known.push_back(option->get_name());
  const std::string name = argument.substr(0, argument.find('='));
  const std::string hint = suggestion(name, known);
  throw usage_error("unknown option " + quote(name) + (hint.empty() ? "; see --help" : hint));
}

void refuse_shared_files(const options& asked) {
  names outputs{asked.json == "-" ? "/dev/stdout" : asked.json, asked.benchmark_out};
  std::erase(outputs, "");
  if (outputs.size() == 2 && (outputs[0] == outputs[1] || may_overwrite(outputs[0], outputs[1]) ||
                              may_overwrite(outputs[1], outputs[0]))) {
    throw usage_error("--json and --benchmark_out would write the same file");
  }
  names inputs;
  for (const named_file& file : asked.kernels) inputs.push_back(file.path);
  for (const std::string& shape : asked.shapes) {
    const shape_spec spec = parse_shape_spec(shape);
    if (const auto* file = std::get_if<file_spec>(&spec)) inputs.push_back(file->path);
  }
  for (text input : inputs) {
    for (text output : outputs) {
      if (may_overwrite(output, input == "-" ? "/dev/stdin" : input))
        throw usage_error("the report would replace the input " +
                          quote(input == "-" ? output : input));
    }
  }
}

void narrow_to_source(const catalog& known, options& asked) {
  if (!asked.from_device()) {
    const bool takes_all = asked.layouts.size() > known.layouts.size();
    if (std::erase(asked.layouts, borrowed_layout) > 0 && !takes_all)
      throw usage_error("only rows on the device can be borrowed: add --source device");
    return;
  }
  if (record_fields(asked.type)) throw usage_error("--source device takes numbers, and no records");
  if (!contains(asked.recipes, "tuned"))
    throw usage_error("the textbook recipe starts on the host, so --source device has none");
  asked.recipes = {"tuned"};
}

bool asks_for_suite(const CLI::App& app, const options& asked) {
  const auto is_case_option = [](const CLI::Option* option) {
    return option->get_group() == "Cases" && option->count() > 0;
  };
  const auto is_filter = [](text flag) { return flag.starts_with("--benchmark_filter="); };
  return asked.shapes.empty() && asked.sweep_lengths.empty() && asked.sweep_sizes.empty() &&
         app.count("--type") == 0 && !asked.from_device() &&
         app.get_options(is_case_option).empty() &&
         std::ranges::none_of(asked.benchmark_flags, is_filter);
}

void sort_unique(std::vector<std::size_t>& values) {
  const std::set sorted(values.begin(), values.end());
  values.assign(sorted.begin(), sorted.end());
}

}  // namespace

std::optional<options> parse_options(int argc, const char* const* argv, const catalog& known,
                                     const std::string& version) {
  options asked;
  CLI::App app(summary, "layoutbench");
  app.allow_extras()->fallthrough()->require_subcommand(0, 1)->footer(footer);
  app.get_formatter()->column_width(help_margin);
  app.set_version_flag("--version", version);
  catalog on_offer = known;
  on_offer.layouts.emplace(on_offer.layouts.begin(), borrowed_layout);
  add_kernel_options(app, on_offer, asked);
  add_data_options(app, known, asked);
  add_case_options(app, on_offer, asked);
  add_run_options(app, asked);
  const auto* describe = app.add_subcommand(
      "describe", "prints a shape's statistics and memory, or compiles a --kernel; needs no GPU");
  const auto* list =
      app.add_subcommand("list", "prints the names that the options take, and the devices");
  const auto* starter = app.add_subcommand("starter", "prints a kernel file to start from");

  asked.arguments.assign(argv, argv + argc);
  asked.command_line = "layoutbench";
  names reversed;  // as CLI11 takes them
  for (const auto& argument : names(argv + std::min(argc, 1), argv + argc)) {
    asked.command_line += " " + shell_quote(argument);
    if (argument.starts_with(benchmark_flag_prefix)) {
      take_benchmark_flag(argument, asked);
    } else {
      reversed.insert(reversed.begin(), argument);
    }
  }

  try {
    app.parse(reversed);
  } catch (const CLI::CallForVersion&) {
    std::cout << "layoutbench " << version << '\n';
    return std::nullopt;
  } catch (const CLI::CallForHelp&) {
    app.clear();  // or a subcommand would show its own help, which has no options
    std::cout << app.help();
    return std::nullopt;
  } catch (const CLI::ArgumentMismatch& error) {
    const std::string message = error.what();
    throw usage_error(message.substr(0, message.find(':')) + " needs a value");
  } catch (const CLI::ParseError& error) {
    throw usage_error(error.what());
  }
  if (const names unknown = app.remaining(true); !unknown.empty()) refuse_unknown(app, unknown[0]);
  refuse_shared_files(asked);

  if (describe->parsed()) asked.action = command::describe;
  if (list->parsed()) asked.action = command::list;
  if (starter->parsed()) asked.action = command::starter;
  if (!asked.kernels.empty()) narrow_to_kernels(app, asked);
  if (asked.action != command::measure && !asked.json.empty()) {
    throw usage_error("describe, list and starter write no report, so they take no --json");
  }
  narrow_to_source(known, asked);
  asked.is_suite = asks_for_suite(app, asked);
  asked.races_schedules =
      app.count("--schedules") == 0 && asked.phases == known.phases && !asked.profile;
  sort_unique(asked.sweep_lengths);
  sort_unique(asked.sweep_sizes);
  return asked;
}

}  // namespace layoutbench
