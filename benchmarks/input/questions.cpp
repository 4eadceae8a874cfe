#include "benchmarks/input/questions.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace layoutbench {
namespace {

struct question {
  std::string shape;
  std::string workload;
  names layouts;         // that could win it, beside those that every ranking has
  std::size_t rows = 0;  // of a tiny case, which keeps its size
};

/// A question on a shape that is here already costs only its kernels. A new shape costs seconds.
std::vector<question> questions() {
  return {
      {"uniform:1-31", "scale", {}},
      {"uniform:1-31", "reduce", {}},
      {"uniform:1-31", "smooth", {"sliced", "sorted_sliced"}},
      {"uniform:1-31", "gather", {"padded"}},
      {"uniform:1-511", "reduce", {}},
      {"uniform:1-511", "walk", {"sorted_sliced"}},
      {"uniform:1-511", "smooth", {"sorted_sliced"}},
      {"powerlaw:1.2", "scale", {}},
      {"powerlaw:1.2", "reduce", {}},
      {"matrices:4x4", "matvec", {"padded", "transposed"}},
      {"matrices:4x4", "chase", {"padded", "transposed"}},
      {"matrices:4x4", "matvec", {"padded"}, 5},
      {"fixed:5", "scale", {"padded"}, 4},
  };
}

names in_every_ranking() {
  return {"flattened", "pitched", "embedded", "double_pointer", "pointer_structs"};
}

/// The textbook recipe cannot win, so it runs only as people write it by hand: flattened on one
/// thread, or with an allocation for each row.
names by_the_textbook() { return {"flattened", "double_pointer", "pointer_structs"}; }

topic empty_topic(const question& first, const options& asked) {
  topic made{asked, ""};
  made.asked.shapes = {first.shape};
  made.asked.workloads.clear();
  made.asked.only_in["textbook"] = by_the_textbook();
  if (first.rows > 0) {
    made.asked.rows = first.rows;
    made.asked.size_bytes.reset();
    made.suffix = fmt::format("@{}rows", first.rows);
  }
  return made;
}

}  // namespace

std::vector<topic> suite_topics(const options& asked) {
  std::vector<topic> topics;
  for (const question& each : questions()) {
    const topic empty = empty_topic(each, asked);
    auto found = std::ranges::find_if(topics, [&](const topic& other) {
      return other.asked.shapes == empty.asked.shapes && other.suffix == empty.suffix;
    });
    if (found == topics.end()) found = topics.insert(found, empty);
    found->asked.workloads.push_back(each.workload);
    names& layouts = found->asked.only_in[each.workload] = in_every_ranking();
    layouts.insert(layouts.end(), each.layouts.begin(), each.layouts.end());
  }
  for (topic& each : topics) {
    options& narrowed = each.asked;
    std::erase_if(narrowed.layouts, [&](const std::string& layout) {
      return std::ranges::none_of(narrowed.workloads, [&](const std::string& workload) {
        return narrowed.allows(workload, layout);
      });
    });
  }
  return topics;
}

}  // namespace layoutbench
