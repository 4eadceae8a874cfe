#include "benchmarks/cases/optional_workloads.cuh"
#include "benchmarks/cases/shard.cuh"
#include "benchmarks/common/words.hpp"

#ifdef LAYOUTBENCH_WITH_CUDA
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace layoutbench {
namespace {

template <class Space, std::size_t... Layouts, std::size_t... Workloads>
void add_shards([[maybe_unused]] registry& to, std::index_sequence<Layouts...> /*of layouts*/,
                std::index_sequence<Workloads...> /*of workloads*/) {
  (detail::add_layouts_shard<Space, Layouts>(to), ...);
  (detail::add_workloads_shard<Space, Workloads>(to), ...);
}

template <class T, class... Workloads>
void offer_workloads([[maybe_unused]] registry& to, [[maybe_unused]] const std::string& type,
                     layouts::type_list<Workloads...> /*workloads*/) {
  ((detail::suits<Workloads, T> ? to.offers.push_back({type, Workloads::traits}) : void()), ...);
}

template <class T, class... Prebuilt>
constexpr bool is_among(layouts::type_list<Prebuilt...> /*types*/) {
  return (std::is_same_v<T, Prebuilt> || ...);
}

template <class T>
void offer_type(registry& to, const std::string& name) {
  to.type_names.push_back(name);
  offer_workloads<T>(to, name, workloads::optional{});
  if constexpr (is_among<T>(prebuilt_types{})) detail::add_element_type<T>(to, name);
}

}  // namespace

names built_in_layouts() {
  names all;
  [&]<class... Views>(layouts::type_list<Views...>) {
    (add_once(all, Views::name), ...);
  }(built_in_views<float>{});
  return all;
}

registry built_in() {
  using std::make_index_sequence;
  registry all;
  all.layout_names = built_in_layouts();
  offer_type<std::uint8_t>(all, "u8");
  offer_type<std::int32_t>(all, "i32");
  offer_type<std::int64_t>(all, "i64");
#ifdef LAYOUTBENCH_WITH_CUDA
  offer_type<__half>(all, "f16");
  offer_type<__nv_bfloat16>(all, "bf16");
#endif
  offer_type<float>(all, "f32");
  offer_type<double>(all, "f64");
  detail::add_element_type<record<8>>(all, "record:8");
  all.type_names.emplace_back("record:N");
  detail::add_references<float>(all, workloads::optional{});
  add_shards<layouts::host>(all, make_index_sequence<host_layouts_shards>{},
                            make_index_sequence<host_workloads_shards>{});
  add_shards<layouts::device>(all, make_index_sequence<device_layouts_shards>{},
                              make_index_sequence<device_workloads_shards>{});
  return all;
}

}  // namespace layoutbench
