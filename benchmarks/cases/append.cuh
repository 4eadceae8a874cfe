// Building the rows from their elements, which arrive in random order, each with its row's number.
#pragma once

#include "benchmarks/cases/on_threads.hpp"
#include "benchmarks/cases/workloads.cuh"
#include "layouts/growable.cuh"

namespace layoutbench::workloads {

/// A random order of the numbers below `count`, of which any place can be asked for alone.
class shuffle {
 public:
  shuffle(std::size_t count, std::uint64_t seed)
      : count_(count), bits_(layouts::log2_up(count)), seed_(seed) {}

  /// Each step is one-to-one below a power of two, and a result past the count goes round again.
  std::size_t operator[](std::size_t place) const {
    do {
      for (std::uint64_t round = 1; round <= 3; ++round) {
        const std::uint64_t key = layouts::detail::mix(seed_ + round);
        place = (place * (key | 1) + (key >> 32)) % (std::size_t{1} << bits_);
        place ^= place >> (bits_ / 2 + 1);
      }
    } while (place >= count_);
    return place;
  }

 private:
  std::size_t count_;
  unsigned bits_;
  std::uint64_t seed_;
};

/// `flattened` counts and then fills. The other layouts keep the spare capacity to which their
/// first pass has grown them.
struct append {
  static constexpr workload_traits traits{
      .name = "append", .schedules = scheduling::none, .limit = ceiling::copy, .by_default = false};

  template <class View, class T = typename View::value_type>
  static constexpr bool runs_on = std::is_same_v<View, layouts::flattened_view<T>> ||
                                  std::is_same_v<View, layouts::padded_view<T>> ||
                                  std::is_same_v<View, layouts::pitched_view<T>> ||
                                  std::is_same_v<View, layouts::double_pointer_view<T>> ||
                                  std::is_same_v<View, layouts::pointer_structs_view<T>>;

  /// The input: all items, and then their rows' numbers.
  template <class T>
  static layouts::detail::addressed_items<std::uint32_t, T> items_in(const void* input,
                                                                     std::size_t count) {
    const auto* numbers =
        static_cast<const std::byte*>(input) + layouts::round_up(count * sizeof(T), 256);
    return {reinterpret_cast<const std::uint32_t*>(numbers), static_cast<const T*>(input), count};
  }

  /// The output is a hash of each row, to which the order of its items makes no difference.
  struct hash_items {
    std::uint64_t* hashes;

    template <class Row>
    LAYOUTS_HD void operator()(const Row& row, std::size_t number) const {
      std::uint64_t hash = 0;
      for (std::uint32_t i = 0; i < row.size(); ++i)
        hash += layouts::detail::mix(static_cast<std::int64_t>(row[i]));
      hashes[number] = hash;
    }
  };

  template <number T>
  static problem prepare(typed_rows<T>& rows, const shape_summary& shape, std::uint64_t seed) {
    problem made;
    made.input.hold<std::byte>(layouts::round_up(shape.payload_bytes, 256) +
                               shape.elements * sizeof(std::uint32_t));
    const auto added = items_in<T>(made.input.data(), shape.elements);
    const hash_items hash{made.expected.hold<std::uint64_t>(rows.size()).data()};
    const shuffle places(shape.elements, seed);
    for_each_row_on_threads(rows, shape, [&](std::size_t row, std::size_t offset) {
      hash(rows[row], row);
      for (const T item : rows[row]) {
        const std::size_t place = places[offset++];
        const_cast<T*>(added.items)[place] = item;
        const_cast<std::uint32_t*>(added.rows)[place] = static_cast<std::uint32_t>(row);
      }
    });
    made.bytes = 2 * shape.payload_bytes + (shape.elements + shape.rows) * sizeof(std::uint32_t);
    return made;
  }

  template <class View, class Space>
  static ready_kernel set_up(const layouts::planned<View, Space>& view, const kernel_call& call) {
    using array = layouts::array<View, Space>;
    const auto added =
        items_in<typename View::value_type>(call.input_bytes, view.plan.shape.elements);
    layouts::options how{.stream = call.launch.stream, .staging = call.launch.staging};
    const auto ready = [=](const auto& data, const action& launch, const action& reset) {
      const auto finish = [=] {
        layouts::for_each_row((*data)->view(), hash_items{call.output<std::uint64_t>()},
                              call.launch);
      };
      const auto held_bytes = [=] {
        std::size_t bytes = 0;
        for (const std::span<std::byte> memory : (*data)->allocations()) bytes += memory.size();
        return bytes;
      };
      return ready_kernel{launch, finish, reset, held_bytes};
    };

    if constexpr (layouts::always_packed<View>) {
#ifdef __CUDACC__
      // Each pass allocates, as a program would: from a pool.
      if (std::is_same_v<Space, layouts::device>) how.memory = layouts::detail::workspace_pool();
#endif
      const auto data = std::make_shared<std::optional<array>>();
      return ready(
          data, [=] { layouts::append(**data, added.rows, added.items, added.count, how); },
          [=] { *data = layouts::empty_rows<array>(view.rows(), how); });
    } else {
      const auto data = std::make_shared<std::optional<layouts::growable<array>>>(
          std::in_place, view.rows(), 0, how);
      return ready(
          data, [=] { (*data)->append(added.rows, added.items, added.count, how.transfer()); },
          [=] { (*data)->clear(how.transfer()); });
    }
  }
};

}  // namespace layoutbench::workloads
