// The algorithms in host memory: threads take ranges of rows, and there are no schedules.
#pragma once

#include "layouts/core/operators.cuh"
#include "layouts/host/walk.hpp"
#include "layouts/schedule/choose.hpp"
#include "layouts/transfer/staging.hpp"

namespace layouts::detail {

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
void run_rows(const planned<View, host>& data, const Visit& visit, const launch& how) {
  const auto visit_row = [&](std::size_t n) {
    visit(row_of<View>{stored_at(data, n)}, row_for(data, n));
  };
  run_indices(host{}, data.rows(), traffic(data), visit_row, how);
}

template <class View, class Visit>
void run_visit(const planned<View, host>& data, const Visit& visit, const launch& how) {
  const auto visit_row = [&](const auto& row, std::size_t number) {
    walk(row, 0, row.size(),
         [&](auto& element, std::uint32_t index) { visit(element, number, index); });
  };
  run_rows(data, visit_row, how);
}

template <class View, class Transform>
void run_transform(const planned<View, host>& data, const Transform& transform, const launch& how) {
  run_visit(
      data, [&](auto& element, std::size_t, std::uint32_t) { element = transform(element); }, how);
}

template <class From, class To>
void run_copy(const planned<From, host>& from, const planned<To, host>& to, const launch& how) {
  run_visit(
      to, [&](auto& element, std::size_t row, std::uint32_t i) { element = from[row][i]; }, how);
}

/// Adds term(element, index) over [begin, end) of a row to `total`. Long rows are summed in halves,
/// or a float's total would soon be too large for one more element to change it.
template <class Row, class Acc, class Op, class Term>
Acc reduce_pairwise(const Row& row, std::uint32_t begin, std::uint32_t end, Acc total, const Op& op,
                    const Term& term) {
  constexpr std::uint32_t serial_length = 128;
  if (end - begin <= serial_length) {
    walk(row, begin, end, [&](const auto& element, std::uint32_t index) {
      total = op(total, term(element, index));
    });
    return total;
  }
  const std::uint32_t middle = begin + (end - begin) / 2;
  const Acc first_half = reduce_pairwise(row, begin, middle, total, op, term);
  return op(first_half, reduce_pairwise(row, middle + 1, end, term(row[middle], middle), op, term));
}

template <class View, class Acc, class Op, class Transform>
void run_reduce(const planned<View, host>& data, Acc* out, const Acc& init, const Op& op,
                const Transform& transform, const launch& how) {
  const auto reduce_row = [&](const auto& row, std::size_t number) {
    const auto term = [&](const value_of<View>& element, std::uint32_t index) {
      return static_cast<Acc>(term_of(transform, element, number, index));
    };
    out[number] = reduce_pairwise(row, 0, row.size(), init, op, term);
  };
  run_rows(data, reduce_row, how);
}

template <class View, class Acc, class Op, class Term>
void run_lines(const matrix_batch<View, host>& batch, Acc* out, const Acc& init, const Op& op,
               const Term& term, const launch& how) {
  const auto reduce_matrix = [&](std::size_t index) {
    const auto found = batch[index];
    const matrix_term<Acc, Term> own_term(term, batch.columns(), index);
    Acc* results = out + batch.lines().first(index);
    for (std::uint32_t line = 0; line < found.height; ++line)
      results[line] = reduce_pairwise(found[line], 0, found.width, init, op, own_term);
  };
  run_indices(host{}, batch.size(), batch.plan.shape.elements * sizeof(value_of<View>),
              reduce_matrix, how);
}

template <class A, class B, class C>
void run_matmul(const matrix_batch<A, host>& a, const matrix_batch<B, host>& b,
                const matrix_batch<C, host>& c, const launch& how) {
  using T = value_of<C>;
  constexpr std::uint32_t together = 32;  // columns, whose sums do not wait for each other
  const auto multiply = [&](std::size_t index) {
    const auto left = a[index];
    const auto right = b[index];
    const auto product = c[index];
    for (std::uint32_t line = 0; line < product.height; ++line) {
      for (std::uint32_t first = 0; first < product.width; first += together) {
        const std::uint32_t count = lesser(product.width - first, together);
        product_sum<T> sums[together] = {};
        for (std::uint32_t k = 0; k < left.width; ++k) {
          const T factor = left[line][k];
          const auto terms = right[k];
          for (std::uint32_t j = 0; j < count; ++j)
            sums[j] = add_product<T>(sums[j], factor, terms[first + j]);
        }
        for (std::uint32_t j = 0; j < count; ++j)
          product[line][first + j] = static_cast<T>(sums[j]);
      }
    }
  };
  run_indices(host{}, c.size(), 3 * c.plan.shape.elements * a.width * sizeof(T), multiply, how);
}

}  // namespace layouts::detail
