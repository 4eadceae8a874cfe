// Reducing each line of each matrix on the device: by groups of threads as rows are, in bands
// where matrices are interleaved, or in rounds through shared memory where their sizes are mixed.
#pragma once

#include "layouts/algorithms/reduce_by_group.cuh"
#include "layouts/schedule/dispatch.cuh"
#include "layouts/schedule/rounds.cuh"

namespace layouts::detail {

/// An item is a line, and every matrix has as many as the tallest. Neighbouring items are
/// neighbours in memory: lines of one matrix, or the same line of a slice of interleaved ones.
template <class View, class Acc, class Term, bool Equal = false>
struct line_reduction {
  static constexpr std::size_t side_by_side = interleaved<row_of<View>> ? slice_rows : 1;

  matrix_batch<View, device> batch;
  Acc* out;
  Term any_term;
  std::uint64_t reciprocal = batch.height <= 1 ? 0 : UINT64_MAX / batch.height + 1;

  std::size_t count() const { return round_up(batch.size(), side_by_side) * batch.height; }

  /// Where the compiler knows that there is no table, each thread has far less to do.
  __device__ static nesting known(const nesting& level) {
    return Equal ? nesting{nullptr, level.most} : level;
  }
  __device__ nesting lines() const { return known(batch.lines()); }
  __device__ nesting columns() const { return known(batch.columns()); }

  /// item / side_by_side / height, without dividing. Exact for any batch that fits in memory.
  __device__ std::size_t group_of(std::size_t item) const {
    return reciprocal == 0 ? item / side_by_side : __umul64hi(item / side_by_side, reciprocal);
  }
  __device__ std::size_t stored_of(std::size_t item) const {
    return group_of(item) * side_by_side + item % side_by_side;
  }
  __device__ std::size_t matrix_of(std::size_t item) const {
    return row_for(batch.view, stored_of(item));
  }
  __device__ std::uint32_t line_of(std::size_t item) const {
    return static_cast<std::uint32_t>(item / side_by_side - group_of(item) * batch.height);
  }

  __device__ bool has(std::size_t item) const {
    return stored_of(item) < batch.size() &&
           (lines().equal() || line_of(item) < lines().size(matrix_of(item)));
  }
  __device__ auto row(std::size_t item) const {
    const std::size_t index = matrix_of(item);
    const matrix<row_of<View>> found{batch.view[index], lines().size(index), columns().size(index)};
    // An idle thread asks for the first item, and the first matrix may have no lines.
    if (!Equal && found.height == 0) return decltype(found[0]){};
    return found[line_of(item)];
  }
  __device__ Acc& result(std::size_t item) const {
    return out[lines().first(matrix_of(item)) + line_of(item)];
  }
  __device__ matrix_term<Acc, Term> term(std::size_t item) const {
    return {any_term, columns(), matrix_of(item)};
  }
};

/// The lines that one thread takes of an interleaved matrix. Its neighbours have other matrices, so
/// the loads of a term, such as a vector's, do not coalesce. A band's lines share them.
template <class T, class Acc>
inline constexpr unsigned band_lines = sizeof(Acc) > 16 || sizeof(T) > 16 ? 1 : 8;

inline constexpr unsigned band_threads = 128;

/// Adds the terms of up to Lines lines of a matrix, from line `top` on, to their totals.
template <std::size_t Lines, class Row, class Acc, class Op, class Term>
__device__ void reduce_band(const matrix<Row>& whole, std::uint32_t top, Acc (&totals)[Lines],
                            const Op& op, const Term& term) {
  using T = std::remove_const_t<element_of<Row>>;
  constexpr unsigned lines = Lines;
  constexpr unsigned columns = sizeof(T) > 4 ? 2 : 4;
  // The first line needs no test, so the others can count on its term's loads.
  const auto has_line = [&](unsigned r) { return r == 0 || r < whole.height - top; };
#pragma unroll 1
  for (std::uint32_t left = 0; left < whole.width; left += columns) {
    uninitialized<T, Lines * columns> values;
#pragma unroll
    for (unsigned i = 0; i < lines * columns; ++i) {
      if (i / lines < whole.width - left && has_line(i % lines))
        values[i] = whole.elements[(top + i % lines) * whole.width + left + i / lines];
    }
#pragma unroll
    for (unsigned c = 0; c < columns; ++c) {
      if (c >= whole.width - left) break;
#pragma unroll
      for (unsigned r = 0; r < lines; ++r) {
        if (has_line(r)) totals[r] = op(totals[r], term(values[c * lines + r], left + c));
      }
    }
  }
}

template <class View, class Acc, class Op, class Term>
__global__ void __launch_bounds__(band_threads)
    reduce_bands(matrix_batch<View, device> batch, Acc* out, Acc init, Op op, Term any_term,
                 std::uint32_t workers) {
  constexpr unsigned lines = band_lines<value_of<View>, Acc>;
  const std::size_t n = std::size_t{blockIdx.x / workers} * band_threads + threadIdx.x;
  if (n >= batch.size()) return;
  const std::size_t index = row_for(batch.view, n);
  const matrix<decltype(stored_at(batch.view, n))> whole{
      stored_at(batch.view, n), batch.lines().size(index), batch.columns().size(index)};
  const matrix_term<Acc, Term> term(any_term, batch.columns(), index);
  out += batch.lines().first(index);
#pragma unroll 1
  for (std::uint32_t top = blockIdx.x % workers * lines; top < whole.height;
       top += workers * lines) {
    uninitialized<Acc, lines> totals;
#pragma unroll
    for (Acc& total : totals.at) total = init;
    reduce_band(whole, top, totals.at, op, term);
#pragma unroll
    for (unsigned r = 0; r < lines; ++r) {
      if (r < whole.height - top) out[top + r] = totals[r];
    }
  }
}

template <class View, class Acc, class Op, class Term>
void reduce_in_bands(const matrix_batch<View, device>& batch, Acc* out, const Acc& init,
                     const Op& op, const Term& term, stream_t stream) {
  // Far taller matrices than the mean take their threads several turns.
  const auto tall =
      lesser<std::size_t>(batch.height, divide_up(2 * batch.lines().total, batch.size()));
  const auto workers = static_cast<std::uint32_t>(divide_up(tall, band_lines<value_of<View>, Acc>));
  launch_kernel("reduce_bands", reduce_bands<View, Acc, Op, Term>,
                divide_up(batch.size(), band_threads) * workers, band_threads, stream, batch, out,
                init, op, term, workers);
}

inline constexpr unsigned line_round_threads = 128;
inline constexpr round_tuning line_rounds{17 << 10, 2};

/// A line in shared memory. Where the width is a multiple of 8, neighbouring lines start in the
/// same banks, so their threads start a few steps apart.
template <class T, class Acc, class Op, class Term>
__device__ Acc reduce_staged_line(const T* line, std::uint32_t width, Acc total, const Op& op,
                                  const Term& term) {
  constexpr std::uint32_t together = 8;
  constexpr std::uint32_t most_delay = 8;
  const auto sharing = lesser<std::uint32_t>(width & -width, warp_threads);
  const std::uint32_t delay =
      sharing < 8 ? 0 : threadIdx.x * sharing / warp_threads % lesser(sharing, most_delay);
#pragma unroll 1
  for (int left = -static_cast<int>(delay); left < static_cast<int>(width); left += together) {
#pragma unroll
    for (int u = 0; u < static_cast<int>(together); ++u) {
      // In 64 bits, so that the compiler can tell that a vector's elements are a constant apart.
      if (static_cast<std::uint32_t>(left + u) < width)
        total = op(total, term(line[left + u], std::int64_t{left} + u));
    }
  }
  return total;
}

/// The vectors of a product, a row for each matrix.
template <class T>
struct vector_rows {
  using value_type = const T;

  const T* values;
  nesting columns;

  __device__ contiguous_row<const T> operator[](std::size_t matrix) const {
    return {values + columns.first(matrix), columns.size(matrix)};
  }
};

/// A matvec's vectors go through shared memory too, or each line's thread would wait for them
/// often.
template <class View, class Term>
inline constexpr bool stages_vectors = std::is_same_v<Term, times_vector<value_of<View>>>;

template <class View, class Acc, class Op, class Term>
__global__ void __launch_bounds__(line_round_threads)
    reduce_lines_in_rounds(const __grid_constant__ matrix_batch<View, device> batch, Acc* out,
                           Acc init, Op op, Term any_term, round_plan rounds) {
  using T = value_of<View>;
  using block = block_matrices<line_round_threads, false>;
  constexpr bool with_vectors = stages_vectors<View, Term>;
  __shared__ typename block::table starts[3];
  const block own(rounds, batch.size());
  vector_rows<T> all_vectors{nullptr, batch.columns()};
  if constexpr (with_vectors) all_vectors.values = any_term.vectors;
  staged_batch<View, block> staged(batch.view, batch.plan, own);
  staged_batch<vector_rows<T>, block> vectors(all_vectors, {.packed = true}, own);
  const std::uint32_t own_height = batch.lines().size(own.own());
  out += batch.lines().first(own.first);
  survey_batches(starts, staged, vectors);
  const nesting lines = own.number(own_height, starts[2]);

  for (std::uint32_t begin = 0, end = 0; begin < own.count; begin = end) {
    end = with_vectors ? own.round_end(begin, staged, vectors) : own.round_end(begin, staged);
    if (end == begin) {
      const auto outsize = batch[own.first + end];
      const matrix_term<Acc, Term> term(any_term, batch.columns(), own.first + end++);
#pragma unroll 1
      for (std::uint32_t line = threadIdx.x; line < outsize.height; line += line_round_threads) {
        Acc total = init;
        read_singly(outsize[line], [&](const T& value, std::uint32_t column) {
          total = op(total, term(value, column));
        });
        out[lines.starts[begin] + line] = total;
      }
      continue;
    }
    std::byte* const rest = staged.start_round(round_memory(), begin, end);
    staged.start_loading();
    if constexpr (with_vectors) {
      vectors.start_round(rest, begin, end);
      vectors.start_loading();
    }
    finish_copies();
    __syncthreads();
#pragma unroll 1
    for (std::uint32_t line = lines.starts[begin] + threadIdx.x; line < lines.starts[end];
         line += line_round_threads) {
      const std::uint32_t m = lines.parent_of(line, begin, end);
      const std::uint32_t width = vectors.between(m, m + 1);
      const auto term = [&] {
        if constexpr (with_vectors) {
          return matrix_term<Acc, Term>({vectors[m]}, {}, 0);
        } else {
          return matrix_term<Acc, Term>(any_term, batch.columns(), own.first + m);
        }
      };
      out[line] =
          reduce_staged_line(staged[m] + (line - lines.starts[m]) * width, width, init, op, term());
    }
  }
}

template <class View, class Acc, class Op, class Term>
void run_lines(const matrix_batch<View, device>& batch, Acc* out, const Acc& init, const Op& op,
               const Term& term, const launch& how) {
  using T = value_of<View>;
  if (batch.lines().total == 0) return;
  const auto by_groups = [&](mapping map) {
    const line_reduction<View, Acc, Term> job{batch, out, term};
    if constexpr (interleaved<row_of<View>>) {
      if (map.threads() == 1) return reduce_in_bands(batch, out, init, op, term, how.stream);
      reduce_together(job, map, init, op, how.stream);
    } else if (batch.plan.shape.equal_matrices()) {
      reduce_in_groups(line_reduction<View, Acc, Term, true>{batch, out, term}, map, init, op,
                       how.stream);
    } else if (map.threads() > 1) {
      reduce_together(job, map, init, op, how.stream);
    } else {
      reduce_alone<false>(job, init, op, how.stream);
    }
  };
  const auto by_rounds = [&] {
    if constexpr (has_line_rounds<View>) {
      const extent& shape = batch.plan.shape;
      const std::size_t vectors = stages_vectors<View, Term> ? 1 : 0;
      const round_plan rounds = plan_rounds<line_round_threads, T>(
          shape.rows, shape.elements + vectors * shape.columns.total,
          shape.longest + vectors * batch.width, 1, false, line_rounds);
      launch_sharing("reduce_lines_in_rounds", reduce_lines_in_rounds<View, Acc, Op, Term>,
                     divide_up(shape.rows, rounds.per_block), line_round_threads,
                     rounds.capacity * sizeof(T) + 2 * round_slack_bytes, how.stream, batch, out,
                     init, op, term, rounds);
    }
  };
  dispatch(profile_of_lines(batch), how, by_groups, by_rounds);
}

}  // namespace layouts::detail
