#include "benchmarks/output/transfer_limits.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace layoutbench {
namespace {

/// "84-91%".
std::string percent_range(const std::vector<double>& fractions) {
  const auto [least, most] = std::ranges::minmax(fractions);
  names ends;
  for (const double each : {least, most}) add_once(ends, fmt::format("{:.0f}", 100 * each));
  return join(ends, "-") + "%";
}

}  // namespace

std::optional<std::string> transfer_limits(const report& run, std::string_view shape) {
  constexpr std::size_t least_bytes = 4 << 20;
  const char* link = run.context.backend == "cpu" ? "a plain copy" : "the link to the GPU";
  names clauses;
  for (const bool is_host : {false, true}) {
    names rates;
    for (const phase_kind phase : {phase_kind::upload, phase_kind::download}) {
      std::vector<double> fractions;
      for (const result& each : run.results) {
        if (each.phase == phase && !each.first_call && each.recipe == "tuned" &&
            each.bytes >= least_bytes && (shape.empty() || each.shape == shape) &&
            each.binding_limit && each.binding_limit->is_host == is_host)
          fractions.push_back(each.binding_limit->fraction);
      }
      if (!fractions.empty())
        rates.push_back(fmt::format("{}s reach {}", to_string(phase), percent_range(fractions)));
    }
    if (rates.empty()) continue;
    clauses.push_back(fmt::format("the bottleneck is {}, later tuned {} of its rate.",
                                  is_host ? "the host reading the rows" : link,
                                  join(rates, " and ")));
  }
  if (clauses.empty()) return std::nullopt;
  return "Where " + join(clauses, " Where ");
}

}  // namespace layoutbench
