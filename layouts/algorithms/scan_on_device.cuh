// Scanning each row on the device. `init` is a no_init for an inclusive scan.
#pragma once

#include "layouts/algorithms/groups_on_device.cuh"
#include "layouts/device/strips.cuh"
#include "layouts/memory/scratch.cuh"

namespace layouts::detail {

/// 40 registers for each thread, or 64 for large elements.
template <class T>
inline constexpr unsigned scan_blocks = blocks_for(sizeof(T) <= 8 ? 1536 : 1024, strip<T>::threads);

/// A warp publishes the tile's piece of a row that goes on, and finds what `carried` comes before
/// its first row. `end` is the staged tile's.
template <class Tile, class T, class Op>
__device__ void pass_carries(const Tile& own, const strip_scan<T, T>& block, std::uint32_t end,
                             const carry_table& carries, T& carried, const Op& op) {
  uninitialized<T> piece;
  if (own.to().skip > 0) piece[0] = block.last_piece(end, op);
  if (own.starts_split_row() && threadIdx.x == 0) publish(carries, blockIdx.x, piece[0]);
  if (own.from().skip > 0)
    look_back(carries, own.first_tile(), piece[0], /*goes_on=*/own.is_inside_row(), carried, op);
}

template <class From, class To, class Init, class Op>
__global__ void __launch_bounds__(strip<value_of<To>>::threads, scan_blocks<value_of<To>>)
    scan_by_tile(From from, To to, tile_table from_tiles, tile_table to_tiles, carry_table carries,
                 bool in_bulk, Init init, Op op) {
  using T = value_of<To>;
  __shared__ uninitialized<strip_scan<T, T>> memory;
  auto& block = memory[0];
  tile<From, strip<T>::threads> own(from, from_tiles);
  if (threadIdx.x == strip<T>::threads - 1) prefetch_ahead(from, from_tiles, carries, words_in<T>);
  if (own.elements() == 0) return;
  staged_tile<T> staged;
  const strip<T> mine = block.load(own, in_bulk, staged);

  uninitialized<T> total;
  mine.template fold<T>(init, op, identity{}, [&](const T& so_far, unsigned i) {
    if (i == 0 || mine.has(mine.used, i)) total[0] = so_far;
  });
  const auto before = block.scan(mine, total[0], staged.end, op);
  total[0] = before.total[0];

  T& carried = block.totals()[0];  // what earlier tiles have of the first row
  if (threadIdx.x < warp_threads) pass_carries(own, block, staged.end, carries, carried, op);
  if (own.from().skip > 0) {
    __syncthreads();
    if (mine.entry() != 0 && !before.from_start)
      total[0] = before.any ? static_cast<T>(op(carried, total[0])) : T(carried);
  }

  mine.template for_each</*Writes=*/true>([&](T& x, unsigned i) {
    const bool starts_row = mine.has(mine.starts, i);
    const T next = advance(total[0], x, starts_row, init, op);
    if constexpr (std::is_same_v<Init, no_init>) {
      x = next;
    } else {
      x = total[0];
      if (starts_row) x = init;
    }
    if (i > mine.most_shift || mine.has(mine.used, i)) total[0] = next;
  });
  block.store(to, to_tiles, staged, own.elements());
}

/// A group's scan of one row, in steps of a chunk for each thread.
template <class To, class Init, class Op>
struct row_scan {
  using T = value_of<To>;
  static constexpr bool exclusive = !std::is_same_v<Init, no_init>;

  To to;
  Init init;
  Op op;

  template <class Row>
  __device__ void operator()(const Row& row, std::size_t number, const group& threads) const {
    const auto target = to[number];
    uninitialized<T> carried;  // the total of the steps so far
    bool any = exclusive;
    if constexpr (exclusive) carried[0] = init;
    for_each_step(row, threads, [&](chunk<T>& own, unsigned busy) {
      uninitialized<T> total = carried;
      bool started = any && threads.rank() == 0;
      const auto add = [&](const T& x) {
        total[0] = started ? static_cast<T>(op(total[0], x)) : T(x);
        started = true;
      };
      if (threads.size() > 1) {
        own.for_each([&](const T& x, std::uint32_t /*index*/) { add(x); });
        const T sum = threads.scan(total[0], op, busy);
        total[0] = threads.previous(sum, carried[0]);
        carried[0] = threads.broadcast(sum, busy - 1);
        started = any || threads.rank() > 0;
      }
      own.for_each([&](T& x, std::uint32_t /*index*/) {
        const T earlier = total[0];
        add(x);
        x = exclusive ? T(earlier) : T(total[0]);
      });
      if (threads.size() == 1) carried = total;
      any = true;
      own.store(target);
    });
  }
};

template <class From, class To, class Init, class Op>
void run_scan(const planned<From, device>& from, const planned<To, device>& to, const Init& init,
              const Op& op, const launch& how) {
  using T = value_of<To>;
  const auto by_groups = [&](mapping map) {
    visit_in_groups<From>(from, map, row_scan<To, Init, Op>{to, init, op}, how.stream);
  };
  const auto by_tiles = [&] {
    if constexpr (can_reduce_tiles<T, T>) {
      const std::size_t words = from.plan.tiles.count * words_in<T>;
      with_carries(from.plan, sizeof(T), words, how.stream, [&](const carry_table& carries) {
        launch_kernel("scan_by_tile", scan_by_tile<From, To, Init, Op>, from.plan.tiles.count,
                      strip<T>::threads, how.stream, from, to, from.plan.tiles, to.plan.tiles,
                      carries, from.plan.copies_in_bulk(), init, op);
      });
    }
  };
  dispatch(profile_of_writer(from, can_reduce_tiles<T, T>), how, by_groups, by_tiles);
}

}  // namespace layouts::detail
