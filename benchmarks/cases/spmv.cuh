// A sparse matrix times a vector. The rows are its values, and a second array holds their columns.
#pragma once

#include "benchmarks/cases/workloads.cuh"
#include "benchmarks/input/sparsity.hpp"

namespace layoutbench::workloads {

/// Finds the parts of spmv's input, in either memory.
///
///   offsets [0][2][3]   columns [0][1][1]   x  a b
template <class T>
struct sparse_input {
  std::size_t* offsets;
  std::int32_t* columns;
  T* x;

  sparse_input(const void* input, std::size_t rows, std::size_t elements)
      : offsets(static_cast<std::size_t*>(const_cast<void*>(input))),
        columns(reinterpret_cast<std::int32_t*>(at(columns_start(rows)))),
        x(reinterpret_cast<T*>(at(x_start(rows, elements)))) {}

  static std::size_t columns_start(std::size_t rows) {
    return layouts::round_up((rows + 1) * sizeof(std::size_t), alignment);
  }
  static std::size_t x_start(std::size_t rows, std::size_t elements) {
    return columns_start(rows) + layouts::round_up(elements * sizeof(std::int32_t), alignment);
  }

 private:
  static constexpr std::size_t alignment = 256;  // as of an allocation of its own

  std::byte* at(std::size_t bytes) const { return reinterpret_cast<std::byte*>(offsets) + bytes; }
};

struct spmv {
  static constexpr workload_traits traits{
      .name = "spmv", .schedules = scheduling::reduction, .by_default = false};

  /// CSR, ELL, SELL and SELL-C-σ, and CSR that was borrowed.
  template <class View, class T = typename View::value_type>
  static constexpr bool runs_on = std::is_same_v<View, layouts::flattened_view<T>> ||
                                  std::is_same_v<View, layouts::transposed_view<T>> ||
                                  std::is_same_v<View, layouts::sliced_view<T>> ||
                                  std::is_same_v<View, layouts::sorted_sliced_view<T>> ||
                                  std::is_same_v<View, layouts::csr_view<T, std::uint32_t>>;

  template <class T>
  struct times_x {
    const T* x;

    LAYOUTS_HD sum_of<T> operator()(layouts::zipped<T, std::int32_t> entry) const {
      return static_cast<sum_of<T>>(entry.first) * static_cast<promoted<T>>(x[entry.second]);
    }
  };

  template <scalar T>
  static problem prepare(typed_rows<T>& rows, const shape_summary& shape, std::uint64_t seed) {
    std::vector<std::size_t> offsets(rows.size() + 1);
    for (std::size_t row = 0; row < rows.size(); ++row)
      offsets[row + 1] = offsets[row] + rows[row].size();
    const std::size_t width = matrix_width(shape);
    problem made;
    made.input.hold<std::byte>(sparse_input<T>::x_start(shape.rows, shape.elements) +
                               width * sizeof(T));
    const sparse_input<T> in(made.input.data(), shape.rows, shape.elements);
    std::ranges::copy(offsets, in.offsets);
    write_columns(shape, offsets, {in.columns, shape.elements});
    // From 1 to 4, which keeps the sum of even a giant row exact.
    for (std::size_t i = 0; i < width; ++i)
      in.x[i] = static_cast<T>((sample_value<std::int32_t>(~seed, i) & 3) + 1);

    const auto y = made.expected.hold<sum_of<T>>(rows.size());
    std::vector<std::uint8_t> is_read(width);
    const std::int32_t* column = in.columns;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      sum_of<T> sum = 0;
      for (const T value : rows[row]) {
        is_read[*column] = 1;
        sum += times_x<T>{in.x}({value, *column++});
      }
      y[row] = sum;
    }
    made.bytes = bytes_to_read_rows(shape) + shape.elements * sizeof(std::int32_t) +
                 std::ranges::count(is_read, 1) * sizeof(T) + made.expected.size();
    return made;
  }

  struct fetch_column {
    const std::size_t* offsets;
    const std::int32_t* columns;

    LAYOUTS_HD void operator()(std::int32_t& column, std::size_t row, std::uint32_t i) const {
      column = columns[offsets[row] + i];
    }
  };

  /// The columns, in the layout of the values.
  template <template <class> class Layout, class T, class Space>
  static auto keep(const layouts::planned<Layout<T>, Space>& values, const kernel_call& call) {
    const auto in = input_of(values, call);
    layouts::array<Layout<std::int32_t>, Space> columns(layouts::structure_of(values),
                                                        {.staging = call.launch.staging});
    layouts::for_each_element(columns.view(), fetch_column{in.offsets, in.columns},
                              {.staging = call.launch.staging});
    return columns;
  }

#ifdef __CUDACC__
  template <class T>
  static auto keep(
      const layouts::planned<layouts::csr_view<T, std::uint32_t>, layouts::device>& values,
      const kernel_call& call) {
    return layouts::borrow(input_of(values, call).columns, values.offsets, values.rows());
  }
#endif

  template <class View>
  static auto profile(const View& values) {
    return layouts::detail::profile_of_reduction<sum_of<typename View::value_type>>(
        layouts::zip(values, values));
  }

  template <class View>
  static void run(const View& values, const kernel_call& call) {
    using T = typename View::value_type;
    const auto& columns = call.kept<decltype(keep(values, call))>();
    layouts::reduce_rows(layouts::zip(values, columns.view()), call.output<sum_of<T>>(), 0,
                         layouts::plus{}, times_x<T>{input_of(values, call).x}, call.launch);
  }

  template <class View>
  static sparse_input<typename View::value_type> input_of(const View& values,
                                                          const kernel_call& call) {
    return {call.input_bytes, values.rows(), values.plan.shape.elements};
  }
};

}  // namespace layoutbench::workloads
