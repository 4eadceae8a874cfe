// Rows that are already on the device: used where they are, converted, and made from lengths.
#include <cstdint>
#include <layouts/all.cuh>

#include "support.cuh"

/// Takes a jagged tensor as PyTorch holds it, with 64-bit offsets, and gives a padded one back.
/// With libtorch the pointers are tensor.data_ptr<T>().
void pads_a_jagged_tensor(float* values, const std::int64_t* offsets, size_t count) {
  const device_vector<float> results(count);
  float* sums = results.data();

  const auto rows = layouts::borrow(values, offsets, count);
  layouts::reduce_rows(rows.view(), sums);
  EXPECT(results.holds({4, 5, 8}));

  layouts::padded<float> dense(rows.view(), layouts::pad_with{0.0F});  // allocates and copies
  layouts::transform_elements(dense.view(), [] __device__(float x) { return 10 * x; });
  layouts::copy(dense.view(), rows.view());  // from, to: copies the results back

  const device_vector<float> tensor(count * dense.extent().longest);
  const auto fill_tensor = [&] {
    layouts::check(cudaMemcpy(tensor.data(), dense.view().values, tensor.size() * sizeof(float),
                              cudaMemcpyDeviceToDevice),
                   "cudaMemcpy");
  };
  fill_tensor();
  EXPECT(tensor.holds({10, 30, 0, 50, 0, 0, 20, 20, 40}));
  dense.fill_padding(-1);
  fill_tensor();
  EXPECT(tensor.holds({10, 30, -1, 50, -1, -1, 20, 20, 40}));
}

/// A view of your own: the rows of a packed lower triangle, which have 1, 2, 3, ... elements.
struct triangle {
  using value_type = float;
  float* values;
  size_t count;

  __host__ __device__ size_t rows() const { return count; }
  __host__ __device__ layouts::contiguous_row<float> operator[](size_t row) const {
    return {values + row * (row + 1) / 2, static_cast<unsigned>(row + 1)};
  }
};

void borrows_other_forms() {
  const device_vector<float> values{1, 2, 3, 4};
  const device_vector<float*> pointers{values.data() + 3, values.data()};
  const device_vector<int> lengths{1, 2};
  const size_t pitch = 2 * sizeof(float);

  const auto a = layouts::borrow(pointers.data(), lengths.data(), 2);
  const auto b = layouts::borrow_pitched(values.data(), pitch, lengths.data(), 2);
  const auto c = layouts::borrow(triangle{values.data(), 2});

  EXPECT(downloaded(layouts::flattened<float>(a.view())) == jagged<float>{{4}, {1, 2}});
  EXPECT(downloaded(layouts::flattened<float>(b.view())) == jagged<float>{{1}, {3, 4}});
  EXPECT(downloaded(layouts::flattened<float>(c.view())) == jagged<float>{{1}, {2, 3}});
}

void makes_arrays(cudaStream_t stream, cudaMemPool_t pool) {
  const device_vector<int> counts{2, 0, 1};
  const layouts::flattened<float> hits(layouts::device_lengths(counts.data(), counts.size()));
  const layouts::padded<float> weights(layouts::structure_of(hits));

  layouts::for_each_element(weights.view(), [] __device__(float& x, size_t row, unsigned i) {
    x = static_cast<float>(10 * row + i);
  });
  layouts::copy(weights.view(), hits.view());
  EXPECT(downloaded(hits) == jagged<float>{{0, 1}, {}, {20}});

  const layouts::flattened<float> pooled(weights.view(), {.stream = stream, .memory = pool});

  const layouts::allocator mine(
      [](size_t bytes, cudaStream_t on) {
        void* memory = nullptr;
        layouts::check(cudaMallocAsync(&memory, bytes, on), "cudaMallocAsync");
        return memory;
      },
      [](void* memory, size_t /*bytes*/, cudaStream_t on) { cudaFreeAsync(memory, on); });
  const layouts::flattened<float> own(weights.view(), {.stream = stream, .memory = mine});
  EXPECT(downloaded(pooled) == downloaded(hits) && downloaded(own) == downloaded(hits));
}

bool example() {
  const device_vector<float> values{1, 3, 5, 2, 2, 4};
  const device_vector<std::int64_t> offsets{0, 2, 3, 6};
  pads_a_jagged_tensor(values.data(), offsets.data(), 3);
  EXPECT(values.holds({10, 30, 50, 20, 20, 40}));

  borrows_other_forms();

  cudaStream_t stream = nullptr;
  cudaMemPool_t pool = nullptr;
  layouts::check(cudaStreamCreate(&stream), "cudaStreamCreate");
  layouts::check(cudaDeviceGetDefaultMemPool(&pool, 0), "cudaDeviceGetDefaultMemPool");
  makes_arrays(stream, pool);
  cudaStreamDestroy(stream);
  return all_right;
}
