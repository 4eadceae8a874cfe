#include "benchmarks/input/questions.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace layoutbench {
namespace {

struct data {
  std::string shape;
  std::string type = "f32";
  std::size_t rows = 0;  // of a tiny case, which keeps its size
};

struct question {
  data about;
  std::string workload;
  names layouts;  // that could win it, beside those that every ranking has
};

/// A question about data that is here already costs only its kernels. New data costs seconds.
std::vector<question> questions() {
  const data short_rows{"uniform:1-31"};
  const data long_rows{"uniform:1-511"};
  const data skewed_rows{"powerlaw:1.2"};
  const data records{"uniform:1-31", "record:8"};
  const data matrices{"matrices:4x4"};
  const data mixed_matrices{"matrices:2-32"};
  return {
      {short_rows, "scale"},
      {short_rows, "reduce"},
      {short_rows, "walk", {"sorted_sliced"}},
      {short_rows, "smooth", {"sorted_sliced"}},
      {short_rows, "gather", {"padded"}},
      {short_rows, "spmv", {"sorted_sliced"}},
      {short_rows, "append", {"padded"}},
      {short_rows, "filter"},
      {long_rows, "reduce"},
      {long_rows, "smooth", {"sliced", "sorted_sliced"}},
      {long_rows, "softmax"},
      {long_rows, "sort"},
      {skewed_rows, "scale"},
      {skewed_rows, "reduce"},
      {skewed_rows, "scan"},
      {records, "pick"},
      {records, "gather"},
      {matrices, "matvec", {"padded"}},
      {matrices, "chase", {"padded"}},
      {mixed_matrices, "matmul"},
      {{.shape = "matrices:4x4", .rows = 5}, "matvec", {"padded"}},
      {{.shape = "fixed:5", .rows = 4}, "scale", {"padded"}},
  };
}

/// For records the question is where their fields lie, which one layout answers.
names in_every_ranking(const data& about) {
  if (record_fields(about.type)) return {"flattened"};
  return {"flattened", "pitched", "embedded", "double_pointer", "pointer_structs"};
}

/// The textbook recipe cannot win, so it runs only as people write it by hand: flattened on one
/// thread, or with an allocation for each row.
names by_the_textbook(const data& about) {
  if (record_fields(about.type)) return {with_fields("flattened", "aos")};
  return {"flattened", "double_pointer", "pointer_structs"};
}

topic empty_topic(const data& about, const options& asked) {
  topic made{asked, about.type == asked.type ? "" : "@" + about.type};
  made.asked.shapes = {about.shape};
  made.asked.type = about.type;
  made.asked.workloads.clear();
  made.asked.only_in["textbook"] = by_the_textbook(about);
  if (about.rows > 0) {
    made.asked.rows = about.rows;
    made.asked.size_bytes.reset();
    made.suffix += fmt::format("@{}rows", about.rows);
  }
  return made;
}

}  // namespace

std::vector<topic> suite_topics(const options& asked) {
  std::vector<topic> topics;
  for (const question& each : questions()) {
    const topic empty = empty_topic(each.about, asked);
    auto found = std::ranges::find_if(topics, [&](const topic& other) {
      return other.asked.shapes == empty.asked.shapes && other.suffix == empty.suffix;
    });
    if (found == topics.end()) found = topics.insert(found, empty);
    found->asked.workloads.push_back(each.workload);
    names& layouts = found->asked.only_in[each.workload] = in_every_ranking(each.about);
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
