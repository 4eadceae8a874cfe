// Three ways to append that people write by hand, each with a thread for each item.
#include <cub/device/device_scan.cuh>

#include "benchmarks/cases/append.cuh"
#include "benchmarks/peers/support.cuh"

namespace layoutbench {
namespace {

using workloads::append;
using word = std::uint32_t;
using items = layouts::detail::addressed_items<word, float>;

/// What all three start from.
struct counted_rows {
  items added;
  std::size_t rows;
  std::uint64_t* hashes;
  std::shared_ptr<word> sizes = device_array<word>(rows + 1);

  explicit counted_rows(const peer_input& input)
      : added(append::items_in<float>(input.call.input_bytes, input.shape.elements)),
        rows(rows_for<float>(input).rows()),
        hashes(input.call.output<std::uint64_t>()) {}

  void clear_sizes() const { clear(sizes.get(), rows + 1); }

  void count() const {
    layouts::for_each_index<device>(
        added.count, [numbers = added.rows, sizes = sizes.get()]
        __device__(std::size_t i) { atomicAdd(sizes + numbers[i], 1); });
  }

  /// start(row) is where a row's items go.
  template <class Start>
  void fill(Start start) const {
    layouts::for_each_index<device>(
        added.count, [added = added, sizes = sizes.get(), start] __device__(std::size_t i) {
          const word row = added.rows[i];
          start(row)[atomicAdd(sizes + row, 1)] = added.items[i];
        });
  }

  template <class Start>
  void hash(Start start) const {
    layouts::for_each_index<device>(
        rows, [hashes = hashes, sizes = sizes.get(), start] __device__(std::size_t row) {
          append::hash_items{hashes}(layouts::contiguous_row<float>{start(row), sizes[row]}, row);
        });
  }

  template <class Start>
  ready_kernel ready(const action& launch, Start start, std::size_t bytes) const {
    return {launch, [*this, start] { hash(start); }, [*this] { clear_sizes(); },
            [all = bytes + rows * sizeof(word)] { return all; }};
  }
};

struct at_offset {
  float* values;
  const word* offsets;
  __device__ float* operator()(std::size_t row) const { return values + offsets[row]; }
};

ready_kernel count_scan_fill(const peer_input& input) {
  const counted_rows work(input);
  const auto values = device_array<float>(work.added.count);
  const auto offsets = device_array<word>(work.rows + 1);
  const action scan =
      with_scratch("cub::DeviceScan::ExclusiveSum", [=](void* scratch, std::size_t& bytes) {
        return cub::DeviceScan::ExclusiveSum(scratch, bytes, work.sizes.get(), offsets.get(),
                                             work.rows + 1);
      });
  const auto launch = [=] {
    work.count();
    scan();
    work.clear_sizes();
    work.fill(at_offset{values.get(), offsets.get()});
  };
  return work.ready(launch, at_offset{values.get(), offsets.get()}, input.shape.payload_bytes);
}

struct at_stride {
  float* values;
  std::size_t capacity;
  __device__ float* operator()(std::size_t row) const { return values + row * capacity; }
};

/// It is told the longest row, and so needs no check for a full one.
ready_kernel fixed_slots(const peer_input& input) {
  const counted_rows work(input);
  const std::size_t capacity = input.shape.max_length;
  constexpr std::size_t most_padding = 16;
  if (work.rows * capacity > most_padding * (work.added.count + work.rows))
    throw skipped("its slots would be nearly all empty");
  const auto values = device_array<float>(work.rows * capacity);
  return work.ready([=] { work.fill(at_stride{values.get(), capacity}); },
                    at_stride{values.get(), capacity}, work.rows * capacity * sizeof(float));
}

struct at_pointer {
  float** pointers;
  __device__ float* operator()(std::size_t row) const { return pointers[row]; }
};

struct allocate_row {
  float** pointers;
  word* sizes;

  __device__ void operator()(std::size_t row) const {
    pointers[row] = static_cast<float*>(malloc(layouts::greater(sizes[row], 1) * sizeof(float)));
    sizes[row] = 0;
  }
};

struct free_row {
  float** pointers;

  __device__ void operator()(std::size_t row) const {
    free(pointers[row]);
    pointers[row] = nullptr;
  }
};

/// Counts, has a thread malloc each row, and fills. Freeing them is not timed.
ready_kernel malloc_in_kernel(const peer_input& input) {
  // The heap cannot be resized once it is in use, and these limits leave it mostly empty.
  constexpr std::size_t heap_bytes = 128 << 20;
  if (input.shape.rows > 1 << 16 || input.shape.payload_bytes > heap_bytes / 16)
    throw skipped("it is too slow for more than 65,536 rows or 8 MiB");
  static const cudaError_t sized = cudaDeviceSetLimit(cudaLimitMallocHeapSize, heap_bytes);
  check(sized, "cudaDeviceSetLimit", {heap_bytes});

  const counted_rows work(input);
  const auto table = device_array<float*>(work.rows);
  clear(table.get(), work.rows);
  const auto free_rows = [=] { layouts::for_each_index<device>(work.rows, free_row{table.get()}); };
  const auto launch = [=] {
    work.count();
    layouts::for_each_index<device>(work.rows, allocate_row{table.get(), work.sizes.get()});
    work.fill(at_pointer{table.get()});
  };
  ready_kernel ready =
      work.ready(launch, at_pointer{table.get()}, heap_bytes + work.rows * sizeof(float*));
  for (action* step : {&ready.reset, &ready.finish}) {
    *step = [first = *step, free_rows] {
      first();
      free_rows();
    };
  }
  return ready;
}

}  // namespace

std::vector<kernel_peer> append_peers() {
  return {{"count_scan_fill", "append", count_scan_fill, typeid(float)},
          {"fixed_slots", "append", fixed_slots, typeid(float)},
          {"malloc_in_kernel", "append", malloc_in_kernel, typeid(float)}};
}

}  // namespace layoutbench
