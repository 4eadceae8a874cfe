#include "benchmarks/input/row_patterns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "benchmarks/common/units.hpp"
#include "benchmarks/input/options.hpp"
#include "layouts/core/limits.cuh"

namespace layoutbench {
namespace {

/// SplitMix64, giving numbers in [0, 1). <random>'s distributions differ between libraries.
class random_fractions {
 public:
  explicit random_fractions(std::uint64_t seed) : state_(seed) {}

  double next() {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return static_cast<double>((bits ^ (bits >> 31)) >> 11) * 0x1p-53;
  }

 private:
  std::uint64_t state_;
};

std::uint64_t sum(const row_lengths& lengths) {
  return std::accumulate(lengths.begin(), lengths.end(), std::uint64_t{0});
}

double mean_length(const uniform_spec& range) {
  return std::midpoint<double>(range.shortest, range.longest);
}

double mean_length(const powerlaw_spec& law) {
  // The integral of the chance of exceeding each length, less what rounding down takes.
  constexpr double shortest = powerlaw_spec::shortest;
  const double span = std::log(powerlaw_spec::longest / shortest);
  const double power = 1 - law.alpha;
  const double tail = power == 0 ? span : std::expm1(power * span) / power;
  return shortest + std::max(0.0, (shortest * tail) - 0.5);
}

double mean_length(const giant_spec& /*giant*/) { return 2 * mean_length(giant_spec::others); }

double mean_length(const row_lengths& list) { return ratio(sum(list), list.size()); }

void require_giant_fits(double length) {
  if (length <= static_cast<double>(layouts::max_row_length)) return;
  throw usage_error(fmt::format("the giant row would be past the limit of {} elements",
                                format_count(layouts::max_row_length)));
}

/// Collects rows from `next`, which is told how many elements are still missing.
template <class Next>
row_lengths collect(amount wanted, double expected_rows, Next next) {
  row_lengths lengths;
  lengths.reserve(static_cast<std::size_t>(expected_rows * 1.01) + 1);
  if (wanted.rows > 0) {
    while (lengths.size() < wanted.rows) lengths.push_back(next(layouts::max_row_length));
    return lengths;
  }
  for (std::size_t elements = 0; elements < wanted.elements; elements += lengths.back()) {
    lengths.push_back(next(wanted.elements - elements));
  }
  return lengths;
}

/// Draws rows from a distribution, given as the length at each fraction of it. The last row is cut
/// to the size, as far as the distribution allows.
template <class Spec, class Quantile>
row_lengths draw(const Spec& spec, amount wanted, std::uint64_t seed, Quantile length_at) {
  random_fractions fractions(seed);
  return collect(wanted, expected_extent(spec, wanted).rows, [&](std::size_t missing) {
    const auto length = static_cast<std::size_t>(length_at(fractions.next()));
    return static_cast<std::uint32_t>(
        std::max<std::size_t>(std::min(length, missing), spec.shortest));
  });
}

row_lengths make(const uniform_spec& range, amount wanted, std::uint64_t seed) {
  const double choices = range.longest - range.shortest + 1.0;
  return draw(range, wanted, seed, [&](double fraction) {
    return range.shortest + static_cast<std::uint32_t>(fraction * choices);
  });
}

row_lengths make(const powerlaw_spec& law, amount wanted, std::uint64_t seed) {
  return draw(law, wanted, seed, [exponent = -1 / law.alpha](double fraction) {
    return std::min<double>(powerlaw_spec::shortest * std::pow(1 - fraction, exponent),
                            powerlaw_spec::longest);
  });
}

row_lengths make(const giant_spec& /*giant*/, amount wanted, std::uint64_t seed) {
  const amount others{.rows = wanted.rows > 0 ? wanted.rows - 1 : 0,
                      .elements = (wanted.elements + 1) / 2};
  row_lengths lengths = make(giant_spec::others, others, seed);
  const std::uint64_t giant = sum(lengths);
  require_giant_fits(static_cast<double>(giant));
  lengths.insert(lengths.begin() + (std::ssize(lengths) / 2), static_cast<std::uint32_t>(giant));
  return lengths;
}

}  // namespace

extent expected_extent(const row_pattern& pattern, amount wanted) {
  const double mean = std::visit([](const auto& each) { return mean_length(each); }, pattern);
  if (wanted.rows == 0 && mean == 0) {
    throw usage_error("every row is empty, so no number of them reaches a size");
  }
  const double rows = wanted.rows > 0 ? static_cast<double>(wanted.rows)
                                      : std::ceil(static_cast<double>(wanted.elements) / mean);
  if (std::holds_alternative<giant_spec>(pattern)) {
    if (wanted.rows == 1) throw usage_error("it needs at least 2 rows");
    require_giant_fits(rows * mean / 2);
  }
  return {.rows = rows, .elements = rows * mean};
}

row_lengths make_lengths(const row_pattern& pattern, amount wanted, std::uint64_t seed) {
  return std::visit(
      [&]<class Pattern>(const Pattern& each) {
        if constexpr (std::is_same_v<Pattern, row_lengths>) {
          return collect(wanted, expected_extent(pattern, wanted).rows,
                         [&, row = std::size_t{0}](std::size_t /*missing*/) mutable {
                           if (row == each.size()) row = 0;
                           return each[row++];
                         });
        } else {
          return make(each, wanted, seed);
        }
      },
      pattern);
}

}  // namespace layoutbench
