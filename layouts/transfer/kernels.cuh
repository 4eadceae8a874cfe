// The tuned recipe on the device: the pipeline's two kernels, which go through the layout's view.
#pragma once

#include "layouts/device/tile.cuh"
#include "layouts/transfer/pipeline.cuh"

namespace layouts::detail {

__device__ inline std::uint32_t read_length(const std::byte* lengths, unsigned width,
                                            std::uint32_t longest) {
  if (width == 1) return reinterpret_cast<const std::uint8_t*>(lengths)[threadIdx.x];
  if (width == 2) return reinterpret_cast<const std::uint16_t*>(lengths)[threadIdx.x];
  return width == 4 ? reinterpret_cast<const std::uint32_t*>(lengths)[threadIdx.x] : longest;
}

/// Writes the tiles whose cuts fall in this block's rows. `firsts` has each row's first element,
/// and the one after the last. The whole block shares the tiles, as one row can have thousands.
__device__ inline void start_tiles(tiling cut, const tile_table& tiles, const extent& shape,
                                   std::size_t first_row, const std::size_t* firsts) {
  const auto rows = static_cast<std::uint32_t>(lesser(shape.rows - first_row, block_rows));
  const auto work_before = [&](std::uint32_t row) {
    return cut.work_before(firsts[row], first_row + row);
  };
  const bool is_last = first_row + rows == shape.rows;
  const std::size_t last = divide_up(work_before(rows), cut.size) + (is_last ? 1 : 0);
  for (std::size_t tile = divide_up(work_before(0), cut.size) + threadIdx.x; tile < last;
       tile += block_rows) {
    std::uint32_t row = 0;
    for (std::uint32_t step = block_rows / 2; step > 0; step /= 2) {
      if (row + step < rows && work_before(row + step) <= tile * cut.size) row += step;
    }
    const position start =
        tile == tiles.count
            ? end_of(shape)
            : cut.start(tile, firsts[row], static_cast<std::uint32_t>(first_row + row),
                        static_cast<std::uint32_t>(firsts[row + 1] - firsts[row]));
    tiles.set(tile, start, {});
  }
}

/// A thread for each row.
template <class View>
__global__ void link_kernel(View view, extent shape, tile_table tiles, length_blocks blocks) {
  __shared__ std::size_t element_totals[block_rows / warp_threads];
  __shared__ std::size_t slot_totals[block_rows / warp_threads];
  __shared__ std::size_t firsts[block_rows + 1];

  const auto* header =
      reinterpret_cast<const block_header*>(blocks.first + blockIdx.x * blocks.stride());
  const std::size_t first_row = (blocks.first_block + blockIdx.x) * block_rows;
  const std::size_t row = first_row + threadIdx.x;
  const std::uint32_t length =
      row < shape.rows
          ? read_length(reinterpret_cast<const std::byte*>(header + 1), blocks.width, shape.longest)
          : 0;
  std::size_t slots = spaced(length, shape.spacing);
  if constexpr (counts_slots<View>) slots = View::slots(length, warp_max(length));
  const std::size_t first =
      header->elements_before + scan_block<block_rows, std::size_t>(length, element_totals).before;
  const std::size_t start =
      header->slots_before + scan_block<block_rows>(slots, slot_totals).before;

  if (row < shape.rows) view.link(row_place{row, length, start}, {});
  if (threadIdx.x == 0) firsts[0] = first;
  firsts[threadIdx.x + 1] = first + length;
  __syncthreads();
  start_tiles(tiling(sizeof(typename View::value_type)), tiles, shape, first_row, firsts);
}

/// Moves elements [first, last), counted over all rows, between `batch` and their places.
template <class View>
__global__ void place_kernel(View view, const position* starts, direction way,
                             typename View::value_type* batch, std::size_t first,
                             std::size_t last) {
  __shared__ row_end ends[tile<View>::most_rows];
  tile<View> own(view, starts + blockIdx.x);
  own.sum_lengths(ends);
  own.for_each_own([&](std::uint32_t k, const auto& found) {
    const std::size_t element = own.from().element + k;
    if (element < first || element >= last) return;
    auto* staged = batch + (element - first);
    const bool upload = way == direction::upload;
    *(upload ? found.element : staged) = *(upload ? staged : found.element);
  });
}

template <class View>
void launch_link(const transfer_job& job, const length_blocks& blocks, stream_t stream) {
  launch_kernel("link_kernel", link_kernel<View>, blocks.count, block_rows, stream,
                job.placed.view.as<View>(), job.design.extent(), job.placed.tiles, blocks);
}

template <class View>
void launch_place(const transfer_job& job, position from, position to, std::byte* batch,
                  stream_t stream) {
  using T = typename View::value_type;
  constexpr tiling cut(sizeof(T));
  const tile_table& tiles = job.placed.tiles;
  // A tile's start may have moved back past `to`, so one more tile is needed at the end.
  const std::size_t first = cut.work_before(from.element, from.row) / cut.size;
  const std::size_t last =
      std::min(cut.work_before(to.element, to.row) / cut.size + 2, tiles.count);
  launch_kernel("place_kernel", place_kernel<View>, from.element == to.element ? 0 : last - first,
                tile_threads, stream, job.placed.view.as<View>(), tiles.starts + first, job.way,
                reinterpret_cast<T*>(batch), from.element, to.element);
}

inline void transfer_to_device(const transfer_job& job, const layout_kernels& kernels) {
  // An image can hold pointers only to packed records.
  const bool has_image = job.placed.memory.packed() || !job.placed.memory.has_records();
  if (has_image && job.staging.choose_direct(image_bytes(job.design))) {
    if (job.side.rows.flat() == nullptr) job.staging.map_image(image_bytes(job.design));
    return transfer_directly<device>(job);
  }
  pipeline(job, kernels).run();
}

template <class View>
tuned_transfer tuned_transfer_for(device /*space*/, tag<View> /*layout*/) {
  return [](const transfer_job& job) {
    transfer_to_device(job, {launch_link<View>, launch_place<View>});
  };
}

}  // namespace layouts::detail
