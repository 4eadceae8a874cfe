// The built-in workloads. Each is written once, for every layout and both memories.
#pragma once

#include <algorithm>
#include <numeric>
#include <random>

#include "benchmarks/cases/workload.hpp"
#include "layouts/all.cuh"

namespace layoutbench::workloads {

template <class T>
concept number = std::is_arithmetic_v<T>;

template <class T>
concept scalar = number<T> || half_precision<T>;

/// What arithmetic on T is done in.
template <scalar T>
using promoted = std::conditional_t<half_precision<T>, float, T>;

/// Integers are summed in the next wider type, if there is one.
template <scalar T>
using sum_of = std::conditional_t<!std::is_integral_v<T>, promoted<T>,
                                  std::conditional_t<(sizeof(T) < 4), std::uint32_t, std::int64_t>>;

/// Multiplies every element by -1, which stays exact however often it runs.
struct scale {
  static constexpr workload_traits traits{"scale", scheduling::elements, ceiling::copy,
                                          /*in_place=*/true, /*undoes_itself=*/true};

  struct times {
    int factor;

    template <scalar T>
    LAYOUTS_HD T operator()(T value) const {
      return static_cast<T>(value * static_cast<T>(factor));
    }
    template <int Fields>
    LAYOUTS_HD record<Fields> operator()(record<Fields> value) const {
      for (float& field : value.v) field = (*this)(field);
      return value;
    }
  };

  template <class T>
    requires(scalar<T> || is_record<T>)
  static problem prepare(typed_rows<T>& rows, const shape_summary& shape, std::uint64_t /*seed*/) {
    problem made;
    T* next = made.expected.hold<T>(shape.elements).data();
    for (std::size_t row = 0; row < rows.size(); ++row)
      next = std::ranges::transform(rows[row], next, times{-1}).out;
    made.bytes = 2 * shape.payload_bytes;
    return made;
  }

  template <class View>
  static void run(const View& view, const kernel_call& call) {
    layouts::transform_elements(view, times{-1}, call.launch);
  }
};

/// Divides every element by its row's divisor. Every other pass divides by the reciprocals instead,
/// so that the values neither vanish nor overflow.
struct normalize {
  static constexpr workload_traits traits{.name = "normalize",
                                          .schedules = scheduling::elements,
                                          .limit = ceiling::copy,
                                          .in_place = true,
                                          .undoes_itself = true,
                                          .by_default = false};

  template <class T>
  struct divide {
    const T* sums;
    LAYOUTS_HD void operator()(T& x, std::size_t row, std::uint32_t /*index*/) const {
      x /= sums[row];
    }
  };

  template <class View>
  static auto profile(const View& view) {
    layouts::detail::work_profile work = layouts::detail::profile_of(view, /*writes=*/true);
    work.by_element = true;
    return work;
  }

  /// Numbers with no special form, but that a pair of passes brings every value back exactly.
  template <class T>
  static std::vector<T> reversible_divisors(std::uint64_t seed) {
    std::mt19937_64 random(seed);
    std::vector<T> divisors;
    while (divisors.size() < 251) {
      const T divisor = 3 + static_cast<T>(random() >> 11) * static_cast<T>(0x1p-44);
      int value = largest_sample;
      while (value > 0 && static_cast<T>(value) / divisor / (1 / divisor) == static_cast<T>(value))
        --value;
      if (value == 0) divisors.push_back(divisor);
    }
    return divisors;
  }

  template <std::floating_point T>
  static problem prepare(typed_rows<T>& rows, const shape_summary& shape, std::uint64_t seed) {
    const std::vector<T> divisors = reversible_divisors<T>(seed);
    problem made;
    const auto sums = made.input.hold<T>(2 * rows.size());
    T* next = made.expected.hold<T>(shape.elements).data();
    for (std::size_t row = 0; row < rows.size(); ++row) {
      sums[row] = divisors[row % divisors.size()];
      sums[rows.size() + row] = 1 / sums[row];
      for (const T value : rows[row]) *next++ = value / sums[row];
    }
    made.bytes = bytes_to_read_rows(shape) + shape.payload_bytes + rows.size() * sizeof(T);
    return made;
  }

  template <class View>
  static void run(const View& view, const kernel_call& call) {
    using T = typename View::value_type;
    layouts::for_each_element(view, divide<T>{call.input<T>() + call.pass % 2 * view.rows()},
                              call.launch);
  }
};

struct reduce {
  static constexpr workload_traits traits{"reduce", scheduling::reduction};

  template <scalar T>
  static problem prepare(typed_rows<T>& rows, const shape_summary& shape, std::uint64_t /*seed*/) {
    return result_per_row(rows, shape, [](std::span<const T> row) {
      sum_of<T> sum = 0;
      for (const T value : row) sum += static_cast<sum_of<T>>(value);
      return sum;
    });
  }

  template <class View>
  static void run(const View& view, const kernel_call& call) {
    layouts::reduce_rows(view, call.output<sum_of<typename View::value_type>>(), 0, layouts::plus{},
                         layouts::identity{}, call.launch);
  }
};

/// Sums the first two fields of each row's records.
struct pick {
  static constexpr workload_traits traits{"pick", scheduling::reduction};

  struct add_two {
    template <int Fields>
    LAYOUTS_HD float operator()(const record<Fields>& each) const {
      return each.v[0] + each.v[1];
    }
  };

  template <int Fields>
  static problem prepare(typed_rows<record<Fields>>& rows, const shape_summary& shape,
                         std::uint64_t /*seed*/) {
    problem made = result_per_row(rows, shape, [](std::span<const record<Fields>> row) {
      float sum = 0;
      for (const record<Fields>& each : row) sum += each.v[0] + each.v[1];
      return sum;
    });
    made.bytes -= shape.elements * (Fields - 2) * sizeof(float);
    return made;
  }

  template <class View>
  static auto profile(const View& view) {
    return layouts::detail::profile_of_reduction<float>(view);
  }

  template <class View>
  static void run(const View& view, const kernel_call& call) {
    layouts::reduce_rows(view, call.output<float>(), 0, layouts::plus{}, add_two{}, call.launch);
  }
};

/// Each matrix times a vector of its own.
struct matvec {
  static constexpr workload_traits traits{"matvec", scheduling::by_line};

  template <scalar T>
  static problem prepare(typed_rows<T>& rows, const shape_summary& shape, std::uint64_t seed) {
    problem made;
    const auto vectors = made.input.hold<T>(shape.all_columns);
    for (std::size_t i = 0; i < vectors.size(); ++i) vectors[i] = sample_value<T>(~seed, i);
    auto* next = made.expected.hold<sum_of<T>>(shape.all_lines).data();
    for (std::size_t matrix = 0, first = 0; matrix < rows.size(); ++matrix) {
      const auto [height, width] = (*shape.sizes)[matrix];
      const T* value = rows[matrix].data();
      for (std::uint32_t line = 0; line < height; ++line) {
        sum_of<T> sum = 0;
        for (const T factor : vectors.subspan(first, width)) {
          sum += static_cast<sum_of<T>>(*value++) * static_cast<promoted<T>>(factor);
        }
        *next++ = sum;
      }
      first += width;
    }
    made.bytes = shape.payload_bytes + made.input.size() + made.expected.size();
    return made;
  }

  template <class View>
  static void run(const View& view, const kernel_call& call) {
    using T = typename View::value_type;
    layouts::matvec(layouts::as_batch(view), call.input<T>(), call.output<sum_of<T>>(),
                    call.launch);
  }
};

/// A hash of each row, which no reordering can speed up.
struct walk {
  static constexpr workload_traits traits{"walk", scheduling::by_row};

  struct step {
    template <class T>
    LAYOUTS_HD std::uint32_t operator()(std::uint32_t hash, T value) const {
      return (hash ^ static_cast<std::uint32_t>(static_cast<std::int32_t>(value))) * 16777619U;
    }
  };

  struct hash_row {
    std::uint32_t* hashes;

    template <class Row>
    LAYOUTS_HD void operator()(const Row& row, std::size_t index) const {
      hashes[index] = layouts::fold(row, 1U, step{});
    }
  };

  template <scalar T>
  static problem prepare(typed_rows<T>& rows, const shape_summary& shape, std::uint64_t /*seed*/) {
    return result_per_row(rows, shape, [](std::span<const T> row) {
      return std::accumulate(row.begin(), row.end(), 1U, step{});
    });
  }

  template <class View>
  static void run(const View& view, const kernel_call& call) {
    layouts::for_each_row(view, hash_row{call.output<std::uint32_t>()}, call.launch);
  }
};

template <class T>
LAYOUTS_HD T mean_of(T a, T b) {
  return static_cast<T>((static_cast<promoted<T>>(a) + static_cast<promoted<T>>(b)) / 2);
}

/// Averages each element with the one before it, as that has become.
template <class View>
LAYOUTS_HD void smooth_row(const View& view, std::size_t n) {
  using T = typename View::value_type;
  const auto row = view[layouts::row_for(view, n)];
  if (row.size() == 0) return;
  T state = row[0];
  for (unsigned i = 0; i < row.size(); ++i) {
    state = mean_of<T>(state, row[i]);
    row[i] = state;
  }
}

#ifdef __CUDACC__
template <class View>
__global__ void smooth_kernel(View view) {
  const std::size_t n = blockIdx.x * std::size_t{blockDim.x} + threadIdx.x;
  if (n < view.rows()) smooth_row(view, n);
}
#endif

/// A recurrence in place, as a beginner writes it: a thread a row, and a plain loop.
struct smooth {
  static constexpr workload_traits traits{"smooth", scheduling::by_row, ceiling::copy,
                                          /*in_place=*/true};

  template <scalar T>
  static problem prepare(typed_rows<T>& rows, const shape_summary& shape, std::uint64_t /*seed*/) {
    problem made;
    T* next = made.expected.hold<T>(shape.elements).data();
    for (std::size_t row = 0; row < rows.size(); ++row) {
      next = std::partial_sum(rows[row].begin(), rows[row].end(), next, mean_of<T>);
    }
    made.bytes = 2 * shape.payload_bytes;
    return made;
  }

  template <class View>
  static void run(const layouts::planned<View, layouts::host>& view, const kernel_call& call) {
    layouts::detail::run_indices(
        layouts::host{}, view.rows(), layouts::detail::traffic(view),
        [&](std::size_t n) { smooth_row<View>(view, n); }, call.launch);
  }

#ifdef __CUDACC__
  template <class View>
  static void run(const layouts::planned<View, layouts::device>& view, const kernel_call& call) {
    constexpr unsigned threads = 256;
    layouts::detail::launch_kernel("smooth_kernel", smooth_kernel<View>,
                                   layouts::divide_up(view.rows(), threads), threads,
                                   call.launch.stream, view);
  }
#endif
};

struct alignas(8) place {
  std::uint32_t row;
  std::uint32_t index;
};

/// `count` places, uniform over the elements, in random order.
void draw_places(host_rows& rows, const shape_summary& shape, std::uint64_t seed,
                 std::span<place> places);

template <class T>
problem random_reads(typed_rows<T>& rows, const shape_summary& shape, std::uint64_t seed,
                     std::size_t most) {
  problem made;
  made.reads = std::min(shape.elements, most);
  const auto places = made.input.hold<place>(*made.reads);
  draw_places(rows, shape, seed, places);
  T* next = made.expected.hold<T>(places.size()).data();
  for (const place at : places) *next++ = rows[at.row][at.index];
  made.bytes = made.input.size() + 2 * made.expected.size();
  return made;
}

/// Independent random reads.
struct gather {
  static constexpr workload_traits traits{"gather", scheduling::none, ceiling::none};

  template <class View>
  struct read {
    View view;
    const place* places;
    typename View::value_type* out;

    LAYOUTS_HD void operator()(std::size_t i) const {
      const place at = places[i];
      out[i] = view[at.row][at.index];
    }
  };

  template <class T>
  static problem prepare(typed_rows<T>& rows, const shape_summary& shape, std::uint64_t seed) {
    // Few enough that two reads seldom share a cache line, on data larger than the cache.
    return random_reads(rows, shape, seed,
                        std::clamp<std::size_t>(shape.payload_bytes / 128, 1024, 1 << 22));
  }

  template <class View, class Space>
  static void run(const layouts::planned<View, Space>& view, const kernel_call& call) {
    layouts::for_each_index<Space>(
        call.reads, read<View>{view, call.input<place>(), call.output<typename View::value_type>()},
        call.launch);
  }
};

/// Random reads on one thread, each of which must wait for the last.
struct chase {
  static constexpr workload_traits traits{"chase", scheduling::none, ceiling::none};

  template <class View>
  struct follow {
    View view;
    const place* places;
    typename View::value_type* out;
    std::size_t count;
    std::uint32_t zero;  // which the compiler cannot know

    LAYOUTS_HD void operator()(std::size_t /*thread*/) const {
      place next = places[0];
      std::uint32_t after_last = 0;
      for (std::size_t i = 0; i < count; ++i) {
        const place at = next;
        if (i + 1 < count) next = places[i + 1];  // early, to stay out of the chain
        const typename View::value_type value = view[at.row + after_last][at.index];
        unsigned char first_byte = 0;
        memcpy(&first_byte, &value, 1);
        after_last = first_byte & zero;
        out[i] = value;
      }
    }
  };

  template <class T>
  static problem prepare(typed_rows<T>& rows, const shape_summary& shape, std::uint64_t seed) {
    return random_reads(rows, shape, seed + 1, 1024);
  }

  template <class View, class Space>
  static void run(const layouts::planned<View, Space>& view, const kernel_call& call) {
    layouts::for_each_index<Space>(
        1,
        follow<View>{view, call.input<place>(), call.output<typename View::value_type>(),
                     call.reads, 0},
        call.launch);
  }
};

using all = layouts::type_list<pick, scale, reduce, matvec, walk, smooth, gather, chase, normalize>;

}  // namespace layoutbench::workloads
