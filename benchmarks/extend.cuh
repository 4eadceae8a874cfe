// Your own workload, element type or layout in the suite:
//
//   int main(int argc, char** argv) {
//     layoutbench::registry cases = layoutbench::built_in();
//     layoutbench::add_workload<search, std::uint8_t>(cases);
//     return layoutbench::run(argc, argv, cases);
//   }
#pragma once

#include "benchmarks/cases/jagged_output.hpp"
#include "benchmarks/cases/register.cuh"
#include "benchmarks/cases/this_build.hpp"
#include "benchmarks/common/words.hpp"
#include "benchmarks/run.hpp"

namespace layoutbench {

namespace detail {

template <class View>
void add_layout_everywhere(registry& to) {
  add_layout_in<View, layouts::host>(to);
#ifdef __CUDACC__
  to.extensions_built_for.push_back(architectures_of_this_file());
  add_layout_in<View, layouts::device>(to);
#endif
}

template <class Workload, class... Views>
void add_kernels_everywhere(registry& to, layouts::type_list<Views...> /*views*/) {
  (add_kernels<Views, layouts::host>(to, layouts::type_list<Workload>{}), ...);
#ifdef __CUDACC__
  to.extensions_built_for.push_back(architectures_of_this_file());
  (add_kernels<Views, layouts::device>(to, layouts::type_list<Workload>{}), ...);
#endif
}

template <class... Views>
void add_layouts_everywhere(registry& to, layouts::type_list<Views...> /*views*/) {
  (add_layout_everywhere<Views>(to), ...);
}

/// Your workload takes the place of an optional one of the same name.
inline void withdraw_offers(registry& from, std::string_view name) {
  const auto is_named = [&](const auto& each) { return each.traits.name == name; };
  if (std::erase_if(from.offers, is_named) == 0) return;
  std::erase_if(from.workloads, is_named);
  std::erase_if(from.kernels, [&](const kernel_entry& each) { return each.workload == name; });
}

}  // namespace detail

/// A layout of one element type, with the built-in workloads.
template <class View>
void add_layout(registry& to) {
  if constexpr (layouts::check_layout<View>()) {
    add_once(to.layout_names, View::name);
    detail::add_layout_everywhere<View>(to);
  }
}

/// A workload on elements of type T, in the built-in layouts and in `OwnViews`.
template <class Workload, class T, class... OwnViews>
void add_workload(registry& to) {
  static_assert(
      detail::suits<Workload, T>,
      "a workload needs prepare(typed_rows<T>&, const shape_summary&, std::uint64_t seed)");
  detail::withdraw_offers(to, Workload::traits.name);
  detail::add_reference<Workload, T>(to, /*has_peers=*/false);
  detail::add_kernels_everywhere<Workload>(to, built_in_views<T>{});
#ifdef __CUDACC__
  detail::add_kernels<borrowed_view<T>, layouts::device>(to, layouts::type_list<Workload>{});
#endif
  if constexpr (sizeof...(OwnViews) > 0) {
    detail::add_kernels_everywhere<Workload>(to, layouts::type_list<OwnViews...>{});
  }
}

/// An element type, in the built-in layouts and with the built-in workloads that suit it.
template <class T>
void add_type(registry& to, const std::string& name) {
  detail::add_element_type<T>(to, name);
  detail::add_layouts_everywhere(to, built_in_views<T>{});
#ifdef __CUDACC__
  detail::add_borrowed<T>(to);
#endif
}

}  // namespace layoutbench
