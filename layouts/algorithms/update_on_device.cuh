// Reducing each row and then updating its elements, on the device. No block waits for a later one:
// a tile updates the rows that end in it, with the parts that earlier tiles read a moment ago and
// that are therefore in the cache. Only for very long rows does a second kernel do those parts.
#pragma once

#include "layouts/algorithms/groups_on_device.cuh"
#include "layouts/device/strips.cuh"
#include "layouts/memory/scratch.cuh"

namespace layouts::detail {

/// One block takes about as long over a row of this length as a second launch does.
template <class T>
inline constexpr std::uint32_t longest_for_one_block = 8 * tiling(sizeof(T)).size;

/// This worker's part of to[i] = update(from[i], total), for the indices in [begin, end).
template <unsigned InFlight, class From, class To, class Acc, class Update>
__device__ void update_together(const From& from, const To& to, std::uint32_t begin,
                                std::uint32_t end, unsigned worker, unsigned workers,
                                const Acc& total, const Update& update) {
  using T = std::remove_const_t<element_of<To>>;
  for_each_chunk<InFlight>(
      from, begin, end, worker, workers, [&](chunk<T>& own, unsigned /*busy*/) {
        own.for_each([&](T& x, std::uint32_t /*index*/) { x = static_cast<T>(update(x, total)); });
        own.store(to);
      });
}

/// A block's shared memory, with a total for each row that has elements in the tile.
template <class T, class Acc>
using update_memory =
    strip_scan<T, Acc, tiling(sizeof(T)).capacity() / (1 + tiling(sizeof(T)).row_weight) + 2>;

template <class T, class Acc>
consteval bool can_update_tiles() {
  constexpr std::size_t shared_on_any_gpu = 63 << 10;  // and a little for stage()
  if constexpr (can_reduce_tiles<T, Acc>) return sizeof(update_memory<T, Acc>) <= shared_on_any_gpu;
  return false;
}

/// As many as the shared memory of a large GPU has room for, unless that leaves under 40 registers.
template <class T, class Acc>
inline constexpr unsigned update_blocks =
    lesser<unsigned>(blocks_for(sizeof(T) <= 8 ? 1536 : 1024, strip<T>::threads),
                     (222 << 10) / sizeof(update_memory<T, Acc>));

/// `long_totals` has a place for each tile, for the row that starts in it and goes on.
template <class From, class To, class Acc, class Op, class Transform, class Update>
__global__ void __launch_bounds__(strip<value_of<To>>::threads, update_blocks<value_of<To>, Acc>)
    update_by_tile(From from, To to, tile_table from_tiles, tile_table to_tiles,
                   carry_table carries, carry_table long_totals, bool in_bulk, Acc init, Op op,
                   Transform transform, Update update) {
  using T = value_of<To>;
  constexpr unsigned threads = strip<T>::threads;
  __shared__ std::uint32_t warp_counts[threads / warp_threads];
  auto& block = *dynamic_shared<update_memory<T, Acc>>();
  tile<From, threads> own(from, from_tiles);
  if (threadIdx.x == threads - 1) prefetch_ahead(from, from_tiles, carries, words_in<Acc>);
  if (own.elements() == 0) return;
  staged_tile<T> staged;
  const strip<T> mine = block.load(own, in_bulk, staged);
  const std::uint32_t finished = own.begin_of(own.to().row - own.from().row);  // its rows end here
  const std::uint32_t first_length = own.from().skip + own.end_of(0);

  // The thread that has a row's last element writes its total.
  const std::uint32_t ends = mine.ends();
  const auto rows = scan_block<threads, std::uint32_t>(__popc(ends), warp_counts);
  Acc* const totals = block.totals();
  Acc* next = totals + rows.before;
  Acc tail = init;
  mine.template fold<Acc>(init, op, transform, [&](const Acc& so_far, unsigned i) {
    tail = so_far;
    if (mine.has(ends, i)) *next++ = so_far;
  });
  const auto before = block.scan(mine, tail, staged.end, op);
  if (mine.entry() != 0 && ends != 0 && before.any)
    totals[rows.before] = op(before.total[0], totals[rows.before]);
  __syncthreads();

  if (own.starts_split_row() && threadIdx.x == 0)
    publish(carries, blockIdx.x, totals[rows.total - 1]);
  if (own.from().skip > 0) {
    if (threadIdx.x < warp_threads) {
      const Acc piece = totals[0];
      __syncwarp();
      join_pieces(carries, own.first_tile(), piece, own.is_inside_row() ? nullptr : totals, op);
    }
    if (own.is_inside_row()) return;
    __syncthreads();
  }

  const std::uint32_t steps = ends & mine.below(staged.end - 1);
  next = totals + rows.before;
  mine.template for_each</*Writes=*/true>([&](T& x, unsigned i) {
    const Acc total = *next;
    x = static_cast<T>(update(x, total));
    if (mine.has(steps, i)) ++next;
  });
  block.store(to, to_tiles, staged, finished);

  if (own.from().skip == 0) return;
  const Acc total = totals[0];
  if (first_length <= longest_for_one_block<T>) {
    update_together<2>(from[own.from().row], to[own.from().row], 0, own.from().skip, threadIdx.x,
                       threads, total, update);
  } else if (threadIdx.x == 0) {
    publish(long_totals, own.first_tile(), total);
  }
}

/// Most tiles have no part of a long row, so a block looks at several at once.
inline constexpr unsigned tiles_at_once = 4;

/// From the last tile to the first, since the last are still in the cache.
template <class From, class To, class Acc, class Update>
__global__ void __launch_bounds__(tile_threads)
    update_long_rows(From from, To to, tile_table tiles, carry_table long_totals, Update update) {
  using T = value_of<To>;
  const std::size_t first = std::size_t{gridDim.x - 1 - blockIdx.x} * tiles_at_once;
  const unsigned lane = threadIdx.x % warp_threads;
  bool is_long = false;
  uninitialized<Acc> total;
  if (lane < tiles_at_once && first + lane < tiles.count) {
    const position cut = tiles.starts[first + lane + 1];
    is_long = cut.skip > 0 && from[cut.row].size() > longest_for_one_block<T>;
    if (is_long) take(long_totals, tiling(sizeof(T)).first_tile_of(cut), total[0]);
  }
#pragma unroll 1
  for (std::uint32_t left = __ballot_sync(whole_warp, is_long); left != 0; left &= left - 1) {
    const unsigned which = __ffs(static_cast<int>(left)) - 1;
    const position start = tiles.starts[first + which];
    const position cut = tiles.starts[first + which + 1];
    update_together<4>(from[cut.row], to[cut.row], start.row == cut.row ? start.skip : 0, cut.skip,
                       threadIdx.x, tile_threads, shuffle(total[0], which), update);
  }
}

/// A group reads its row twice, the second time from the cache if it fits.
template <class To, class Acc, class Op, class Transform, class Update>
struct row_update {
  To to;
  Acc init;
  Op op;
  Transform transform;
  Update update;

  template <class Row>
  __device__ void operator()(const Row& row, std::size_t number, const group& threads) const {
    const auto target = to[number];
    const Acc total = threads.reduce_row(row, init, op, transform);
    threads.sync();
    update_together<steps_in_flight<Row>>(row, target, 0, row.size(), threads.rank(),
                                          threads.size(), total, update);
  }
};

template <class From, class To, class Acc, class Op, class Transform, class Update>
void run_update(const planned<From, device>& from, const planned<To, device>& to, const Acc& init,
                const Op& op, const Transform& transform, const Update& update, const launch& how) {
  using T = value_of<To>;
  const tile_table& tiles = from.plan.tiles;
  const auto by_groups = [&](mapping map) {
    visit_in_groups<From>(
        from, map, row_update<To, Acc, Op, Transform, Update>{to, init, op, transform, update},
        how.stream);
  };
  const auto start = [&]([[maybe_unused]] const carry_table& carries) {
    if constexpr (can_update_tiles<T, Acc>()) {
      const bool has_long_rows = from.plan.shape.longest > longest_for_one_block<T>;
      const carry_table long_totals{
          has_long_rows ? carries.words + tiles.count * words_in<Acc> : nullptr, carries.ticket};
      launch_sharing("update_by_tile", update_by_tile<From, To, Acc, Op, Transform, Update>,
                     tiles.count, strip<T>::threads, sizeof(update_memory<T, Acc>), how.stream,
                     from, to, tiles, to.plan.tiles, carries, long_totals,
                     from.plan.copies_in_bulk(), init, op, transform, update);
      if (!has_long_rows) return;
      launch_kernel("update_long_rows", update_long_rows<From, To, Acc, Update>,
                    divide_up(tiles.count, tiles_at_once), tile_threads, how.stream, from, to,
                    tiles, long_totals, update);
    }
  };
  const auto by_tiles = [&] {
    with_carries(from.plan, sizeof(T), 2 * tiles.count * words_in<Acc>, how.stream, start);
  };
  dispatch(profile_of_writer(from, can_update_tiles<T, Acc>()), how, by_groups, by_tiles);
}

}  // namespace layouts::detail
