// Data that is on the device already.
#include "tests/library/device.cuh"

namespace tests {

using Borrow = on_gpu;

/// Values and offsets that start `skipped` elements into the values.
template <class Index>
struct device_csr {
  on_device<word> values;
  on_device<Index> offsets;

  static device_csr of(const nested<word>& rows, std::size_t skipped) {
    std::vector<word> values(skipped, 1);
    std::vector<Index> offsets{static_cast<Index>(skipped)};
    for (const auto& row : rows) {
      values.insert(values.end(), row.begin(), row.end());
      offsets.push_back(static_cast<Index>(values.size()));
    }
    return {on_device(values), on_device(offsets)};
  }
};

template <class View>
void expect_sums(const View& view, const nested<word>& rows) {
  for (const schedule kind : schedules_for<device>(layouts::shape_of(rows).extent()))
    ASSERT_TRUE(device_sums(view, {kind}) == sums_of(rows))
        << layouts::schedule_names[static_cast<int>(kind)];
}

/// Changes the view's elements under every schedule, and reads them back through a conversion.
template <class View>
void expect_updates(const View& view, nested<word> rows) {
  for (const schedule kind : {schedule::automatic, schedule::subwarp, schedule::balanced}) {
    layouts::transform_elements(view, change{}, {kind});
    layouts::for_each_element(view, change{}, {kind});
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (word i = 0; word& value : rows[row]) change{}(value = change{}(value), row, i++);
    }
  }
  ASSERT_TRUE(rows_in(layouts::flattened<word>(view), {}) == rows);
}

TEST_F(Borrow, TakesOffsetsOfAnyTypeThatStartAnywhere) {
  std::size_t skipped = 0;
  for (const auto& [name, sizes] : shapes_for(sizeof(word))) {
    SCOPED_TRACE(name);
    const auto rows = filled<word>(sizes, 1);
    const auto narrow = device_csr<int>::of(rows, skipped += 1001);
    const auto borrowed = layouts::borrow(narrow.values.data(), narrow.offsets.data(), rows.size());
    EXPECT_TRUE(borrowed.plan.shape.same_lengths(layouts::shape_of(rows).extent()));
    expect_sums(borrowed.view(), rows);
    expect_updates(borrowed.view(), rows);

    const auto wide = device_csr<std::uint64_t>::of(rows, 0);
    const word* read_only = wide.values.data();
    const auto of_temporary = layouts::borrow(read_only, wide.offsets.data(), rows.size()).view();
    expect_sums(of_temporary, rows);
    ASSERT_TRUE(rows_in(layouts::sorted_sliced<word>(of_temporary), {}) == rows);
  }
}

TEST_F(Borrow, TakesAPointerTableAndAPitchedAllocation) {
  for (const lengths& sizes : {with_long_rows(), lengths(300, 5)}) {
    const auto rows = filled<word>(sizes, 1);
    for (const recipe how : {recipe::tuned, recipe::textbook}) {
      const layouts::double_pointer<word> owner(rows, {how});
      const auto table = layouts::borrow(owner.view().pointers, owner.view().lengths, rows.size());
      if (sizes.size() == 300) EXPECT_EQ(table.plan.sparse, how == recipe::textbook);
      expect_sums(table.view(), rows);
      expect_updates(table.view(), rows);
    }
    const layouts::pitched<word> owner(rows);
    const auto lines = owner.view().lines;
    const on_device<word> listed(sizes);
    expect_sums(layouts::borrow_pitched(lines[0], lines.pitch, listed.data(), rows.size()).view(),
                rows);
    if (owner.extent().equal_rows())
      expect_updates(layouts::borrow_pitched(lines[0], lines.pitch, sizes[0], rows.size()).view(),
                     rows);
    EXPECT_THROW(layouts::borrow_pitched(lines[0], 16, listed.data(), rows.size()),
                 layouts::shape_error);
  }
}

TEST_F(Borrow, AViewOfYourOwnMemoryNeedsNoArray) {
  const auto rows = filled<word>(with_long_rows(), 1);
  const auto memory = device_csr<word>::of(rows, 3);
  const layouts::flattened_view<word> bare{memory.values.data(), memory.offsets.data(), nullptr,
                                           rows.size()};
  EXPECT_EQ(layouts::borrow(bare).plan.shape.longest, 70'000);
  expect_sums(bare, rows);
  expect_updates(bare, rows);
}

TEST_F(Borrow, RefusesFallingOffsetsAndHostMemory) {
  const on_device<word> values(std::vector<word>(8, 1));
  const auto borrow_with = [&](auto... offsets) {
    const on_device listed(std::vector{offsets...});
    layouts::borrow(values.data(), listed.data(), sizeof...(offsets) - 1);
  };
  EXPECT_NO_THROW(borrow_with(1, 1, 8));
  EXPECT_THROW(borrow_with(0, 5, 4, 8), layouts::shape_error);
  EXPECT_THROW(borrow_with(-1, 5), layouts::shape_error);
  EXPECT_THROW(borrow_with(4'000'000'000U, 5U), layouts::shape_error);
  const on_device negative(std::vector{3, -1});
  EXPECT_THROW(layouts::flattened<word>(layouts::device_lengths(negative.data(), 2)),
               layouts::shape_error);
  word on_host[] = {0, 1};
  const on_device offsets(std::vector<word>{0, 1});
  EXPECT_THROW(layouts::borrow(values.data(), on_host, 1), layouts::error);
  EXPECT_THROW(layouts::borrow(on_host, offsets.data(), 1), layouts::error);
}

struct number_elements {
  __device__ void operator()(word& element, std::size_t row, word index) const {
    element = static_cast<word>(row) * 31 + index;
  }
};

template <class Array>
void check_born_from(const lengths& sizes, const layouts::options& how) {
  const on_device listed(std::vector<std::int64_t>(sizes.begin(), sizes.end()));
  const Array data(layouts::device_lengths(listed.data(), sizes.size()), how);
  layouts::for_each_element(data.view(), number_elements{}, {.stream = how.stream});
  nested<word> rows;
  data.download(rows, how.transfer());
  ASSERT_EQ(rows.size(), sizes.size());
  for (std::size_t row = 0; row < sizes.size(); ++row) {
    ASSERT_EQ(rows[row].size(), sizes[row]);
    for (word i = 0; i < sizes[row]; ++i) ASSERT_EQ(rows[row][i], row * 31 + i);
  }
}

TEST_F(Borrow, ArraysAreBornFromDeviceLengthsInAPool) {
  const cudaMemPoolProps properties{.allocType = cudaMemAllocationTypePinned,
                                    .location = {cudaMemLocationTypeDevice, 0}};
  cudaMemPool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &properties), "cudaMemPoolCreate");
  const auto stream = layouts::detail::make_stream();
  std::mt19937 random(5);
  // The second has more windows than the kernel that sums them has threads.
  for (const std::size_t elements : {5000, under_sanitizer ? 60'000 : 9'000'000}) {
    const lengths sizes = draw({0, 1, 2, 9}, elements, random);
    check_born_from<layouts::flattened<word>>(sizes, {.stream = stream.get(), .memory = pool});
    check_born_from<layouts::sorted_sliced<word>>(sizes, {.stream = stream.get(), .memory = pool});
  }
  device::wait(stream.get());
  std::uint64_t bytes = 0;
  check(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &bytes),
        "cudaMemPoolGetAttribute");
  EXPECT_GT(bytes, 5000 * sizeof(word));
  check(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &bytes),
        "cudaMemPoolGetAttribute");
  EXPECT_EQ(bytes, 0);
  check(cudaMemPoolDestroy(pool), "cudaMemPoolDestroy");
}

TEST_F(Borrow, AnAllocatorOfYourOwnGetsEverythingBack) {
  const auto stream = layouts::detail::make_stream();
  std::size_t held = 0;
  int calls = 0;
  const layouts::allocator counting{[&](std::size_t bytes, cudaStream_t order) {
                                      void* memory = nullptr;
                                      check(cudaMallocAsync(&memory, bytes, order),
                                            "cudaMallocAsync");
                                      held += bytes;
                                      ++calls;
                                      return memory;
                                    },
                                    [&](void* memory, std::size_t bytes, cudaStream_t order) {
                                      EXPECT_EQ(order, stream.get());
                                      held -= bytes;
                                      check(cudaFreeAsync(memory, order), "cudaFreeAsync");
                                    }};
  check_born_from<layouts::pitched<word>>({3, 0, 200},
                                          {.stream = stream.get(), .memory = counting});
  EXPECT_GT(calls, 0);
  EXPECT_EQ(held, 0);
  const layouts::allocator empty{[](std::size_t, cudaStream_t) { return nullptr; },
                                 [](auto... /*never*/) {}};
  EXPECT_THROW(layouts::flattened<word>(nested<word>{{1}}, {.memory = empty}),
               layouts::out_of_memory);
}

}  // namespace tests
