// The kernel interface in host memory: threads take ranges of rows, and there are no schedules.
#pragma once

#include "layouts/schedule/schedule.hpp"
#include "layouts/structure/any_layout.hpp"

namespace layouts::detail {

/// Calls visit(element, index) for a whole row, in order.
template <class Row, class Visit>
void walk_on_host(const Row& row, const Visit& visit) {
  std::uint32_t index = 0;
  for_each_stretch(row, 0, row.size(), [&](auto* first, std::uint32_t count) {
    for (std::uint32_t i = 0; i < count; ++i) visit(first[i], index + i);
    index += count;
  });
}

/// `bytes` is the memory traffic of all calls together.
template <class Visit>
void run_indices(host /*space*/, std::size_t count, std::size_t bytes, const Visit& visit,
                 const launch& how) {
  staging::or_default(how.staging)
      ->threads()
      .for_each_range(count, bytes, [&](std::size_t first, std::size_t last) {
        for (std::size_t index = first; index < last; ++index) visit(index);
      });
}

template <class View, class Space>
std::size_t traffic(const planned<View, Space>& data) {
  return data.plan.shape.elements * sizeof(typename View::value_type) +
         data.rows() * sizeof(std::uint32_t);
}

template <class View, class Visit>
void run_visit(const planned<View, host>& data, const Visit& visit, const launch& how) {
  const auto visit_row = [&](std::size_t row) {
    walk_on_host(data[row],
                 [&](auto& element, std::uint32_t index) { visit(element, row, index); });
  };
  run_indices(host{}, data.rows(), traffic(data), visit_row, how);
}

template <class View, class Transform>
void run_transform(const planned<View, host>& data, const Transform& transform, const launch& how) {
  run_visit(
      data, [&](auto& element, std::size_t, std::uint32_t) { element = transform(element); }, how);
}

template <class View, class Acc, class Op, class Transform>
void run_reduce(const planned<View, host>& data, Acc* out, const Acc& init, const Op& op,
                const Transform& transform, const launch& how) {
  const auto reduce_row = [&](std::size_t row) {
    Acc total = init;
    walk_on_host(data[row], [&](const auto& element, std::uint32_t /*index*/) {
      total = op(total, static_cast<Acc>(transform(element)));
    });
    out[row] = total;
  };
  run_indices(host{}, data.rows(), traffic(data), reduce_row, how);
}

}  // namespace layouts::detail
