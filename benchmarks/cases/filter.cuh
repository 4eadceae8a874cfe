// The workload `filter`: the positive half of each row, as values and offsets of their own.
#pragma once

#include "benchmarks/cases/plain_rows.cuh"

namespace layoutbench::workloads {

struct filter : on_plain_rows {
  static constexpr workload_traits traits{.name = "filter",
                                          .schedules = scheduling::elements,
                                          .limit = ceiling::copy,
                                          .by_default = false};

  struct is_positive {
    template <class T>
    LAYOUTS_HD bool operator()(T x) const {
      return x > 0;
    }
  };

  /// The output's bytes: rows + 1 offsets, and then the values.
  template <class T>
  struct output {
    std::uint32_t* offsets;
    T* values;

    output(void* bytes, std::size_t rows)
        : offsets(static_cast<std::uint32_t*>(bytes)),
          values(reinterpret_cast<T*>(static_cast<std::byte*>(bytes) + table_bytes(rows))) {}

    static std::size_t table_bytes(std::size_t rows) {
      return layouts::round_up((rows + 1) * sizeof(std::uint32_t), 256);
    }
  };

  template <number T>
    requires std::is_signed_v<T>
  static problem prepare(typed_rows<T>& rows, const shape_summary& shape, std::uint64_t /*seed*/) {
    std::size_t kept = 0;
    for (std::size_t row = 0; row < rows.size(); ++row)
      kept += std::ranges::count_if(rows[row], is_positive{});
    problem made;
    // One more value than is kept, and the gap before the first, must stay unwritten.
    std::ranges::fill(
        made.expected.hold<std::byte>(output<T>::table_bytes(rows.size()) + (kept + 1) * sizeof(T)),
        std::byte{poison});
    const output<T> expected(made.expected.data(), rows.size());
    std::size_t next = expected.offsets[0] = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      // With no branch, which would be mispredicted half of the time.
      for (const T x : rows[row]) {
        expected.values[next] = x;
        next += is_positive{}(x) ? 1 : 0;
      }
      expected.offsets[row + 1] = static_cast<std::uint32_t>(next);
    }
    std::memset(expected.values + kept, poison, sizeof(T));
    made.bytes = bytes_to_read_rows(shape) + kept * sizeof(T) + rows.size() * sizeof(std::uint32_t);
    return made;
  }

  template <class View>
  static layouts::detail::work_profile profile(const View& view) {
    return layouts::detail::profile_of_filter(view);
  }

  template <class View>
  static void run(const View& view, const kernel_call& call) {
    const output<layouts::value_of<View>> out(call.output_bytes, view.rows());
    layouts::filter_into(view, is_positive{}, out.values, out.offsets, call.launch);
  }
};

}  // namespace layoutbench::workloads
