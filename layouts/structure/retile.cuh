// Cutting rows that have tiles into tiles for another size of element.
#pragma once

#include "layouts/device/tile.cuh"
#include "layouts/memory/scratch.cuh"
#include "layouts/structure/tile_cache.hpp"

namespace layouts::detail {

/// A block for each known tile writes the starts of the new tiles whose cuts fall in it.
template <class View>
__global__ void __launch_bounds__(tile_threads)
    retile_kernel(View view, tile_table known, tile_table wanted, position end) {
  const tiling cut(wanted.element_bytes);
  const tile<View> own(view, known);
  if (blockIdx.x == 0 && threadIdx.x == 0) wanted.starts[wanted.count] = end;
  own.find_rows([&](std::uint32_t n, std::uint32_t begin, std::uint32_t past) {
    const std::uint32_t row = own.from().row + n;
    const std::size_t first = own.from().element + begin;
    const std::size_t next =
        cut.work_before(own.from().element + past, row == own.to().row ? row : row + 1);
    for (std::size_t number = divide_up(cut.work_before(first, row), cut.size);
         number * cut.size < next; ++number) {
      wanted.starts[number] =
          cut.start(number, first - (n == 0 ? own.from().skip : 0), row, view[row].size());
    }
  });
}

/// The first call for a size builds its tiles, and waits for the stream so that any other can use
/// them. A capture cannot wait, so until then a graph builds its own at each launch.
template <class View>
tile_table tiles_sized(const planned<View, device>& data, std::size_t element_bytes,
                       stream_t stream) {
  const plan& known = data.plan;
  if (known.tiles.starts == nullptr || known.tiles.element_bytes == element_bytes)
    return known.tiles;
  tile_table tiles = tiles_for(known.shape, element_bytes);
  tiles.origin = known.tiles.origin;
  const std::size_t bytes = (tiles.count + 1) * sizeof(position);
  const auto build_in = [&](void* memory) {
    tiles.starts = static_cast<position*>(memory);
    launch_kernel("retile_kernel", retile_kernel<View>, known.tiles.count, tile_threads, stream,
                  data, known.tiles, tiles, end_of(known.shape));
  };

  const std::scoped_lock lock(known.other_tiles->mutex);
  std::shared_ptr<std::byte>& kept = known.other_tiles->starts[element_bytes];
  if (kept) {
    tiles.starts = reinterpret_cast<position*>(kept.get());
    return tiles;
  }
  const device_guard own(known.device);
  if (capturing_graph(stream) != nullptr) {
    const scratch of_graph(bytes / sizeof(std::uint64_t), stream);
    build_in(const_cast<std::uint64_t*>(of_graph.carries().words));
  } else {
    unique_memory<device> memory = allocate_in<device>(bytes);
    build_in(memory.get());
    device::wait(stream);
    kept = std::move(memory);
  }
  return tiles;
}

}  // namespace layouts::detail
