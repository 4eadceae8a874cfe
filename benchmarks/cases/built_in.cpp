#include "benchmarks/cases/register.cuh"
#include "benchmarks/common/words.hpp"

namespace layoutbench {
namespace {

template <class Space, std::size_t... Shards>
void add_shards([[maybe_unused]] registry& to, std::index_sequence<Shards...> /*shards*/) {
  (detail::add_shard<Space, Shards>(to), ...);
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
  registry all;
  all.layout_names = built_in_layouts();
  detail::add_element_type<std::uint8_t>(all, "u8", workloads::all{});
  detail::add_element_type<std::int32_t>(all, "i32", workloads::all{});
  detail::add_element_type<float>(all, "f32", workloads::all{});
  detail::add_element_type<double>(all, "f64", workloads::all{});
  add_shards<layouts::host>(all, std::make_index_sequence<host_shards>{});
  add_shards<layouts::device>(all, std::make_index_sequence<device_shards>{});
  return all;
}

}  // namespace layoutbench
