// Templates that fill a registry.
#pragma once

#include "benchmarks/cases/record_layouts.cuh"
#include "benchmarks/cases/registry.hpp"
#include "benchmarks/cases/workloads.cuh"
#include "benchmarks/config.hpp"

namespace layoutbench {

template <class T>
using built_in_views = std::conditional_t<is_record<T>, record_layouts::views<T>,
                                          layouts::all_views<T, LAYOUTBENCH_CAPACITIES>>;

/// Those that the build holds. The others are compiled on first use.
#ifdef LAYOUTBENCH_COMMON_TYPES
using prebuilt_types = layouts::type_list<std::uint8_t, std::int32_t, float, double, record<8>>;
#else
using prebuilt_types = layouts::type_list<float, record<8>>;
#endif

/// The rows of --source device, where they are.
template <class T>
using borrowed_view = layouts::csr_view<T, std::uint32_t>;

namespace detail {

template <class View>
inline constexpr std::string_view fields_in = is_record<typename View::value_type> ? "aos" : "";
template <template <class> class Layout, int Fields>
inline constexpr std::string_view fields_in<Layout<layouts::soa<record<Fields>>>> = "soa";
template <template <class> class Layout, int Fields>
inline constexpr std::string_view fields_in<Layout<layouts::tiled<record<Fields>>>> = "tiled";

template <class View, class Space>
class array_of final : public any_array {
  using T = typename View::value_type;
  using rows_type = typed_rows<T>;
  static constexpr bool on_device = !std::is_same_v<Space, layouts::host>;

 public:
  template <class Rows>
  array_of(const Rows& rows, const layouts::options& how) : array_(rows, how) {}

  void upload(host_rows& rows, const layouts::transfer& how) override {
    static_cast<rows_type&>(rows).visit(
        [&, this](const auto& source) { array_.upload(source, how); });
  }
  void download(host_rows& rows, const layouts::transfer& how) override {
    static_cast<rows_type&>(rows).visit([&, this](auto& target) { array_.download(target, how); });
  }
  void convert([[maybe_unused]] layouts::direction way,
               [[maybe_unused]] const void* borrowed) override {
    if constexpr (on_device && !is_record<T>) {
      const auto& source = *static_cast<const layouts::planned<borrowed_view<T>, Space>*>(borrowed);
      way == layouts::direction::upload ? layouts::copy(source, array_.view())
                                        : layouts::copy(array_.view(), source);
    }
  }
  [[nodiscard]] std::vector<std::span<std::byte>> allocations() const override {
    return array_.allocations();
  }
  const void* view() override { return &view_.emplace(array_.view()); }

  [[nodiscard]] std::optional<std::size_t> pitch_bytes() const override {
    if constexpr (requires(View view) { view.lines.pitch; }) return array_.view().lines.pitch;
    return std::nullopt;
  }

  static std::unique_ptr<any_array> make(const layouts::shape& rows, const layouts::options& how) {
    return std::unique_ptr<any_array>(new array_of(rows, how));
  }

 private:
  layouts::array<View, Space> array_;
  std::optional<layouts::planned<View, Space>> view_;
};

#ifdef __CUDACC__
template <class Rows>
Rows shaped_like(const device_rows& source, const Rows& rows) {
  return source.sizes == nullptr ? rows : rows.as_matrices(*source.sizes);
}

template <class View>
std::unique_ptr<any_array> make_from_lengths(const device_rows& rows, const layouts::options& how) {
  return std::unique_ptr<any_array>(new array_of<View, layouts::device>(
      shaped_like(rows, layouts::device_lengths(rows.lengths, rows.count)), how));
}

template <class T>
std::shared_ptr<const void> borrow_rows(const device_rows& rows, const layouts::options& how) {
  const auto owner = std::make_shared<layouts::borrowed<borrowed_view<T>>>(shaped_like(
      rows, layouts::borrow(static_cast<T*>(rows.values), rows.offsets, rows.count, how)));
  return {owner,
          static_cast<const layouts::planned<borrowed_view<T>, layouts::device>*>(owner.get())};
}
#endif

template <class Workload, class T>
concept suits = requires(typed_rows<T>& rows, const shape_summary& shape) {
  Workload::prepare(rows, shape, 0);
};

/// A workload may leave out layouts, by a variable template of this name.
template <class Workload, class View>
concept runs_on =
    !requires { Workload::template runs_on<View>; } || Workload::template runs_on<View>;

template <class Workload, class View, class Space, bool HoldsMatrices>
void add_kernel(registry& to) {
  using planned = layouts::planned<View, Space>;
  constexpr bool by_line = Workload::traits.schedules == scheduling::by_line;
  if constexpr (suits<Workload, typename View::value_type> && runs_on<Workload, View> &&
                (HoldsMatrices || !Workload::traits.needs_matrices())) {
    const auto work = [](const void* view) {
      const auto& data = *static_cast<const planned*>(view);
      if constexpr (by_line) return layouts::detail::profile_of_lines(layouts::as_batch(data));
      if constexpr (requires { Workload::profile(data); }) return Workload::profile(data);
      return layouts::detail::profile_of(data, Workload::traits.in_place);
    };
    kernel_entry entry{Workload::traits.name, typeid(planned), nullptr, work};
    if constexpr (requires(planned view, kernel_call call) { Workload::set_up(view, call); }) {
      static_assert(Workload::traits.schedules == scheduling::none, "set_up takes no schedule");
      entry.set_up = [](const void* view, const kernel_call& call) {
        return Workload::set_up(*static_cast<const planned*>(view), call);
      };
    } else {
      entry.run = [](const void* view, const kernel_call& call) {
        Workload::run(*static_cast<const planned*>(view), call);
      };
    }
    if constexpr (requires(planned view, kernel_call call) { Workload::keep(view, call); }) {
      entry.keep = [](const void* view, kernel_call& call) {
        auto kept = Workload::keep(*static_cast<const planned*>(view), call);
        call.kept_for_run = std::make_shared<decltype(kept)>(std::move(kept));
      };
    }
    to.kernels.push_back(entry);
  }
}

/// Each workload's kernels for a layout's view, and for its view of matrices if that is another.
template <class View, class Space, class... Workloads>
void add_kernels(registry& to, layouts::type_list<Workloads...> /*workloads*/) {
  using batch_view = layouts::matrix_view<View>;
  (add_kernel<Workloads, batch_view, Space, true>(to), ...);
  if constexpr (!std::is_same_v<View, batch_view>)
    (add_kernel<Workloads, View, Space, false>(to), ...);
}

template <class View, class Space>
void add_view(registry& to, bool for_rows, bool for_matrices) {
  std::optional<std::size_t> capacity;
  if constexpr (requires { View::capacity; }) capacity = View::capacity;
  to.layouts.push_back({with_fields(View::name, fields_in<View>), typeid(typename View::value_type),
                        typeid(layouts::planned<View, Space>),
                        !std::is_same_v<Space, layouts::host>, for_rows, for_matrices, capacity,
                        layouts::array<View, Space>::footprint, array_of<View, Space>::make});
#ifdef __CUDACC__
  if constexpr (std::is_same_v<Space, layouts::device> && !is_record<typename View::value_type>)
    to.layouts.back().from_lengths = make_from_lengths<View>;
#endif
}

template <class View, class Space>
void add_layout_in(registry& to) {
  using batch_view = layouts::matrix_view<View>;
  add_view<View, Space>(to, true, std::is_same_v<View, batch_view>);
  if constexpr (!std::is_same_v<View, batch_view>) add_view<batch_view, Space>(to, false, true);
  add_kernels<View, Space>(to, workloads::all{});
}

#ifdef __CUDACC__
template <class T>
void add_borrowed(registry& to) {
  const auto footprint = [](const layouts::shape& rows, const layouts::options& /*how*/) {
    const std::size_t offset_bytes = (rows.extent().rows + 1) * sizeof(std::uint32_t);
    return layouts::footprint{rows.extent().elements * sizeof(T) + offset_bytes, offset_bytes,
                              false};
  };
  to.layouts.push_back({.name = borrowed_layout,
                        .type = typeid(T),
                        .view = typeid(layouts::planned<borrowed_view<T>, layouts::device>),
                        .on_device = true,
                        .for_rows = true,
                        .for_matrices = true,
                        .footprint = footprint,
                        .borrow = borrow_rows<T>});
  add_kernels<borrowed_view<T>, layouts::device>(to, workloads::all{});
}
#endif

/// A workload's kernels for each built-in layout of T.
template <class Workload, class T, class Space>
void add_kernels_in(registry& to) {
  [&]<class... Views>(layouts::type_list<Views...>) {
    (add_kernels<Views, Space>(to, layouts::type_list<Workload>{}), ...);
  }(built_in_views<T>{});
  if constexpr (!std::is_same_v<Space, layouts::host>)
    add_kernels<borrowed_view<T>, Space>(to, layouts::type_list<Workload>{});
}

template <class Workload, class T>
void add_reference(registry& to, [[maybe_unused]] bool has_peers = true) {
  if constexpr (suits<Workload, T>) {
    to.workloads.push_back({Workload::traits, typeid(T),
                            [](host_rows& rows, const shape_summary& shape, std::uint64_t seed) {
                              return Workload::prepare(static_cast<typed_rows<T>&>(rows), shape,
                                                       seed);
                            },
                            has_peers});
  }
}

template <class T, class... Workloads>
void add_references([[maybe_unused]] registry& to, layouts::type_list<Workloads...> /*workloads*/) {
  (add_reference<Workloads, T>(to), ...);
}

template <class T>
void add_element_type(registry& to, const std::string& name) {
  const auto make_rows = [](const host_form& form, layouts::thread_pool& threads) {
    return std::unique_ptr<host_rows>(new typed_rows<T>(form, threads));
  };
  const auto fill = [](std::span<std::byte> row, std::uint64_t seed) {
    for (std::size_t i = 0; i < row.size() / sizeof(T); ++i) {
      reinterpret_cast<T*>(row.data())[i] = sample_value<T>(seed, i);
    }
  };
  to.types.push_back({name, typeid(T), sizeof(T), make_rows, fill, is_record<T>});
  add_references<T>(to, workloads::all{});
}

}  // namespace detail
}  // namespace layoutbench
