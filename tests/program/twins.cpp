// layoutbench with `flattened` entered a second time, as `twin`. Advice that tells them apart is
// wrong.
#include "benchmarks/run.hpp"

int main(int argc, char** argv) {
  layoutbench::registry cases = layoutbench::built_in();
  cases.layout_names.emplace_back("twin");
  for (layoutbench::layout_entry entry : std::vector(cases.layouts)) {
    if (entry.name != "flattened") continue;
    entry.name = "twin";
    cases.layouts.push_back(std::move(entry));
  }
  return layoutbench::run(argc, argv, cases);
}
