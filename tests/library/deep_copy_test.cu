#include "tests/library/device.cuh"

namespace tests {

using DeepCopy = on_gpu;

struct record {
  int tag;
  word size;
  word* values;
  word height;
  word** lines;
};

struct mark {
  record* records;

  __device__ void operator()(std::size_t i) const {
    record& own = records[i];
    own.tag += own.values == nullptr ? 1000 : 2000;
    for (word k = 0; k < own.size; ++k) own.values[k] += k;
    for (word line = 0; line < own.height; ++line) own.lines[line][line] = own.size;
  }
};

TEST_F(DeepCopy, KeepsOtherMembersAndTheHostsPointers) {
  lengths sizes(20'000);
  for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] = i % 11;
  nested<word> values = filled<word>(sizes, 1);
  nested<word> lines;
  nested<word*> tables(sizes.size());
  std::vector<record> records;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    for (word line = 0; line < i % 3; ++line)
      tables[i].push_back(lines.emplace_back(line + 1, 77).data());
    records.push_back({static_cast<int>(i), sizes[i], values[i].data(), static_cast<word>(i % 3),
                       tables[i].data()});
  }
  const nested<word> before = values;

  layouts::deep_copy copy(
      records, layouts::member{&record::values, &record::size},
      layouts::nested_member{&record::lines, &record::height,
                             [](const record&, std::size_t line) { return line + 1; }});
  layouts::for_each_index<device>(copy.size(), mark{copy.data()});
  copy.download(records);

  for (std::size_t i = 0; i < sizes.size(); ++i) {
    ASSERT_EQ(records[i].tag, i + (sizes[i] == 0 ? 1000 : 2000));
    ASSERT_EQ(records[i].values, values[i].data());
    ASSERT_EQ(records[i].lines, tables[i].data());
    for (word k = 0; k < sizes[i]; ++k) ASSERT_EQ(values[i][k], before[i][k] + k);
    for (word line = 0; line < i % 3; ++line) {
      ASSERT_EQ(tables[i][line][line], sizes[i]);
      ASSERT_EQ(tables[i][line][0], line == 0 ? sizes[i] : 77);
    }
  }
}

struct label {
  char* text;
};

struct shorten {
  label* labels;

  __device__ void operator()(std::size_t i) const { labels[i].text[5] = '\0'; }
};

TEST_F(DeepCopy, TakesASizeThatReadsTheValues) {
  std::vector<std::string> texts(300'000, std::string(40, 'a'));
  std::vector<label> labels(texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i) labels[i].text = texts[i].data();
  const auto size = [](const label& each) { return std::strlen(each.text) + 1; };
  layouts::deep_copy copy(labels, layouts::member{&label::text, size});
  layouts::for_each_index<device>(copy.size(), shorten{copy.data()});

  texts.back()[9] = '\0';
  EXPECT_THROW(copy.download(labels), layouts::shape_error);
  EXPECT_EQ(size(labels.front()), 41);
  texts.back()[9] = 'a';
  copy.download(labels);
  EXPECT_TRUE(std::ranges::all_of(labels, [&](const label& each) { return size(each) == 6; }));
}

struct cell {
  word size;
  word* now;
  word* next;
  bool operator==(const cell&) const = default;
};

auto copy_of(const std::vector<cell>& cells) {
  return layouts::deep_copy(cells, layouts::member{&cell::now, &cell::size},
                            layouts::member{&cell::next, &cell::size});
}

/// Runs `step` on the host's structs, or on one thread of the device.
template <class Struct, class Step>
struct on_all {
  Struct* structs;
  std::size_t count;
  Step step;

  LAYOUTS_HD void operator()(std::size_t /*thread*/) const {
    for (std::size_t i = 0; i < count; ++i) step(structs, i, count);
  }
};

/// A heap with cells that point into it. `place(i)` gives a cell's size and its two offsets.
struct world {
  std::vector<word> heap;
  std::vector<cell> cells;

  template <class Place>
  world(std::size_t count, const Place& place)
      : heap(filled<word>({static_cast<word>(40 * count + 400)}, 1)[0]) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::array<std::size_t, 3> at = place(i);
      cells.push_back({static_cast<word>(at[0]), &heap[at[1]], &heap[at[2]]});
    }
  }

  /// What can be compared between two heaps.
  [[nodiscard]] auto state() const {
    std::vector<std::array<std::ptrdiff_t, 3>> places;
    places.reserve(cells.size());
    const auto offset = [&](const word* pointer) {
      return pointer == nullptr ? -1 : pointer - heap.data();
    };
    for (const cell& each : cells)
      places.push_back({each.size, offset(each.now), offset(each.next)});
    return std::pair(heap, places);
  }
};

/// The host must end as if it had run the steps itself, round after round, in small and large
/// copies.
template <class Place, class Step>
void expect_as_on_host(const Place& place, Step step, int rounds = 3) {
  for (const std::size_t count : {2, 7, under_sanitizer ? 100 : 5000}) {
    SCOPED_TRACE(count);
    const auto place_in = [&](std::size_t i) { return place(i, count); };
    world expected(count, place_in);
    const world sent(count, place_in);
    world target(count, place_in);
    auto copy = copy_of(sent.cells);
    for (int round = 0; round < rounds; ++round) {
      on_all<cell, Step>{expected.cells.data(), count, step}(0);
      layouts::for_each_index<device>(1, on_all<cell, Step>{copy.data(), count, step});
      copy.download(target.cells);
      ASSERT_TRUE(target.state() == expected.state()) << round;
    }
  }
}

/// Neighbours in the heap, in no order.
std::array<std::size_t, 3> apart(std::size_t i, std::size_t count) {
  const std::size_t first = i * 3001 % count * 40;
  return {20 - i % 3 * 9, first, first + 20};
}

struct accumulate {
  LAYOUTS_HD void operator()(cell* cells, std::size_t i, std::size_t /*count*/) const {
    for (word k = 0; k < cells[i].size; ++k) cells[i].next[k] += 3 * cells[i].now[k] + 1;
  }
};

struct swap_members {
  LAYOUTS_HD void operator()(cell* cells, std::size_t i, std::size_t count) const {
    accumulate{}(cells, i, count);
    cells[i] = {cells[i].size, cells[i].next, cells[i].now};
  }
};

struct swap_structs {
  LAYOUTS_HD void operator()(cell* cells, std::size_t i, std::size_t count) const {
    accumulate{}(cells, i, count);
    if (i % 2 == 1) swap_first_two<cell>{cells + i - 1}(0);
  }
};

/// Leaves one pointer at the end of its buffer, and one null.
struct use_up {
  LAYOUTS_HD void operator()(cell* cells, std::size_t i, std::size_t count) const {
    accumulate{}(cells, i, count);
    cells[i] = {0, cells[i].now + cells[i].size, nullptr};
  }
};

TEST_F(DeepCopy, FollowsPointersThatAKernelMoved) {
  expect_as_on_host(apart, accumulate{});
  expect_as_on_host(apart, swap_members{});
  expect_as_on_host(apart, swap_structs{});
  expect_as_on_host(apart, use_up{});
}

TEST_F(DeepCopy, KeepsSharing) {
  using place = std::array<std::size_t, 3>;
  const auto one_buffer = [](std::size_t i, std::size_t /*count*/) {
    return place{9, 10 + 40 * i, 0};
  };
  const auto chained = [](std::size_t i, std::size_t /*count*/) {
    return place{20, 13 * i, 13 * i + 7};
  };
  // One shared element among thousands of buffers, which no sample would find.
  const auto one_element = [](std::size_t i, std::size_t count) {
    return place{20, 40 * i, i + 1 == count ? 40 * i + 19 : 40 * i + 20};
  };
  expect_as_on_host(one_buffer, accumulate{});
  expect_as_on_host(chained, swap_members{});
  expect_as_on_host(one_element, accumulate{});
}

TEST_F(DeepCopy, SendsASharedBufferOnce) {
  std::vector<word> shared(1 << 18, 1);
  const std::vector<cell> cells(4000, {1 << 18, shared.data(), shared.data()});
  const auto copy = copy_of(cells);
  const cell first = device::read(copy.data(), nullptr);
  EXPECT_EQ(first.now, first.next);
  EXPECT_EQ(device::read(copy.data() + 3999, nullptr), first);
}

struct point_elsewhere {
  word* elsewhere;
  __device__ void operator()(cell* cells, std::size_t i, std::size_t count) const {
    accumulate{}(cells, i, count);
    if (i + 1 == count) cells[i].next = elsewhere;
  }
};

TEST_F(DeepCopy, ARefusalChangesNothing) {
  world host(5000, [](std::size_t i) { return apart(i, 5000); });
  auto copy = copy_of(host.cells);
  layouts::for_each_index<device>(1, on_all<cell, accumulate>{copy.data(), copy.size(), {}});
  ++host.cells.back().size;
  auto before = host.state();
  EXPECT_THROW(copy.download(host.cells), layouts::shape_error);
  EXPECT_TRUE(host.state() == before);

  --host.cells.back().size;
  before = host.state();
  const on_device<word> other(std::vector<word>(20));
  layouts::for_each_index<device>(
      1, on_all<cell, point_elsewhere>{copy.data(), copy.size(), {other.data()}});
  EXPECT_THROW(copy.download(host.cells), layouts::error);
  EXPECT_TRUE(host.state() == before);
}

struct grid {
  int height;
  int width;
  word** lines;
};

struct pivot {
  __device__ void operator()(grid* grids, std::size_t i, std::size_t /*count*/) const {
    swap_first_two<word*>{grids[i].lines}(0);
    grids[i].lines[0][0] += 100;
    if (i == 1) swap_first_two<grid>{grids}(0);
  }
};

TEST_F(DeepCopy, FollowsSwappedLinesAndTables) {
  for (const bool shares : {false, true}) {
    word a[] = {1, 2};
    word b[] = {3, 4};
    word c[] = {5};
    word d[] = {6};
    word* first[] = {a, b};
    word* second[] = {c, d, shares ? b + 1 : nullptr};
    std::vector<grid> grids{{2, 2, first}, {shares ? 3 : 2, 1, second}};
    layouts::deep_copy copy(grids,
                            layouts::nested_member{&grid::lines, &grid::height, &grid::width});
    layouts::for_each_index<device>(1, on_all<grid, pivot>{copy.data(), 2, {}});
    copy.download(grids);
    EXPECT_TRUE(grids[0].lines == second && grids[1].lines == first && grids[0].width == 1);
    EXPECT_TRUE(first[0] == b && first[1] == a && second[0] == d && second[1] == c);
    EXPECT_TRUE(a[0] == 1 && b[0] == 103 && d[0] == 106);
    EXPECT_EQ(second[2], shares ? b + 1 : nullptr);
  }
}

struct double_buffer {
  word** now;
  word** next;
};

struct step_and_swap {
  __device__ void operator()(double_buffer* buffers, std::size_t i, std::size_t /*count*/) const {
    buffers[i].next[0][0] = buffers[i].now[0][0] + 1;
    buffers[i] = {buffers[i].next, buffers[i].now};
  }
};

TEST_F(DeepCopy, FollowsTablesThatChangeHandsAgainAndAgain) {
  word values[2] = {10, 0};
  word* tables[2] = {values, values + 1};
  std::vector<double_buffer> buffers{{tables, tables + 1}};
  layouts::deep_copy copy(buffers, layouts::nested_member{&double_buffer::now, 1, 1},
                          layouts::nested_member{&double_buffer::next, 1, 1});
  for (word step = 1; step < 5; ++step) {
    layouts::for_each_index<device>(1, on_all<double_buffer, step_and_swap>{copy.data(), 1, {}});
    copy.download(buffers);
    ASSERT_EQ(buffers[0].now, tables + step % 2);
    ASSERT_TRUE(tables[0] == values && tables[1] == values + 1);
    ASSERT_EQ(values[step % 2], 10 + step);
  }
}

TEST_F(DeepCopy, ASharedLineIsNullOnlyIfNoStructUsesIt) {
  word value = 7;
  word* table[] = {&value};
  const std::vector<grid> grids{{1, 0, table}, {1, 1, table}, {1, 0, table}};
  const layouts::deep_copy copy(grids,
                                layouts::nested_member{&grid::lines, &grid::height, &grid::width});
  const word* line = device::read(device::read(copy.data(), nullptr).lines, nullptr);
  ASSERT_NE(line, nullptr);
  EXPECT_EQ(device::read(line, nullptr), 7);
}

struct named {
  const char* name;
  int score;
};

TEST_F(DeepCopy, AConstBufferMayBeGoneByTheDownload) {
  std::vector<named> all{{"one", 1}};
  layouts::deep_copy copy(
      all, layouts::member{&named::name, [](const named& each) { return std::strlen(each.name); }});
  all[0] = {nullptr, 0};
  copy.download(all);
  EXPECT_EQ(all[0].score, 1);
}

struct node {
  word value;
  node* next;
};

struct pass_on {
  __device__ void operator()(node* nodes, std::size_t i, std::size_t /*count*/) const {
    if (nodes[i].next != nullptr) nodes[i].next->value += nodes[i].value;
  }
};

TEST_F(DeepCopy, KeepsPointersIntoTheStructsThemselves) {
  std::vector<node> nodes(3, {1, nullptr});
  nodes[0].next = &nodes[1];
  nodes[1].next = &nodes[2];
  layouts::deep_copy copy(nodes, layouts::member{&node::next, [](const node& each) {
                                                   return each.next == nullptr ? 0 : 1;
                                                 }});
  layouts::for_each_index<device>(1, on_all<node, pass_on>{copy.data(), 3, {}});
  copy.download(nodes);
  EXPECT_EQ(nodes[2].value, 3);
  EXPECT_EQ(nodes[0].next, &nodes[1]);
}

struct image {
  int width;
  int height;
  char* pixels;
};

auto copy_of(std::span<const image> images) {
  return layouts::deep_copy(images, layouts::member{&image::pixels, &image::width, &image::height});
}

TEST_F(DeepCopy, RefusesBadSizes) {
  char pixel = 0;
  EXPECT_THROW(copy_of(std::array{image{-1, -1, &pixel}}), layouts::shape_error);
  EXPECT_THROW(copy_of(std::array{image{1, 1, nullptr}}), layouts::shape_error);
}

using Large = on_gpu;

TEST_F(Large, ADeepCopyMultipliesSizesIn64Bits) {
  constexpr std::size_t bytes = std::size_t{1} << 32;
  if (free_bytes() < bytes + (1 << 30)) GTEST_SKIP() << "this needs 5 GiB on the device";
  const layouts::unique_memory<layouts::host> memory(
      static_cast<std::byte*>(std::calloc(bytes, 1)));
  char* pixels = reinterpret_cast<char*>(memory.get());
  pixels[bytes - 1] = 42;
  const auto copy = copy_of(std::array{image{65'536, 65'536, pixels}});
  EXPECT_EQ(device::read(device::read(copy.data(), nullptr).pixels + bytes - 1, nullptr), 42);
}

}  // namespace tests
