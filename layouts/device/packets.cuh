// Reading and writing a row, 16 bytes at a time where that pays, and never outside it.
#pragma once

#include "layouts/core/operators.cuh"
#include "layouts/core/rows.cuh"
#include "layouts/device/warp.cuh"

namespace layouts::detail {

inline constexpr std::size_t packet_bytes = 16;

/// Types that fill an aligned packet exactly, wherever they start.
template <class T>
concept vectorisable = sizeof(T) == alignof(T) && sizeof(T) < packet_bytes;

template <class To, class From>
__device__ To same_bytes(const From& from) {
  if constexpr (std::is_same_v<To, From>) {
    return from;
  } else {
    To to;
    memcpy(static_cast<void*>(&to), &from, sizeof(To));
    return to;
  }
}

/// One access for all Count elements, where their size allows. `from` is aligned for it.
template <std::size_t Count, class T>
__device__ uninitialized<T, Count> load_aligned(const T* from) {
  constexpr std::size_t bytes = Count * sizeof(T);
  uninitialized<T, Count> loaded;
  if constexpr (vectorisable<T> && bytes % sizeof(unsigned) == 0) {
    using word = std::conditional_t<bytes % packet_bytes == 0, uint4, unsigned>;
    word words[bytes / sizeof(word)];
#pragma unroll
    for (std::size_t i = 0; i < bytes / sizeof(word); ++i) {
      words[i] = reinterpret_cast<const word*>(from)[i];
    }
    memcpy(loaded.at, words, bytes);
  } else {
#pragma unroll
    for (std::size_t i = 0; i < Count; ++i) loaded[i] = from[i];
  }
  return loaded;
}

/// The widest access that divides T. Most structs lie at multiples of it without promising so.
template <class T>
using word_for = std::conditional_t<
    sizeof(T) % 16 == 0, uint4,
    std::conditional_t<
        sizeof(T) % 8 == 0, uint2,
        std::conditional_t<sizeof(T) % 4 == 0, unsigned,
                           std::conditional_t<sizeof(T) % 2 == 0, unsigned short, unsigned char>>>>;

template <class T>
struct words_of {
  word_for<T> at[sizeof(T) / sizeof(word_for<T>)];
};

template <class Word>
__device__ void store_word(void* to, const Word& word) {
  if constexpr (std::is_same_v<Word, uint4>) {
    // Left to itself, the compiler splits some of these into words, at a third of the speed.
    asm volatile("st.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(word.x), "r"(word.y),
                 "r"(word.z), "r"(word.w)
                 : "memory");
  } else if constexpr (std::is_same_v<Word, uint2>) {
    asm volatile("st.v2.u32 [%0], {%1, %2};" ::"l"(to), "r"(word.x), "r"(word.y) : "memory");
  } else {
    *static_cast<Word*>(to) = word;
  }
}

/// Stores a packet that the kernel will not read again. The cache drops those first, and so keeps
/// more of what has been prefetched or is read twice.
template <class Values>
__device__ void store_streaming(void* to, const Values& values) {
  const auto word = same_bytes<uint4>(values);
  asm volatile("st.cs.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(word.x), "r"(word.y),
               "r"(word.z), "r"(word.w)
               : "memory");
}

/// A row as [0, head) single elements, `count` whole packets, then single elements from tail() on.
template <class Row>
struct packets {
  using T = std::remove_const_t<element_of<Row>>;
  static constexpr bool wide = vectorisable<T> && (contiguous<Row> || folded<Row>);
  static constexpr std::uint32_t size = wide ? packet_bytes / sizeof(T) : 1;
  /// A struct moves in words that are wider than its alignment, where it lies at one.
  static constexpr bool in_words = sizeof(word_for<T>) > alignof(T) &&
                                   (contiguous<Row> || strided<Row>);
  /// How many a thread loads before it uses the first: about 64 bytes, to cover the latency. Of a
  /// proxy, some members are mostly left out.
  static constexpr unsigned in_flight =
      wide ? 4
           : lesser<unsigned>(greater<unsigned>((has_proxies<Row> ? 128 : 64) / sizeof(T), 1), 8);
  using values = uninitialized<T, size>;
  /// Kept as words until it is used, or each byte in flight would take a register.
  using packet = std::conditional_t<wide, uint4, values>;

  __device__ static values open(const packet& loaded) { return same_bytes<values>(loaded); }

  Row row;
  std::uint32_t length;
  std::uint32_t head = 0;
  std::uint32_t count;
  bool lines_aligned = true;

  /// A thread with no row of its own passes any row, and `used` false.
  __device__ explicit packets(const Row& whole, bool used = true)
      : row(whole), length(used ? whole.size() : 0) {
    if constexpr (wide && contiguous<Row>) {
      const auto address = static_cast<std::uint32_t>(detail::address_of(row.elements));
      head = lesser<std::uint32_t>(-address % packet_bytes / sizeof(T), length);
    }
    count = (length - head) / size;
    // A matrix's lines follow each other or are aligned, but the matrix before may end anywhere.
    if constexpr (wide && folded<Row>) {
      lines_aligned = count > 0 && row.width % size == 0 &&
                      detail::address_of(row.lines[0]) % packet_bytes == 0;
    }
  }

  __device__ std::uint32_t index_of(std::uint32_t p) const { return head + p * size; }
  __device__ std::uint32_t tail() const { return index_of(count); }
  /// For a contiguous row, which may be empty and null.
  __device__ auto* first_packet() const { return row.begin() + std::size_t{head}; }

  /// Whether each packet is one access, or a struct a few wide ones.
  __device__ bool is_aligned() const {
    if constexpr (in_words && contiguous<Row>)
      return detail::address_of(row.elements) % sizeof(word_for<T>) == 0;
    if constexpr (in_words && strided<Row>)
      return detail::address_of(row.first) % sizeof(word_for<T>) == 0;
    return lines_aligned;
  }

  __device__ packet load(std::size_t p) const {
    values loaded;
    if constexpr (wide) {
      if (is_aligned()) return *reinterpret_cast<const packet*>(address_of(p));
      for_each_address(p, [&](unsigned i, const T* address) { loaded[i] = *address; });
    } else {
      if constexpr (in_words) {
        if (is_aligned()) {
          const words_of<T> words = *reinterpret_cast<const words_of<T>*>(address_of(p));
          return same_bytes<packet>(words);
        }
      }
      loaded[0] = row[p];
    }
    return same_bytes<packet>(loaded);
  }

  /// For a thread that will read on alone: DRAM delivers whole cache lines far faster than halves.
  __device__ packet load_with_cache_line(std::size_t p) const {
#if __CUDA_ARCH__ >= 750
    if constexpr (wide && contiguous<Row>) {
      packet loaded;
      asm volatile("ld.L2::128B.v4.u32 {%0, %1, %2, %3}, [%4];"
                   : "=r"(loaded.x), "=r"(loaded.y), "=r"(loaded.z), "=r"(loaded.w)
                   : "l"(address_of(p))
                   : "memory");
      return loaded;
    }
#endif
    return load(p);
  }

  /// Into the L2 cache, if it is below `end`.
  __device__ void prefetch([[maybe_unused]] std::uint32_t p,
                           [[maybe_unused]] std::uint32_t end) const {
    if constexpr (contiguous<Row>) {
      if (p < end) asm volatile("prefetch.L2 [%0];" ::"l"(address_of(p)));
    }
  }

  __device__ void store(std::uint32_t p, const values& changed) const {
    if constexpr (wide) {
      if (is_aligned()) return store_word(address_of(p), same_bytes<packet>(changed));
      for_each_address(p, [&](unsigned i, T* address) { *address = changed[i]; });
    } else {
      if constexpr (in_words) {
        if (is_aligned()) {
          auto* to = reinterpret_cast<word_for<T>*>(address_of(p));
          const auto words = same_bytes<words_of<T>>(changed);
#pragma unroll
          for (const word_for<T>& word : words.at) store_word(to++, word);
          return;
        }
      }
      row[p] = changed[0];
    }
  }

 private:
  /// In 64 bits, so that the compiler can tell that neighbouring packets are a constant apart.
  __device__ auto address_of(std::size_t p) const { return &row[head + p * size]; }

  /// For a packet that may run on into the next line of a matrix.
  template <class Visit>
  __device__ void for_each_address(std::uint32_t p, const Visit& visit) const {
    if constexpr (folded<Row>) {
      std::uint32_t line = index_of(p) / row.width;
      std::uint32_t column = index_of(p) % row.width;
#pragma unroll
      for (unsigned i = 0; i < size; ++i, ++column) {
        if (column == row.width) {
          column = 0;
          ++line;
        }
        visit(i, row.lines[line] + column);
      }
    }
  }
};

/// The single elements before or after a row's packets. They share one sector, so fetching the
/// first ahead of the packets hides the latency of all.
template <class Row>
class edge {
 public:
  __device__ edge(const Row& row, std::uint32_t begin, std::uint32_t end)
      : row_(row), begin_(begin), end_(packets<Row>::wide ? end : begin) {
    if constexpr (packets<Row>::wide) {
      if (begin_ < end_) first_[0] = row[begin];
    }
  }

  /// Calls visit(value, index) in order.
  template <class Visit>
  __device__ void for_each(const Visit& visit) const {
    if (begin_ >= end_) return;
    visit(first_[0], begin_);
#pragma unroll 1
    for (std::uint32_t i = begin_ + 1; i < end_; ++i) visit(row_[i], i);
  }

 private:
  const Row& row_;
  std::uint32_t begin_;
  std::uint32_t end_;
  uninitialized<typename packets<Row>::T> first_;
};

/// Neighbouring packets that one thread loads together.
template <class Row>
class burst {
 public:
  using cut = packets<Row>;
  static constexpr unsigned size = cut::in_flight;

  __device__ explicit burst(const cut& body) : body_(body) {}

  /// Starts loading from packet `first` on, and stops short of `end`.
  template <bool WholeCacheLines = false>
  __device__ void load(std::uint32_t first, std::uint32_t end) {
    first_ = first;
    left_ = end - lesser(first, end);
    const auto load_all = [&] {
#pragma unroll
      for (std::size_t u = 0; u < size; ++u) {
        if (u >= left_) continue;
        loaded_[u] =
            WholeCacheLines ? body_.load_with_cache_line(first + u) : body_.load(first + u);
      }
    };
    // Compiled once for each answer: a branch between the loads would make them wait in turn.
    if (body_.is_aligned()) return load_all();
    load_all();
  }

  /// Calls visit(value, index) in order.
  template <class Visit>
  __device__ void for_each(const Visit& visit) const {
#pragma unroll
    for (unsigned u = 0; u < size; ++u) {
      if (u >= left_) break;
      const auto values = cut::open(loaded_[u]);
#pragma unroll
      for (unsigned i = 0; i < cut::size; ++i) visit(values[i], body_.index_of(first_ + u) + i);
    }
  }

 private:
  const cut& body_;
  std::uint32_t first_ = 0;
  std::uint32_t left_ = 0;
  typename cut::packet loaded_[size];
};

/// For a row of a slice, whose constant stride needs no registers for addresses. That leaves room
/// for more loads in flight, which a slice's few long rows need after the others have ended.
template <class T, class Visit>
__device__ void read_in_slice(const T* next, std::uint32_t length, const Visit& visit) {
  constexpr std::uint32_t in_flight = 16;
#pragma unroll 1
  for (std::uint32_t first = 0; first < length;
       first += in_flight, next += in_flight * warp_threads) {
    const std::uint32_t left = length - first;
    uninitialized<T, in_flight> values;
#pragma unroll
    for (std::uint32_t u = 0; u < in_flight; ++u) {
      if (u < left) values[u] = next[std::size_t{u} * warp_threads];
    }
    // Each lane asks for one cache line of the next round.
    const std::uint32_t ahead = in_flight + threadIdx.x % in_flight;
    if (ahead < left) prefetch_on_device(next + std::size_t{ahead} * warp_threads);
#pragma unroll
    for (std::uint32_t u = 0; u < in_flight; ++u) {
      if (u < left) visit(values[u], first + u);
    }
  }
}

/// One thread calls visit(value, index) for a whole row, in order.
template <class Row, class Visit>
__device__ void read_in_order(const Row& row, const Visit& visit) {
  if constexpr (strided<Row> && sizeof(element_of<Row>) <= sizeof(unsigned)) {
    if (row.stride == warp_threads) return read_in_slice(row.first, row.length, visit);
  }
  const packets<Row> body(row);
  const edge<Row> tail(row, body.tail(), body.length);
  const edge<Row> head(row, 0, body.head);
  burst<Row> next(body);
  next.load(0, body.count);
  head.for_each(visit);
#pragma unroll 1
  for (std::uint32_t first = 0; first < body.count; first += next.size) {
    next.for_each(visit);
    next.template load</*WholeCacheLines=*/true>(first + next.size, body.count);
  }
  tail.for_each(visit);
}

/// The same without packets. It needs half the registers, so twice the threads are in flight.
template <class Row, class Visit>
__device__ void read_singly(const Row& row, const Visit& visit) {
  constexpr std::uint32_t together = 4;
#pragma unroll 1
  for (std::uint32_t first = 0; first < row.size(); first += together) {
#pragma unroll
    for (std::uint32_t i = 0; i < together; ++i) {
      if (i < row.size() - first) visit(row[std::size_t{first} + i], first + i);
    }
  }
}

/// *element = transform(before). Through a proxy, only the members that change are stored.
template <class Pointer, class T, class Transform>
__device__ void replace(const Pointer& element, const T& before, const Transform& transform) {
  if constexpr (referred<decltype(*element)>::by_proxy && !std::is_same_v<Transform, constant<T>>) {
    const T after = transform(before);
    store_changes(element, before, after);
  } else {
    *element = transform(before);
  }
}

template <class Row, class Transform>
__device__ void transform_packet(const packets<Row>& body, std::uint32_t p,
                                 const typename packets<Row>::packet& loaded,
                                 const Transform& transform) {
  auto values = packets<Row>::open(loaded);
  if constexpr (has_proxies<Row>) {
    replace(&body.row[p], values[0], transform);
  } else {
#pragma unroll
    for (unsigned i = 0; i < packets<Row>::size; ++i) values[i] = transform(values[i]);
    body.store(p, values);
  }
}

/// This thread's part when `workers` threads replace each element x of a row with transform(x).
template <class Row, class Transform>
__device__ void transform_together(const Row& row, unsigned worker, unsigned workers,
                                   const Transform& transform) {
  using cut = packets<Row>;
  const cut body(row);
  const std::uint32_t singles = body.head + (body.length - body.tail());
  const auto single = [&](std::uint32_t i) {
    return &row[i < body.head ? i : body.tail() + (i - body.head)];
  };
  uninitialized<typename cut::T> early;
  if (cut::wide && worker < singles) early[0] = *single(worker);
#pragma unroll 1
  for (std::uint32_t first = worker; first < body.count; first += workers * cut::in_flight) {
    typename cut::packet loaded[cut::in_flight];
#pragma unroll
    for (unsigned u = 0; u < cut::in_flight; ++u) {
      if (first + u * workers < body.count) loaded[u] = body.load(first + u * workers);
    }
#pragma unroll
    for (unsigned u = 0; u < cut::in_flight; ++u) {
      if (first + u * workers >= body.count) break;
      transform_packet(body, first + u * workers, loaded[u], transform);
    }
  }
  if constexpr (cut::wide) {
    if (worker < singles) *single(worker) = transform(early[0]);
#pragma unroll 1
    for (std::uint32_t i = worker + workers; i < singles; i += workers)
      *single(i) = transform(*single(i));
  }
}

}  // namespace layouts::detail
