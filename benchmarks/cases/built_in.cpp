#include "benchmarks/cases/register.cuh"
#include "benchmarks/common/words.hpp"

namespace layoutbench {
namespace {

template <class Space, std::size_t... Shards>
void add_shards([[maybe_unused]] registry& to, std::index_sequence<Shards...> /*shards*/) {
  (detail::add_shard<Space, Shards>(to), ...);
}

template <class... Views>
void add_names(registry& to, layouts::type_list<Views...> /*views*/) {
  (add_once(to.layout_names, Views::name), ...);
}

}  // namespace

registry built_in() {
  registry all;
  add_names(all, built_in_views<float>{});
  detail::add_element_type<std::uint8_t>(all, "u8", workloads::all{});
  detail::add_element_type<std::int32_t>(all, "i32", workloads::all{});
  detail::add_element_type<float>(all, "f32", workloads::all{});
  detail::add_element_type<double>(all, "f64", workloads::all{});
  add_shards<layouts::host>(all, std::make_index_sequence<host_shards>{});
  add_shards<layouts::device>(all, std::make_index_sequence<device_shards>{});
  return all;
}

}  // namespace layoutbench
