// Products of small matrices on the device. A thread makes a patch of one product in its registers,
// from matrices that its block has copied to shared memory, or else from where they lie.
#pragma once

#include "layouts/core/operators.cuh"
#include "layouts/schedule/rounds.cuh"
#include "layouts/schedule/schedule.hpp"

namespace layouts::detail {

inline constexpr unsigned product_threads = 128;
inline constexpr round_tuning product_rounds{34 << 10, 6};

inline constexpr unsigned patch_lines = 4;
inline constexpr unsigned patch_columns = 4;
inline constexpr std::size_t overread_bytes = patch_columns * packet_bytes;

/// A product has height × width elements, each a sum of `depth` terms.
struct product_size {
  std::uint32_t height;
  std::uint32_t depth;
  std::uint32_t width;

  LAYOUTS_HD std::uint32_t across() const { return divide_up(width, patch_columns); }
  LAYOUTS_HD std::uint32_t down() const { return divide_up(height, patch_lines); }
  LAYOUTS_HD std::uint32_t patches() const { return across() * down(); }
  LAYOUTS_HD std::uint64_t elements() const {
    return std::uint64_t{depth} * (std::uint64_t{height} + width) + std::uint64_t{height} * width;
  }
};

template <class A, class B, class C>
struct product_batches {
  matrix_batch<A, device> a;
  matrix_batch<B, device> b;
  matrix_batch<C, device> c;

  __device__ product_size size(std::size_t index) const {
    return {a.lines().size(index), a.columns().size(index), b.columns().size(index)};
  }
};

/// A patch's columns are neighbours. Its lines are spread over the product, so that neighbouring
/// threads have neighbouring lines, which lie in different banks.
template <class T>
class patch {
 public:
  __device__ patch(product_size size, std::uint32_t number)
      : size_(size),
        top_(number / size.across()),
        left_((number - top_ * size.across()) * patch_columns) {}

  /// In shared memory, where all lines start at multiples of the powers of two in `widths`. A line
  /// of `b` may be read past its end.
  __device__ void multiply_staged(const T* a, const T* b, T* c, std::uint32_t widths) {
    if constexpr (vectorisable<T>) {
      if (sizeof(T) * 4 <= packet_bytes && widths % 4 == 0) return multiply_runs<4>(a, b, c);
      if (widths % 2 == 0) return multiply_runs<2>(a, b, c);
    }
    multiply_runs<1>(a, b, c);
  }

  template <class RowA, class RowB, class RowC>
  __device__ void multiply_in_place(const matrix<RowA>& a, const matrix<RowB>& b, const RowC& c) {
#pragma unroll 2
    for (std::uint32_t k = 0; k < size_.depth; ++k) {
      uninitialized<T, patch_lines> of_a;
      uninitialized<T, patch_columns> of_b;
#pragma unroll
      for (unsigned r = 0; r < patch_lines; ++r) of_a[r] = a[nearest_line(r)][k];
#pragma unroll
      for (unsigned j = 0; j < patch_columns; ++j)
        of_b[j] = b[k][lesser(left_ + j, size_.width - 1)];
      add([&](unsigned r) { return of_a[r]; }, [&](unsigned j) { return of_b[j]; });
    }
    for_each_run<1>([&](std::uint32_t at, const uninitialized<T>& result) { c[at] = result[0]; });
  }

 private:
  template <unsigned Run>
  using run = uninitialized<T, Run, Run == 1 ? alignof(T) : lesser(Run * sizeof(T), packet_bytes)>;

  /// With Run elements in each access.
  template <unsigned Run>
  __device__ void multiply_runs(const T* a, const T* b, T* c) {
    const T* lines[patch_lines];
#pragma unroll
    for (unsigned r = 0; r < patch_lines; ++r) lines[r] = a + nearest_line(r) * size_.depth;
    b += left_;
    const auto step = [&](std::uint32_t k) {
      uninitialized<T, Run> of_a[patch_lines];
#pragma unroll
      for (unsigned r = 0; r < patch_lines; ++r) of_a[r] = load_run<Run>(lines[r] + k);
#pragma unroll
      for (unsigned u = 0; u < Run; ++u, b += size_.width) {
        uninitialized<T, Run> of_b[patch_columns / Run];
#pragma unroll
        for (unsigned j = 0; j < patch_columns / Run; ++j) of_b[j] = load_run<Run>(b + j * Run);
        add([&](unsigned r) { return of_a[r][u]; },
            [&](unsigned j) { return of_b[j / Run][j % Run]; });
      }
    };
#pragma unroll(Run == 1 ? 4 : 1)
    for (std::uint32_t k = 0; k < size_.depth; k += Run) step(k);
    for_each_run<Run>([&](std::uint32_t at, const uninitialized<T, Run>& results) {
      store_run<Run>(c + at, results);
    });
  }

  template <unsigned Run>
  __device__ static uninitialized<T, Run> load_run(const T* from) {
    const run<Run> loaded = *reinterpret_cast<const run<Run>*>(from);
    return same_bytes<uninitialized<T, Run>>(loaded);
  }

  /// Left to itself, the compiler merges the stores of all three kinds of run into single words.
  template <unsigned Run>
  __device__ static void store_run(T* to, const uninitialized<T, Run>& results) {
    if constexpr (Run == 1 || sizeof(results) < sizeof(uint2)) {
      *reinterpret_cast<run<Run>*>(to) = same_bytes<run<Run>>(results);
    } else {
      const auto words = same_bytes<words_of<run<Run>>>(results);
      auto* next = reinterpret_cast<word_for<run<Run>>*>(to);
#pragma unroll
      for (const auto& word : words.at) store_word(next++, word);
    }
  }

  __device__ std::uint32_t line(unsigned r) const { return top_ + r * size_.down(); }
  __device__ std::uint32_t nearest_line(unsigned r) const {
    return lesser(line(r), size_.height - 1);
  }

  template <class OfA, class OfB>
  __device__ void add(const OfA& of_a, const OfB& of_b) {
#pragma unroll
    for (unsigned r = 0; r < patch_lines; ++r) {
#pragma unroll
      for (unsigned j = 0; j < patch_columns; ++j)
        sums_[r][j] = add_product(sums_[r][j], of_a(r), of_b(j));
    }
  }

  /// Calls store(index, results) for each run that lies within the product.
  template <unsigned Run, class Store>
  __device__ void for_each_run(const Store& store) const {
#pragma unroll
    for (unsigned r = 0; r < patch_lines; ++r) {
#pragma unroll
      for (unsigned j = 0; j < patch_columns; j += Run) {
        uninitialized<T, Run> results;
#pragma unroll
        for (unsigned u = 0; u < Run; ++u) results[u] = static_cast<T>(sums_[r][j + u]);
        if (line(r) < size_.height && left_ + j < size_.width)
          store(line(r) * size_.width + left_ + j, results);
      }
    }
  }

  product_size size_;
  std::uint32_t top_;
  std::uint32_t left_;
  product_sum<T> sums_[patch_lines][patch_columns] = {};
};

/// Leaves out the products that no round can hold.
template <bool Equal, class A, class B, class C>
__global__ void __launch_bounds__(product_threads)
    matmul_in_rounds(const __grid_constant__ product_batches<A, B, C> all, round_plan rounds) {
  using T = value_of<C>;
  using block = block_matrices<product_threads, Equal>;
  __shared__ typename block::table starts[4];
  const block own(rounds, all.a.size());
  staged_batch<A, block> a(all.a.view, all.a.plan, own);
  staged_batch<B, block> b(all.b.view, all.b.plan, own);
  staged_batch<C, block> c(all.c.view, all.c.plan, own);
  const auto size_of = [&](std::size_t index) {
    return Equal ? product_size{all.a.height, all.a.width, all.b.width} : all.size(index);
  };
  const product_size size = size_of(own.own());
  survey_batches(starts, a, b, c);
  const nesting patches =
      own.number(size.elements() <= rounds.capacity ? size.patches() : 0, starts[3]);

  for (std::uint32_t begin = 0, end = 0; begin < own.count; begin = end) {
    end = own.round_end(begin, a, b, c);
    if (!Equal && end == begin) {
      ++end;
      continue;
    }
    // `b` is first, so that what is read past its end is in `a` or a gap, which nobody writes.
    std::byte* rest = b.start_round(round_memory(), begin, end);
    rest = a.start_round(rest, begin, end);
    c.start_round(rest + overread_bytes, begin, end);
    a.start_loading();
    b.start_loading();
    finish_copies();
    __syncthreads();

    // Equal matrices that start at packets have all their lines as aligned as their widths are.
    const bool aligned =
        Equal && (address_of(a[0]) | address_of(b[0]) | address_of(c[0])) % packet_bytes == 0;
    const std::uint32_t widths = aligned ? size.depth | size.width : 1;
    const auto last = static_cast<std::uint32_t>(patches.first(end));
#pragma unroll 1
    for (auto n = static_cast<std::uint32_t>(patches.first(begin)) + threadIdx.x; n < last;
         n += product_threads) {
      const std::uint32_t m = patches.parent_of(n, begin, end);
      patch<T> sums(size_of(own.first + m), n - static_cast<std::uint32_t>(patches.first(m)));
      sums.multiply_staged(a[m], b[m], c[m], widths);
    }
    __syncthreads();
    c.store();
    if (Equal) return;
  }
}

/// How the threads of matmul_in_place share the products.
struct product_shares {
  std::uint32_t per_block;     // matrices
  std::uint32_t side_by_side;  // matrices that neighbouring threads take
  std::uint64_t least;         // elements; smaller products have been made
};

template <class A, class B, class C>
__global__ void __launch_bounds__(product_threads)
    matmul_in_place(const __grid_constant__ product_batches<A, B, C> all, product_shares shares,
                    std::uint32_t parts) {
  const std::size_t first = std::size_t{blockIdx.x / parts} * shares.per_block;
  const std::size_t last = lesser(first + shares.per_block, all.a.size());
  const std::uint32_t in_block = product_threads / shares.side_by_side;
  const std::uint32_t worker = blockIdx.x % parts * in_block + threadIdx.x / shares.side_by_side;
#pragma unroll 1
  for (std::size_t n = first + threadIdx.x % shares.side_by_side; n < last;
       n += shares.side_by_side) {
    const std::size_t m = row_for(all.a.view, n);
    const product_size size = all.size(m);
    if (size.elements() < shares.least) continue;
#pragma unroll 1
    for (std::uint32_t number = worker; number < size.patches(); number += parts * in_block)
      patch<value_of<C>>(size, number)
          .multiply_in_place(all.a.plain(m), all.b.plain(m), all.c.plain(m).elements);
  }
}

template <class A, class B, class C>
void multiply_in_place(const product_batches<A, B, C>& all, std::uint64_t least, stream_t stream) {
  constexpr std::size_t enough_blocks = 4096;
  const std::size_t count = all.a.size();
  // The tallest and the widest may be two matrices, and so have more patches than any one.
  const product_size most{all.c.height, 0, all.c.width};
  const std::size_t patches = std::size_t{most.across()} * most.down();
  product_shares shares{static_cast<std::uint32_t>(divide_up(count, enough_blocks)), 1, least};
  if (interleaved<row_of<A>>) {
    shares.side_by_side =
        greater<std::uint32_t>(product_threads / std::bit_floor(patches), slice_rows);
    shares.per_block = shares.side_by_side;
  }
  const std::size_t blocks = divide_up(count, shares.per_block);
  const std::size_t parts = lesser(divide_up(patches, product_threads / shares.side_by_side),
                                   divide_up(16 * enough_blocks, blocks));
  launch_kernel("matmul_in_place", matmul_in_place<A, B, C>, blocks * parts, product_threads,
                stream, all, shares, static_cast<std::uint32_t>(parts));
}

template <class A, class B, class C>
void run_matmul(const matrix_batch<A, device>& a, const matrix_batch<B, device>& b,
                const matrix_batch<C, device>& c, const launch& how) {
  using T = value_of<C>;
  if (c.plan.shape.elements == 0) return;
  const device_guard own(c.plan.device);
  const product_batches<A, B, C> all{a, b, c};
  std::uint64_t least = 0;
  if constexpr (!interleaved<row_of<A>> && sizeof(T) <= packet_bytes) {
    const extent shapes[] = {a.plan.shape, b.plan.shape, c.plan.shape};
    std::size_t total = 0;
    std::size_t largest = 0;
    bool equal = true;
    for (const extent& shape : shapes) {
      total += shape.elements;
      largest += shape.longest;
      equal = equal && shape.equal_matrices();
    }
    const round_plan rounds =
        plan_rounds<product_threads, T>(c.size(), total, largest, 3, equal, product_rounds);
    if (rounds.capacity > 0) {
      launch_sharing("matmul_in_rounds",
                     equal ? matmul_in_rounds<true, A, B, C> : matmul_in_rounds<false, A, B, C>,
                     divide_up(c.size(), rounds.per_block), product_threads,
                     rounds.capacity * sizeof(T) + 3 * round_slack_bytes + overread_bytes,
                     how.stream, all, rounds);
      if (largest <= rounds.capacity) return;
      least = rounds.capacity + 1;
    }
  }
  multiply_in_place(all, least, how.stream);
}

}  // namespace layouts::detail
