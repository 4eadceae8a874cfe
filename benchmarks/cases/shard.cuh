// Cuts the built-in cases into shares that compile side by side: in the build, or as modules.
#pragma once

#include "benchmarks/cases/register.cuh"

namespace layoutbench::detail {

/// Adds the cases whose number is Shard modulo Shards.
template <class Space, std::size_t Shard, std::size_t Shards>
struct shard {
  /// The layouts of these types, with the workloads that every type gets.
  template <class... Types>
  static void add_layouts(registry& to, layouts::type_list<Types...> /*types*/) {
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      (add_views<Index>(to, built_in_views<Types>{}), ...);
      (add_borrowed_if<Shards - 1 - Index % Shards == Shard, Types>(to), ...);
    }(std::index_sequence_for<Types...>{});
  }

  /// A workload stays in one piece, since its layouts share kernels.
  template <class T, class... Workloads>
  static void add_workloads(registry& to, layouts::type_list<Workloads...> /*workloads*/) {
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      (add_workload_if<Index % Shards == Shard, Workloads, T>(to), ...);
    }(std::index_sequence_for<Workloads...>{});
  }

 private:
  template <std::size_t TypeIndex, class... Views>
  static void add_views(registry& to, layouts::type_list<Views...> /*views*/) {
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      (add_if<(TypeIndex * sizeof...(Views) + Index) % Shards == Shard, Views>(to), ...);
    }(std::index_sequence_for<Views...>{});
  }

  template <bool Mine, class View>
  static void add_if([[maybe_unused]] registry& to) {
    if constexpr (Mine) add_layout_in<View, Space>(to);
  }

  template <bool Mine, class T>
  static void add_borrowed_if([[maybe_unused]] registry& to) {
#ifdef __CUDACC__
    if constexpr (Mine && !is_record<T>) add_borrowed<T>(to);
#endif
  }

  template <bool Mine, class Workload, class T>
  static void add_workload_if([[maybe_unused]] registry& to) {
    if constexpr (Mine) add_kernels_in<Workload, T, Space>(to);
  }
};

/// The build defines these two in files of their own.
template <class Space, std::size_t Shard>
void add_layouts_shard(registry& to);
template <class Space, std::size_t Shard>
void add_workloads_shard(registry& to);

}  // namespace layoutbench::detail
