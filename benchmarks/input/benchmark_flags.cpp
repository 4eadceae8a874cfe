#include "benchmarks/input/benchmark_flags.hpp"

#include <fmt/core.h>
#include <regex.h>

#include <array>
#include <iostream>

#include "benchmarks/common/words.hpp"
#include "benchmarks/input/numbers.hpp"

namespace layoutbench {
namespace {

// Each of these checks a value and returns it as Google Benchmark spells it.

std::string truth(const std::string& value) {
  const std::string word = lowercase(value);
  if (contains({"", "true", "yes", "on", "1"}, word)) return "true";
  if (contains({"false", "no", "off", "0"}, word)) return "false";
  throw usage_error(quote(value) + " is neither true nor false");
}

std::string color(const std::string& value) { return value == "auto" ? value : truth(value); }

std::string file_format(const std::string& value) {
  return one_of(value, {"console", "json", "csv"});
}

std::string time_unit(const std::string& value) { return one_of(value, {"ns", "us", "ms", "s"}); }

std::string repetitions(const std::string& value) {
  return std::to_string(parse_count(value, 1, 1000));
}

std::string path(const std::string& value) {
  if (value != "-") return value;
  throw usage_error("it takes a file; for standard output write --benchmark_format=json");
}

std::string filter(const std::string& value) {
  const std::string pattern = value.substr(value.starts_with('-') ? 1 : 0);  // a minus negates it
  regex_t compiled;
  if (const int error = regcomp(&compiled, pattern.c_str(), REG_EXTENDED | REG_NOSUB)) {
    std::array<char, 128> cause{};
    regerror(error, &compiled, cause.data(), cause.size());
    throw usage_error(
        fmt::format("{} is not a regular expression: {}", quote(value), cause.data()));
  }
  regfree(&compiled);
  return value;
}

std::string key_values(const std::string& value) {
  for (const auto& pair : split_list(value)) {
    if (std::ranges::count(pair, '=') != 1) throw usage_error(quote(pair) + " is not KEY=VALUE");
  }
  return value;
}

struct flag {
  std::string_view name;
  std::string (*check)(const std::string&);  // null if the flag does not apply
};

constexpr auto flags = std::to_array<flag>({
    {"--benchmark_filter", filter},
    {"--benchmark_list_tests", truth},
    {"--benchmark_repetitions", repetitions},
    {"--benchmark_out", path},
    {"--benchmark_out_format", file_format},
    {"--benchmark_format", file_format},
    {"--benchmark_report_aggregates_only", truth},
    {"--benchmark_display_aggregates_only", truth},
    {"--benchmark_context", key_values},
    {"--benchmark_color", color},
    {"--benchmark_counters_tabular", truth},
    {"--benchmark_time_unit", time_unit},
    {"--benchmark_min_time", nullptr},
    {"--benchmark_min_warmup_time", nullptr},
    {"--benchmark_enable_random_interleaving", nullptr},
    {"--benchmark_perf_counters", nullptr},
    {"--benchmark_dry_run", nullptr},
});

const flag& find_flag(std::string_view name) {
  names known;
  for (const flag& each : flags) {
    if (each.name == name) return each;
    known.emplace_back(each.name);
  }
  throw usage_error(fmt::format("unknown option {}{}", quote(name), suggestion(name, known)));
}

}  // namespace

void take_benchmark_flag(std::string_view argument, options& asked) {
  const std::size_t equals = argument.find('=');
  const std::string_view name = argument.substr(0, equals);
  const auto check = find_flag(name).check;
  if (check == nullptr) {
    std::cerr << "note: " << name << " is ignored: layoutbench's own sampler runs each case\n";
    return;
  }
  const std::string value(equals == std::string_view::npos ? "" : argument.substr(equals + 1));
  if (value.empty() && check != truth && check != color) {
    throw usage_error(fmt::format("{0} needs a value: write {0}=VALUE", name));
  }
  const std::string checked = blaming(name, [&] { return check(value); });
  if (check == path) {
    asked.benchmark_out = checked;
  } else {
    asked.benchmark_flags.push_back(fmt::format("{}={}", name, checked));
  }
}

}  // namespace layoutbench
