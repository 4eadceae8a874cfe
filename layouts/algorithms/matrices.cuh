// The algorithms for batches of matrices, of one size or of many.
#pragma once

#include "layouts/algorithms/all.cuh"

#ifdef __CUDACC__
#include "layouts/algorithms/matmul.cuh"
#include "layouts/algorithms/reduce_lines.cuh"
#endif

namespace layouts {

namespace detail {

template <class Batch>
concept is_batch = requires(const Batch& batch) {
  typename Batch::space;
  batch.view.rows();
};

template <class... Batches>
consteval bool check_batches() {
  static_assert((is_batch<Batches> && ...), "this takes the batch() of a layouts::matrices");
  return (is_batch<Batches> && ...);
}

template <class Batch>
using entry_in = typename decltype(Batch::view)::value_type;

template <class T>
concept multiplies = is_stand_in<T> || requires(product_sum<T> x) { static_cast<T>(x + x * x); };

inline void require_same(const nesting& one, const nesting& other, const char* what) {
  if (!one.same_as(other)) throw shape_error(std::string("in each product of matmul, ") + what);
}

/// Whether two views of one array show the same member of its records, or both the whole.
template <class View>
bool same_member(const View& one, const View& other) {
  if constexpr (requires { one.make.index; }) {
    return one.make.index == other.make.index && same_member(one.views.first, other.views.first);
  } else if constexpr (requires { one.views; }) {
    return false;  // a zip's plan tells nothing of its other arrays
  } else if constexpr (requires { +one.values; }) {
    return one.values == other.values;
  } else {
    return true;
  }
}

/// As far as the host can tell. It knows the addresses of packed rows only.
template <class A, class B, class Space>
bool surely_overlap(const matrix_batch<A, Space>& a, const matrix_batch<B, Space>& b) {
  if (a.plan.shape.elements == 0 || b.plan.shape.elements == 0) return false;
  if constexpr (packable_view<A> && packable_view<B>) {
    const auto begin = [](const auto& batch) {
      return batch.view.values + batch.plan.tiles.origin;
    };
    const auto end = [&](const auto& batch) { return begin(batch) + batch.plan.shape.elements; };
    if (a.view.packed() && b.view.packed())
      return address_of(begin(a)) < address_of(end(b)) && address_of(begin(b)) < address_of(end(a));
  }
  if constexpr (std::is_same_v<A, B>)
    return a.plan.other_tiles == b.plan.other_tiles && same_member(a.view, b.view);
  return false;
}

}  // namespace detail

/// Reduces each line of each matrix over term(value, matrix, column), into
/// out[batch.lines().first(matrix) + line].
template <class Batch, class Out, class Op = plus, class Term>
void reduce_lines(const Batch& batch, Out out, detail::result_for<Out> init, Op op, Term term,
                  const launch& how = {}) {
  if constexpr (!detail::check_batches<Batch>()) {
  } else if constexpr (detail::check_reduction<typename Batch::space, Out, Op, Term,
                                               const detail::entry_in<Batch>&, std::size_t,
                                               std::uint32_t>()) {
    detail::run_lines(batch, out, init, op, term, how);
  }
}

/// Multiplies each matrix by a vector of its own. The vectors lie one after another, and so do the
/// products, which are summed in the type that `products` points to.
template <class Batch, class Vectors, class Products>
void matvec(const Batch& batch, Vectors vectors, Products products, const launch& how = {}) {
  using Acc = detail::result_for<Products>;
  if constexpr (!detail::check_batches<Batch>()) {
  } else if constexpr (!std::is_pointer_v<Vectors> || !std::is_same_v<Products, Acc*>) {
    static_assert(
        sizeof(Batch) == 0,
        "matvec takes pointers to the vectors and to the products, in the batch's memory");
  } else if constexpr (!detail::multiplies<Acc> ||
                       !detail::casts_to<detail::entry_in<Batch>, Acc>) {
    static_assert(sizeof(Batch) == 0, "matvec takes numbers, or a type with + and *");
  } else {
    using T = std::remove_cv_t<std::remove_pointer_t<Vectors>>;
    detail::run_lines(batch, products, Acc{}, plus{}, detail::times_vector<T>{vectors}, how);
  }
}

/// c[m] = a[m] × b[m] for each m. The batches may be in different layouts, and `c` shares no memory
/// with the others. Each sum is taken in order, so results do not depend on the layouts.
template <class A, class B, class C>
void matmul(const A& a, const B& b, const C& c, const launch& how = {}) {
  using detail::entry_in;
  if constexpr (!detail::check_batches<A, B, C>()) {
  } else if constexpr (!std::is_same_v<const entry_in<A>, const entry_in<C>> ||
                       !std::is_same_v<const entry_in<B>, const entry_in<C>>) {
    static_assert(sizeof(A) == 0, "matmul takes three batches of one element type");
  } else if constexpr (!std::is_same_v<typename A::space, typename C::space> ||
                       !std::is_same_v<typename B::space, typename C::space>) {
    static_assert(sizeof(A) == 0, "matmul takes batches of one memory: the host's or a device's");
  } else if constexpr (!detail::multiplies<std::remove_const_t<entry_in<C>>>) {
    static_assert(sizeof(A) == 0, "matmul takes numbers, or a type with + and *");
  } else if constexpr (detail::check_writable<decltype(c.view)>()) {
    if (how.schedule != schedule::automatic) throw error("matmul chooses its own schedule");
    if (a.size() != c.size() || b.size() != c.size())
      throw shape_error("matmul needs as many matrices in each batch");
    detail::require_same(a.columns(), b.lines(), "a's width must be b's height");
    detail::require_same(a.lines(), c.lines(), "c must have a's height");
    detail::require_same(b.columns(), c.columns(), "c must have b's width");
    if (a.plan.device != c.plan.device || b.plan.device != c.plan.device)
      throw error("matmul needs all its batches on one device");
    if (detail::surely_overlap(a, c) || detail::surely_overlap(b, c))
      throw error("matmul cannot write its products over a or b");
    detail::run_matmul(a, b, c, how);
  }
}

}  // namespace layouts
