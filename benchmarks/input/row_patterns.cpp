#include "benchmarks/input/row_patterns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "benchmarks/common/units.hpp"
#include "benchmarks/input/options.hpp"
#include "layouts/core/limits.cuh"
#include "layouts/structure/matrix_sizes.hpp"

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

double mean_length(const matrices_spec& spec) {
  const double choices = spec.heights.longest - spec.heights.shortest + 1.0;
  const double variance = spec.square ? (choices * choices - 1) / 12 : 0;
  return mean_length(spec.heights) * mean_length(spec.widths) + variance;
}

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

std::uint32_t length_at(const uniform_spec& range, double fraction) {
  return range.shortest +
         static_cast<std::uint32_t>(fraction * (range.longest - range.shortest + 1.0));
}

row_lengths make(const uniform_spec& range, amount wanted, std::uint64_t seed) {
  return draw(range, wanted, seed, [&](double fraction) { return length_at(range, fraction); });
}

row_lengths make(const matrices_spec& spec, amount wanted, std::uint64_t seed) {
  return lengths_of(make_sizes(spec, wanted, seed));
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

/// Deals the numbers below a count so that those dealt so far are always spread evenly: one from
/// each half, then one from each quarter, and so on. The place within each part is random, so no
/// period in a file can match it. This is van der Corput's sequence with Owen's scrambling.
class even_dealer {
 public:
  even_dealer(std::size_t count, std::uint64_t seed) : count_(count) {
    random_fractions fractions(seed);
    for (auto& key : keys_) key = static_cast<std::uint32_t>(fractions.next() * 0x1p32);
  }

  std::size_t next() {
    while (true) {
      // Each bit changes only those above it, so the lowest k bits stay a permutation.
      std::uint32_t bits = draws_++;
      for (const std::uint32_t key : keys_) {
        bits += key;
        bits ^= bits * (std::rotl(key, 16) & ~1U);
      }
      std::size_t mirrored = 0;
      for (std::size_t part = 1; part < count_; part *= 2, bits /= 2)
        mirrored = 2 * mirrored + bits % 2;
      if (mirrored < count_) return mirrored;
    }
  }

 private:
  std::size_t count_;
  std::array<std::uint32_t, 6> keys_{};
  std::uint32_t draws_ = 0;
};

row_lengths make(const row_lengths& list, amount wanted, std::uint64_t seed) {
  const auto [whole, in_last] = copies_for(list, wanted, seed);
  row_lengths lengths;
  lengths.reserve(whole * list.size() + std::ranges::count(in_last, true));
  for (std::size_t copy = 0; copy < whole; ++copy)
    lengths.insert(lengths.end(), list.begin(), list.end());
  for (std::size_t row = 0; row < list.size(); ++row) {
    if (in_last[row]) lengths.push_back(list[row]);
  }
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

list_copies copies_for(const row_lengths& list, amount wanted, std::uint64_t seed) {
  const bool by_rows = wanted.rows > 0;
  const std::size_t all = by_rows ? wanted.rows : wanted.elements;
  const std::size_t in_a_copy = by_rows ? list.size() : sum(list);
  list_copies copies{all / in_a_copy, std::vector<bool>(list.size())};
  even_dealer dealer(list.size(), seed);
  for (std::size_t taken = 0; taken < all % in_a_copy;) {
    const std::size_t row = dealer.next();
    copies.in_last[row] = true;
    taken += by_rows ? 1 : list[row];
  }
  return copies;
}

layouts::matrix_sizes make_sizes(const matrices_spec& spec, amount wanted, std::uint64_t seed) {
  const double expected = expected_extent(spec, wanted).rows;
  if (spec.heights.shortest == spec.heights.longest && spec.widths.shortest == spec.widths.longest)
    return {static_cast<std::size_t>(expected), {spec.heights.longest, spec.widths.longest}};
  random_fractions fractions(seed);
  std::vector<layouts::matrix_size> sizes;
  collect(wanted, expected, [&](std::size_t /*missing*/) {
    const std::uint32_t height = length_at(spec.heights, fractions.next());
    sizes.push_back({height, spec.square ? height : length_at(spec.widths, fractions.next())});
    return height * sizes.back().width;
  });
  return sizes;
}

layouts::matrix_sizes copy_sizes(const layouts::matrix_sizes& list, const list_copies& copies) {
  std::vector<layouts::matrix_size> sizes;
  for (std::size_t copy = 0; copy <= copies.whole; ++copy) {
    for (std::size_t matrix = 0; matrix < list.count(); ++matrix) {
      if (copy < copies.whole || copies.in_last[matrix]) sizes.push_back(list[matrix]);
    }
  }
  return sizes;
}

row_lengths lengths_of(const layouts::matrix_sizes& sizes) {
  row_lengths lengths(sizes.count());
  for (std::size_t matrix = 0; matrix < lengths.size(); ++matrix)
    lengths[matrix] = static_cast<std::uint32_t>(sizes.length(matrix));
  return lengths;
}

row_lengths make_lengths(const row_pattern& pattern, amount wanted, std::uint64_t seed) {
  return std::visit([&](const auto& each) { return make(each, wanted, seed); }, pattern);
}

}  // namespace layoutbench
