// A group's walk along a row, in which each thread takes a few neighbouring elements at a time.
// Where the row allows, those are a packet, which may have places before or after the row.
#pragma once

#include "layouts/device/group.cuh"
#include "layouts/device/packets.cuh"

namespace layouts::detail {

template <class T>
struct chunk {
  static constexpr unsigned size = greater<unsigned>(packet_bytes / sizeof(T), 1);

  std::uint32_t first;  // the index of its first place, which wraps around if before the row
  std::uint32_t used;   // a bit for each place
  uninitialized<T, size> values;

  template <class Row>
  __device__ void load(const Row& row) {
    if constexpr (is_wide<Row>) {
      if (is_whole()) {
        values = load_aligned<size>(&row[first]);
        return;
      }
    }
    for_each([&](T& x, std::uint32_t i) { x = row[i]; });
  }

  /// To a row that may be aligned otherwise.
  template <class Row>
  __device__ void store(const Row& row) {
    if constexpr (is_wide<Row>) {
      if (is_whole() && address_of(&row[first]) % packet_bytes == 0)
        return store_streaming(&row[first], values);
    }
    for_each([&](const T& x, std::uint32_t i) { row[i] = x; });
  }

  /// Calls visit(x, index) for each place in use, in order.
  template <class Visit>
  __device__ void for_each(const Visit& visit) {
#pragma unroll
    for (unsigned u = 0; u < size; ++u) {
      if ((used >> u & 1) != 0) visit(values[u], first + u);
    }
  }

  template <class Row>
  static constexpr bool is_wide = vectorisable<T> && contiguous<Row>;

 private:
  __device__ bool is_whole() const { return used == bits_below(size); }
};

/// Cuts [begin, end) of a row into chunks, and calls visit(chunk, busy) in steps of one for each
/// worker. All workers make each call, but only the first `busy` have any place in use. InFlight
/// steps are loaded together.
template <unsigned InFlight, class Row, class Visit>
__device__ void for_each_chunk(const Row& row, std::uint32_t begin, std::uint32_t end,
                               unsigned worker, unsigned workers, const Visit& visit) {
  using T = std::remove_const_t<element_of<Row>>;
  constexpr unsigned size = chunk<T>::size;
  constexpr unsigned in_flight =
      sizeof(T) > packet_bytes || size > 4 ? divide_up(InFlight, 4) : InFlight;
  if (begin == end) return;
  std::uint32_t lead = 0;
  if constexpr (chunk<T>::template is_wide<Row>) lead = address_of(&row[begin]) / sizeof(T) % size;
  const std::uint32_t places = lead + (end - begin);
#pragma unroll 1
  for (std::uint32_t round = 0; round < places; round += in_flight * workers * size) {
    chunk<T> loaded[in_flight];
#pragma unroll
    for (unsigned u = 0; u < in_flight; ++u) {
      const std::uint32_t place = round + (u * workers + worker) * size;
      loaded[u].first = begin - lead + place;
      loaded[u].used = bits_below(lesser(places - lesser(place, places), size));
      if (u == 0 && place == 0) loaded[u].used &= ~bits_below(lead);
      if (loaded[u].used != 0) loaded[u].load(row);
    }
#pragma unroll
    for (unsigned u = 0; u < in_flight; ++u) {
      const std::uint32_t step = round + u * workers * size;
      if (step >= places) break;
      visit(loaded[u], lesser(divide_up(places - step, size), workers));
    }
  }
}

/// Interleaved rows have few threads each, and a warp waits for its longest.
template <class Row>
inline constexpr unsigned steps_in_flight = interleaved<Row> ? 4 : 2;

/// for_each_chunk for a whole row and its group.
template <class Row, class Visit>
__device__ void for_each_step(const Row& row, const group& threads, const Visit& visit) {
  for_each_chunk<steps_in_flight<Row>>(row, 0, row.size(), threads.rank(), threads.size(), visit);
}

}  // namespace layouts::detail
