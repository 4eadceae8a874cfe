// Each matrix times another of its own. The rows are the left factors. The right ones and the
// products are two more arrays in the same layout.
#pragma once

#include "benchmarks/cases/on_threads.hpp"
#include "benchmarks/cases/workloads.cuh"

namespace layoutbench::workloads {

/// The right factor's width is the left one's shorter side, so no array is larger than the rows.
inline std::uint32_t product_width(layouts::matrix_size left) {
  return std::min(left.height, left.width);
}

/// Finds the parts of matmul's input, in either memory. The output is the products, back to back.
template <class T>
struct product_input {
  std::size_t* factor_starts;  // one more of each than there are matrices
  std::size_t* product_starts;
  T* factors;

  product_input(const void* input, std::size_t count)
      : factor_starts(static_cast<std::size_t*>(const_cast<void*>(input))),
        product_starts(factor_starts + count + 1),
        factors(reinterpret_cast<T*>(reinterpret_cast<std::byte*>(factor_starts) +
                                     table_bytes(count))) {}

  static std::size_t table_bytes(std::size_t count) {
    return layouts::round_up(2 * (count + 1) * sizeof(std::size_t), 256);
  }
};

struct matmul {
  static constexpr workload_traits traits{.name = "matmul",
                                          .schedules = scheduling::none,
                                          .limit = ceiling::copy,
                                          .by_default = false,
                                          .only_matrices = true};

  template <std::floating_point T>
  static problem prepare(typed_rows<T>& rows, const shape_summary& shape, std::uint64_t seed) {
    const layouts::matrix_sizes& sizes = *shape.sizes;
    std::vector<std::size_t> factor_starts(shape.rows + 1);
    std::vector<std::size_t> product_starts(shape.rows + 1);
    double terms = 0;
    for (std::size_t m = 0; m < shape.rows; ++m) {
      const std::size_t width = product_width(sizes[m]);
      factor_starts[m + 1] = factor_starts[m] + sizes[m].width * width;
      product_starts[m + 1] = product_starts[m] + sizes[m].height * width;
      terms += static_cast<double>(sizes.length(m) * width);
    }
    if (terms > 0x1p35) throw skipped("it is for small matrices, and these take too long to check");

    problem made;
    const std::size_t factor_bytes = factor_starts.back() * sizeof(T);
    made.input.hold<std::byte>(product_input<T>::table_bytes(shape.rows) + factor_bytes);
    const product_input<T> in(made.input.data(), shape.rows);
    std::ranges::copy(factor_starts, in.factor_starts);
    std::ranges::copy(product_starts, in.product_starts);
    T* products = made.expected.hold<T>(product_starts.back()).data();
    for_each_row_on_threads(rows, shape, [&](std::size_t m, std::size_t /*before*/) {
      for (std::size_t i = factor_starts[m]; i < factor_starts[m + 1]; ++i)
        in.factors[i] = sample_value<T>(~seed, i);
      multiply_serially(rows[m].data(), sizes[m], in.factors + factor_starts[m],
                        products + product_starts[m]);
    });
    made.bytes = shape.payload_bytes + factor_bytes + made.expected.size();
    return made;
  }

  template <class T>
  static void multiply_serially(const T* a, layouts::matrix_size size, const T* b, T* c) {
    const std::size_t width = product_width(size);
    for (std::uint32_t line = 0; line < size.height; ++line, c += width) {
      std::fill_n(c, width, T{0});
      for (std::size_t k = 0; k < size.width; ++k) {
        const T factor = *a++;
        for (std::size_t j = 0; j < width; ++j) c[j] += factor * b[k * width + j];
      }
    }
  }

  /// Copies between a layout and elements that lie back to back, with `lanes` calls for a matrix.
  template <class View>
  struct exchange {
    View view;
    const std::size_t* starts;
    typename View::value_type* flat;
    bool inwards;
    std::uint32_t lanes;

    LAYOUTS_HD void operator()(std::size_t call) const {
      const auto row = view[call / lanes];
      auto* own = flat + starts[call / lanes];
      for (std::size_t i = call % lanes; i < row.size(); i += lanes)
        (inwards ? row[i] : own[i]) = inwards ? own[i] : row[i];
    }
  };

  template <class View, class Space, class T>
  static void copy(const layouts::array<View, Space>& matrices, const std::size_t* starts, T* flat,
                   layouts::direction way, const kernel_call& call) {
    const std::uint32_t lanes = std::is_same_v<Space, layouts::host> ? 1 : 8;
    layouts::for_each_index<Space>(
        matrices.extent().rows * lanes,
        exchange<View>{matrices.view(), starts, flat, way == layouts::direction::upload, lanes},
        call.launch);
  }

  /// The right factors, and room for the products, placed as the left factors are.
  template <class View, class Space>
  static auto keep(const layouts::planned<View, Space>& left, const kernel_call& call) {
    using T = typename View::value_type;
    constexpr bool is_layout = layouts::layout<View>;  // or else it is borrowed
    using array =
        layouts::array<std::conditional_t<is_layout, View, layouts::flattened_view<T>>, Space>;
    const layouts::extent& shape = left.plan.shape;
    const layouts::options how{
        .recipe = is_layout && !left.plan.one_allocation ? layouts::recipe::textbook
                                                         : layouts::recipe::tuned,
        .staging = call.launch.staging,
        .record_alignment = shape.spacing > 1 ? shape.spacing * sizeof(T) : 0};
    const auto make = [&](std::uint32_t layouts::matrix_size::* height) {
      const auto size_of = [&](std::size_t m) {
        const layouts::matrix_size size = (*left.plan.sizes)[m];
        return layouts::matrix_size{size.*height, product_width(size)};
      };
      return array(shape.equal_matrices() ? layouts::matrix_sizes(shape.rows, size_of(0))
                                          : layouts::matrix_sizes(shape.rows, size_of),
                   how);
    };
    std::pair kept{make(&layouts::matrix_size::width), make(&layouts::matrix_size::height)};
    const product_input<T> in(call.input_bytes, shape.rows);
    copy(kept.first, in.factor_starts, in.factors, layouts::direction::upload, call);
    // The output is poisoned, and so the products start that way too.
    copy(kept.second, in.product_starts, call.output<T>(), layouts::direction::upload, call);
    return kept;
  }

  template <class View>
  static ready_kernel set_up(const View& left, const kernel_call& call) {
    using T = typename View::value_type;
    const auto* kept = &call.kept<decltype(keep(left, call))>();
    const auto multiply = [a = layouts::as_batch(left), b = layouts::as_batch(kept->first.view()),
                           c = layouts::as_batch(kept->second.view()),
                           call] { layouts::matmul(a, b, c, call.launch); };
    const auto fetch = [kept, call, in = product_input<T>(call.input_bytes, left.rows())] {
      copy(kept->second, in.product_starts, call.output<T>(), layouts::direction::download, call);
    };
    return {multiply, fetch};
  }
};

}  // namespace layoutbench::workloads
