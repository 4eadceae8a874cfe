#include "benchmarks/measure/test_case.hpp"

#include "benchmarks/common/words.hpp"
#include "benchmarks/peers/peers.hpp"

namespace layoutbench {
namespace {

names schedules_for(const bench& run, const workload_traits& traits, const shape_summary& rows) {
  if (!run.device.is_gpu() || traits.schedules == scheduling::none) return {""};
  names wanted = run.asked.schedules;
  if (traits.schedules == scheduling::by_line && rows.equal_matrices())
    std::erase(wanted, "balanced");
  return schedules_among(wanted, traits);
}

class case_list {
 public:
  case_list(const bench& run, const shape& rows, std::size_t index, std::vector<test_case>& out)
      : run_(run), rows_(rows), index_(index), out_(out) {
    if (contains(run.asked.phases, "kernels")) workloads_ = workloads_for(run, rows);
  }

  void add_layout(const std::string& layout) {
    names recipes = run_.asked.recipes;
    std::erase_if(recipes,
                  [&](const std::string& each) { return !run_.asked.allows(each, layout); });
    // All transfers come first, so that recipes which place the data alike can share their kernels.
    for (const std::string& recipe : recipes) {
      if (contains(run_.asked.phases, "transfers")) add_transfers({layout, recipe});
    }
    for (const std::string& recipe : recipes) {
      for (const workload_entry* workload : workloads_) {
        if (!run_.asked.allows(workload->traits.name, layout)) continue;
        for (const std::string& schedule : schedules_for(run_, workload->traits, rows_)) {
          test_case each{{layout, recipe}};
          each.workload = workload;
          each.schedule = schedule;
          add(each);
        }
      }
    }
  }

  void add_peers() {
    for (const kernel_peer& peer : kernel_peers()) {
      for (const workload_entry* workload : workloads_) {
        if (peer.type == typeid(float) && workload->has_peers && peer.suits(rows_) &&
            peer.workload == workload->traits.name)
          add({{}, 0, peer.name, phase_kind::kernel, false, workload});
      }
    }
    if (!contains(run_.asked.phases, "transfers") || run_.asked.from_device()) return;
    for (const transfer_peer& peer : transfer_peers()) {
      if (peer.type != typeid(float)) continue;
      for (const phase_kind phase : {phase_kind::upload, phase_kind::download})
        add({{}, 0, peer.name, phase});
    }
  }

 private:
  void add_transfers(const candidate& choice) {
    add({choice, 0, "", phase_kind::allocate});
    if (run_.asked.from_device()) {
      for (const phase_kind phase : {phase_kind::convert_in, phase_kind::convert_back}) {
        if (choice.layout != borrowed_layout) add({choice, 0, "", phase});
      }
      return add({choice, 0, "", phase_kind::free});
    }
    for (const phase_kind phase : {phase_kind::upload, phase_kind::download, phase_kind::free}) {
      for (const bool first_call : {false, true}) add({choice, 0, "", phase, first_call});
    }
  }

  void add(test_case each) {
    each.shape = index_;
    names parts{rows_.name,
                each.peer.empty() ? each.layout : "peer",
                each.recipe + each.peer,
                run_.type.name,
                to_string(each.phase),
                each.first_call ? "first" : "",
                each.workload != nullptr ? each.workload->traits.name : "",
                each.schedule};
    std::erase(parts, "");
    each.name = join(parts, "/");
    out_.push_back(std::move(each));
  }

  const bench& run_;
  const shape& rows_;
  std::size_t index_;
  std::vector<test_case>& out_;
  std::vector<const workload_entry*> workloads_;
};

}  // namespace

names schedules_among(names wanted, const workload_traits& traits) {
  if (traits.schedules == scheduling::by_row) return {contains(wanted, "auto") ? "auto" : "thread"};
  return wanted;
}

std::vector<const workload_entry*> workloads_for(const bench& run, const shape_summary& rows) {
  std::vector<const workload_entry*> suited;
  for (const workload_entry& entry : run.cases.workloads) {
    if (entry.type == run.type.type && contains(run.asked.workloads, entry.traits.name) &&
        (rows.sizes || !entry.traits.needs_matrices())) {
      suited.push_back(&entry);
    }
  }
  return suited;
}

std::vector<test_case> list_cases(const std::vector<subject>& subjects) {
  std::vector<test_case> cases;
  for (std::size_t index = 0; index < subjects.size(); ++index) {
    const auto& [run, rows] = subjects[index];
    case_list list(run, rows, index, cases);
    for (const std::string& layout : candidates_for(run.asked, run.cases, run.type))
      list.add_layout(layout);
    if (run.asked.peers && run.device.is_gpu()) list.add_peers();
  }
  return cases;
}

}  // namespace layoutbench
