#include "benchmarks/input/shapes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <system_error>

#include "benchmarks/common/printable.hpp"
#include "benchmarks/common/units.hpp"
#include "benchmarks/common/words.hpp"
#include "benchmarks/input/conversion.hpp"
#include "benchmarks/input/numbers.hpp"
#include "benchmarks/input/row_patterns.hpp"
#include "benchmarks/input/sparsity.hpp"
#include "layouts/core/limits.cuh"
#include "layouts/structure/matrix_sizes.hpp"

namespace layoutbench {
namespace {

/// One shape to make.
struct variant_of_spec {
  std::string suffix;  // of its name
  std::string sweep;
  std::optional<std::size_t> rows;
  std::optional<std::size_t> bytes;
};

/// One spec and the shapes to make of it. A size sweep makes several, from one reading of a file.
struct request {
  std::string spec;
  std::vector<variant_of_spec> variants;
};

std::vector<request> list_requests(const options& asked) {
  const auto as_asked = [&](const char* sweep) {
    return variant_of_spec{"", sweep, asked.rows, asked.size_bytes};
  };
  std::vector<variant_of_spec> variants;
  variants.reserve(asked.sweep_sizes.size());
  for (const std::size_t bytes : asked.sweep_sizes) {
    variants.push_back({"@" + spell_size(bytes), "size", std::nullopt, bytes});
  }
  if (variants.empty()) variants.push_back(as_asked(""));

  std::vector<request> requests;
  for (const auto& spec : asked.shapes) requests.push_back({spec, variants});
  for (const std::size_t length : asked.sweep_lengths) {
    requests.push_back({fmt::format("fixed:{}", length), {as_asked("length")}});
  }
  if (!requests.empty()) return requests;
  return {{"uniform:1-31", variants},
          {"uniform:1-511", variants},
          {"powerlaw:1.2", variants},
          {"matrices:4x4", variants},
          {"matrices:4x4", {{"@5rows", "", 5, std::nullopt}}},
          {"fixed:5", {{"@4rows", "", 4, std::nullopt}}}};
}

/// Refuses shapes that are past a limit or past the machine's memory.
class gatekeeper {
 public:
  gatekeeper(const shape_budget& budget, command action)
      : budget_(budget), measuring_(action == command::measure) {}

  [[nodiscard]] std::size_t max_rows() const {
    return std::min(layouts::max_rows, budget_.memory_bytes / bytes_per_row());
  }

  void check(extent size) const {
    if (size.rows > static_cast<double>(layouts::max_rows)) {
      throw usage_error(fmt::format("about {:.3g} rows are past the limit of {}", size.rows,
                                    format_count(layouts::max_rows)));
    }
    const double payload = size.elements * static_cast<double>(budget_.element_bytes);
    if (payload > static_cast<double>(max_payload_bytes)) {
      throw usage_error(fmt::format("about {:.3g} bytes are past the limit of {}", payload,
                                    format_bytes(max_payload_bytes)));
    }
    if (measuring_ && payload == 0) throw usage_error("every row is empty: nothing to measure");
    const std::size_t copies = measuring_ ? budget_.payload_copies : 0;
    require_memory("it needs", (size.rows * static_cast<double>(bytes_per_row())) +
                                   (payload * static_cast<double>(copies)));
  }

  /// The lengths of all the shapes are held at once.
  void check_all(double rows) const {
    require_memory("the shapes' lengths need", rows * sizeof(std::uint32_t));
  }

 private:
  [[nodiscard]] std::size_t bytes_per_row() const {
    return std::max(budget_.bytes_per_row, sizeof(std::uint32_t));
  }

  void require_memory(std::string_view subject, double bytes) const {
    if (bytes <= static_cast<double>(budget_.memory_bytes)) return;
    throw usage_error(fmt::format(
        "{} about {} of host memory, and {} is available; ask for less with --size or --rows",
        subject, format_bytes(static_cast<std::size_t>(bytes)),
        format_bytes(budget_.memory_bytes)));
  }

  shape_budget budget_;
  bool measuring_;
};

lengths_file read_file(const file_spec& file, const options& asked, std::size_t max_rows) try {
  if (file.path == "-") return read_lengths(std::cin, file.kind, max_rows);
  std::ifstream in(file.path, std::ios::binary);
  if (!in) {
    const std::string cause = std::generic_category().message(errno);
    throw usage_error(
        "cannot open it: " + cause +
        (file.kind == number_kind::sizes
             ? "; sizes are written like matrices:4x4, matrices:2-32 or matrices:2-8x3-9"
             : shape_suggestion(file.path)));
  }
  if (std::filesystem::is_directory(file.path)) throw usage_error("it is a folder");
  return read_lengths(in, file.kind, max_rows);
} catch (const usage_error& error) {
  throw usage_error(error.what() + conversion_hint(file, asked));
}

/// A request, checked and ready to make.
struct plan {
  struct step {
    shape_summary summary;  // but for the counts
    amount wanted;
  };
  row_pattern pattern;
  std::vector<step> steps;
  double rows = 0;
};

/// Reads the spec, and its file if it names one. Fills in what `summary` takes from them.
row_pattern find_pattern(shape_summary& summary, const options& asked, std::size_t max_rows) {
  return std::visit(
      [&]<class Spec>(const Spec& spec) -> row_pattern {
        if constexpr (std::is_same_v<Spec, file_spec>) {
          lengths_file file = read_file(spec, asked, max_rows);
          summary.name =
              spec.path == "-" ? "stdin" : std::filesystem::path(spec.path).filename().string();
          summary.read_as = file.read_as;
          if (!file.columns.empty()) {
            summary.columns =
                std::make_shared<sparsity>(sparsity{std::make_shared<lengths_file>(file), {}});
          }
          if (!file.sizes.empty()) summary.set_sizes(file.sizes);
          return std::move(file.lengths);
        } else {
          return spec;
        }
      },
      parse_shape_spec(summary.spec));
}

plan make_plan(const request& asked, const options& all, const shape_budget& budget,
               const gatekeeper& gate) {
  shape_summary common;
  common.name = common.spec = asked.spec;
  plan planned{.pattern = find_pattern(common, all, gate.max_rows()), .steps = {}};
  for (const auto& [suffix, sweep, rows, bytes] : asked.variants) {
    amount wanted{.rows = rows.value_or(0)};
    if (const bool is_file = !common.read_as.empty(); is_file && !rows && !bytes) {
      wanted.rows = std::get<row_lengths>(planned.pattern).size();
    } else if (!rows) {
      wanted.elements =
          std::max<std::size_t>(bytes.value_or(budget.default_bytes) / budget.element_bytes, 1);
    }
    const extent expected = expected_extent(planned.pattern, wanted);
    gate.check(expected);
    planned.rows += expected.rows;
    auto& summary = planned.steps.emplace_back(plan::step{common, wanted}).summary;
    summary.name += suffix;
    summary.sweep = sweep;
  }
  return planned;
}

shape make_shape(const row_pattern& pattern, const plan::step& step, std::uint64_t seed,
                 const shape_budget& budget, const gatekeeper& gate) {
  shape made{step.summary, {}};
  if (const auto* spec = std::get_if<matrices_spec>(&pattern)) {
    made.set_sizes(make_sizes(*spec, step.wanted, seed));
    made.lengths = lengths_of(*made.sizes);
  } else {
    made.lengths = make_lengths(pattern, step.wanted, seed);
  }
  made.rows = made.lengths.size();
  made.min_length = layouts::max_row_length;
  for (const std::size_t length : made.lengths) {
    made.elements += length;
    made.min_length = std::min(made.min_length, length);
    made.max_length = std::max(made.max_length, length);
    made.empty_rows += length == 0 ? 1 : 0;
  }
  // The plan was checked by its expected size, and a draw can exceed that.
  gate.check({static_cast<double>(made.rows), static_cast<double>(made.elements)});
  made.payload_bytes = made.elements * budget.element_bytes;

  if (!made.read_as.empty()) {
    const auto& file = std::get<row_lengths>(pattern);
    if (made.columns) {
      made.columns = std::make_shared<sparsity>(
          sparsity{made.columns->file, copies_for(file, step.wanted, seed)});
    }
    if (made.sizes) made.set_sizes(copy_sizes(*made.sizes, copies_for(file, step.wanted, seed)));
    if (made.rows > file.size()) made.read_as += ", repeated in order";
    if (made.rows < file.size()) made.read_as += ", sampled evenly";
    // That row would decide the memory of the padded layouts.
    if (const std::size_t longest = std::ranges::max(file); made.max_length < longest)
      made.read_as +=
          fmt::format("; the sample lacks the longest row, of {}", format_count(longest));
  }
  return made;
}

void make_names_unique(std::vector<shape>& shapes) {
  names taken;
  for (shape& each : shapes) {
    const std::string base = each.name = printable(each.name);
    for (int copy = 2; contains(taken, each.name); ++copy) {
      each.name = fmt::format("{}#{}", base, copy);
    }
    taken.push_back(each.name);
  }
}

}  // namespace

void shape_summary::set_sizes(const layouts::matrix_sizes& counted) {
  sizes = std::make_shared<const layouts::matrix_sizes>(counted);
  height = width = 0;
  min_height = min_width = UINT32_MAX;
  all_lines = all_columns = 0;
  for (std::size_t matrix = 0; matrix < counted.count(); ++matrix) {
    const layouts::matrix_size size = counted[matrix];
    height = std::max(height, size.height);
    width = std::max(width, size.width);
    min_height = std::min(min_height, size.height);
    min_width = std::min(min_width, size.width);
    all_lines += size.height;
    all_columns += size.width;
  }
}

std::vector<shape> make_shapes(const options& asked, const shape_budget& budget) {
  const gatekeeper gate(budget, asked.action);

  // All are planned before any is made, so that a bad one is refused at once.
  std::vector<plan> plans;
  double rows = 0;
  for (const request& each : list_requests(asked)) {
    const std::string place = each.spec == "-" ? "standard input" : each.spec;
    plans.push_back(blaming(place, [&] { return make_plan(each, asked, budget, gate); }));
    rows += plans.back().rows;
  }
  gate.check_all(rows);

  std::vector<shape> shapes;
  for (const plan& each : plans) {
    for (const auto& step : each.steps) {
      shapes.push_back(blaming(step.summary.spec, [&] {
        return make_shape(each.pattern, step, asked.seed, budget, gate);
      }));
    }
  }
  make_names_unique(shapes);
  return shapes;
}

}  // namespace layoutbench
