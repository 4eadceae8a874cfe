// A workload of your own: counts a two-byte pattern in each row of bytes.
//
//   own_workload --type u8 --workloads search
#include <benchmarks/extend.cuh>

struct search {
  static constexpr layoutbench::workload_traits traits{"search", layoutbench::scheduling::by_row};
  static constexpr std::uint8_t first = 3;
  static constexpr std::uint8_t second = 7;

  static layoutbench::problem prepare(layoutbench::typed_rows<std::uint8_t>& rows,
                                      const layoutbench::shape_summary& shape,
                                      std::uint64_t /*seed*/) {
    return layoutbench::result_per_row(rows, shape, [](std::span<const std::uint8_t> row) {
      std::uint32_t matches = 0;
      for (std::size_t i = 1; i < row.size(); ++i)
        matches += row[i - 1] == first && row[i] == second ? 1 : 0;
      return matches;
    });
  }

  struct state {
    std::uint32_t matches = 0;
    bool after_first = false;
  };

  struct count_in_row {
    std::uint32_t* out;

    template <class Row>
    LAYOUTS_HD void operator()(const Row& row, std::size_t index) const {
      const auto step = [](state now, std::uint8_t byte) {
        return state{now.matches + (now.after_first && byte == second ? 1 : 0), byte == first};
      };
      out[index] = layouts::fold(row, state{}, step).matches;
    }
  };

  template <class View>
  static void run(const View& view, const layoutbench::kernel_call& call) {
    layouts::for_each_row(view, count_in_row{call.output<std::uint32_t>()}, call.launch);
  }
};

int main(int argc, char** argv) {
  layoutbench::registry cases = layoutbench::built_in();
  layoutbench::add_workload<search, std::uint8_t>(cases);
  return layoutbench::run(argc, argv, cases);
}
