// layoutbench with `flattened` entered again as twin1 to twin20. Advice that tells them apart is
// wrong.
#include "benchmarks/run.hpp"

int main(int argc, char** argv) {
  layoutbench::registry cases = layoutbench::built_in();
  const std::vector<layoutbench::layout_entry> built_in = cases.layouts;
  for (int number = 1; number <= 20; ++number) {
    const std::string& name = cases.layout_names.emplace_back("twin" + std::to_string(number));
    for (const layoutbench::layout_entry& entry : built_in) {
      if (entry.name == "flattened") cases.layouts.emplace_back(entry).name = name;
    }
  }
  return layoutbench::run(argc, argv, cases);
}
