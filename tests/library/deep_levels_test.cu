// Deep copies of several levels, and of the forms in which structs hold their pointers.
#include "tests/library/device.cuh"

namespace tests {
namespace {

using layouts::leave;
using layouts::member;
using layouts::within;
using DeepLevels = on_gpu;

template <class T>
constexpr std::size_t seen = layouts::detail::visible_pointers<T>();

struct track {
  word charge;
  word size;
  word* hits;
};

struct event {
  track* tracks;
  int size;
  word sum;
};

struct run {
  event* events;
  std::size_t size;
};

struct empty {};
struct mixed : empty, track {
  char name[300];
  std::pair<int, int> range;
  event parts[2];
  std::array<void*, 3> others;
  unsigned flag : 1;
  int (*function)();
};

static_assert(seen<float> == 0 && seen<float*> == 1 && seen<float* [3]> == 3);
static_assert(seen<track> == 1 && seen<mixed> == 1 + 2 + 3 && seen<std::array<double, 5000>> == 0);

auto tracks_of_event() {
  return member{&event::tracks, &event::size}.with(member{&track::hits, &track::size});
}

/// Four levels, each in one heap. Neighbouring buffers overlap by `overlap` elements.
struct detector {
  std::vector<word> hits;
  std::vector<track> tracks;
  std::vector<event> events;
  std::vector<run> runs;

  detector(std::size_t count, word seed, std::size_t overlap = 0)
      : hits(filled<word>({static_cast<word>(count * 7 * 9)}, seed)[0]),
        tracks(count * 7),
        events(count),
        runs(count / 3) {
    for (std::size_t i = 0; i < tracks.size(); ++i)
      tracks[i] = {seed, static_cast<word>(i % 10), &hits[i * 9 - (i > 0 ? i * overlap : 0)]};
    for (std::size_t i = 0; i < count; ++i) {
      const int size = i % 700 > 400 ? 0 : static_cast<int>(7 - i % 8);
      events[i] = {&tracks[i * (7 - 2 * overlap)], size, seed};
    }
    for (std::size_t i = 0; i < runs.size(); ++i) runs[i] = {&events[3 * i], 3 - i % 4};
  }

  /// Everything, with pointers as places in the heaps.
  [[nodiscard]] auto state() const {
    std::vector<std::ptrdiff_t> all(hits.begin(), hits.end());
    for (const track& each : tracks)
      all.insert(all.end(), {each.charge, each.size, each.hits - hits.data()});
    for (const event& each : events)
      all.insert(all.end(), {each.tracks - tracks.data(), each.size, each.sum});
    for (const run& each : runs) all.push_back(each.events - events.data());
    return all;
  }

  [[nodiscard]] auto copy() const {
    return layouts::deep_copy(runs, member{&run::events, &run::size}.with(tracks_of_event()));
  }
};

/// One thread changes every level, in an order that shows any sharing.
struct analyse {
  run* runs;
  std::size_t count;
  bool moves;

  LAYOUTS_HD void operator()(std::size_t /*thread*/) const {
    for (const run* each = runs; each != runs + count; ++each) {
      for (std::size_t i = 0; i < each->size; ++i) change(each->events[i]);
    }
  }

  LAYOUTS_HD void change(event& own) const {
    for (int i = 0; i < own.size; ++i) {
      track& part = own.tracks[i];
      for (word k = 0; k < part.size; ++k) own.sum += part.hits[k] += ++part.charge;
    }
    // An empty buffer's pointer is null on the device, and so would not come back as on the host.
    if (moves && own.size > 1 && own.tracks[0].size > 0 && own.tracks[1].size > 0)
      swap_first_two<track>{own.tracks}(0);
  }
};

void expect_as_on_host(std::size_t overlap, bool moves) {
  for (const std::size_t count : {3, 40, under_sanitizer ? 100 : 9000}) {
    SCOPED_TRACE(count);
    detector expected(count, 1, overlap);
    detector target(count, 1, overlap);
    auto copy = detector(count, 1, overlap).copy();
    const run* const address = copy.data();
    for (word round = 0; round < 4; ++round) {
      analyse{expected.runs.data(), copy.size(), moves}(0);
      layouts::for_each_index<device>(1, analyse{copy.data(), copy.size(), moves});
      copy.download(target.runs);
      ASSERT_TRUE(target.state() == expected.state()) << round;
      if (round != 1) continue;
      for (detector* each : {&expected, &target}) analyse{each->runs.data(), copy.size(), false}(0);
      copy.upload(target.runs);
      ASSERT_EQ(copy.data(), address);
    }
  }
}

TEST_F(DeepLevels, EveryLevelGoesUpAndComesBack) { expect_as_on_host(0, false); }
TEST_F(DeepLevels, SharingHoldsAtEveryLevel) { expect_as_on_host(1, false); }
TEST_F(DeepLevels, InnerPointersMayMove) {
  expect_as_on_host(0, true);
  expect_as_on_host(1, true);
}

TEST_F(DeepLevels, ManyStructsTakeThePipeline) {
  detector host(under_sanitizer ? 3000 : 300'000, 1);
  auto copy = host.copy();
  detector other(host.events.size(), 2);
  copy.upload(other.runs);
  copy.download(host.runs);
  // What no run leads to stays as it was.
  EXPECT_EQ(host.events[9].sum, 1);
  for (const run& each : host.runs) {
    for (const event& own : std::span(each.events, each.size)) {
      ASSERT_EQ(own.sum, 2);
      for (const track& part : std::span(own.tracks, own.size)) {
        ASSERT_EQ(part.charge, 2);
        ASSERT_TRUE(std::equal(part.hits, part.hits + part.size,
                               &other.hits[part.hits - host.hits.data()]));
      }
    }
  }
}

TEST_F(DeepLevels, AWrongSizeAtAnyLevelChangesNeitherSide) {
  for (const std::size_t overlap : {0, 1}) {
    detector host(40, 1, overlap);
    const auto sent = host.state();
    auto copy = host.copy();
    for (int level = 0; level < 3; ++level) {
      detector other(40, 2, overlap);
      if (level == 0) other.runs[0].size = 1;
      if (level == 1) other.events[0] = {nullptr, 7, 0};
      if (level == 2) ++other.tracks[1].size;
      const std::vector<word> before = other.hits;
      EXPECT_THROW(copy.upload(other.runs), layouts::shape_error);
      EXPECT_THROW(copy.download(other.runs), layouts::shape_error);
      EXPECT_TRUE(other.hits == before);
    }
    copy.download(host.runs);
    EXPECT_TRUE(host.state() == sent);
  }
}

TEST_F(DeepLevels, AMemberGivesAView) {
  for (const bool shares : {false, true}) {
    word hits[] = {1, 2, 4, 8};
    track tracks[] = {{0, 2, hits}, {0, 0, nullptr}, {0, 2, hits + (shares ? 1 : 2)}};
    event events[] = {{tracks, 2, 0}, {tracks + 2, 1, 0}};
    layouts::deep_copy copy(events, tracks_of_event());
    const std::vector<word> sums{3, 0, shares ? 6U : 12U};
    EXPECT_EQ(device_sums(copy.const_view(&track::hits)), sums);
    if (shares) {
      EXPECT_THROW(copy.view(&track::hits), layouts::error);
    } else {
      EXPECT_EQ(device_sums(copy.view(&event::tracks, &track::hits)), sums);
    }
    EXPECT_EQ(copy.view(&event::tracks).plan.shape.elements, 3);
    EXPECT_THROW(copy.view(&run::events), layouts::error);
  }
}

struct image {
  int size;
  word* pixels;
};

struct labelled {
  const char* label;
};

enum : std::uint8_t { two = 2 };

struct scene : labelled {
  image left;
  image others[2];
  word* __restrict__ fast;
  word* const fixed;
  word* planes[2];
  const track* tracks;
  void* raw;
  const word* on_device;

  [[nodiscard]] word* data() const { return fast; }
};

struct paint {
  scene* own;

  __device__ void operator()(std::size_t /*thread*/) const {
    own->left.pixels[0] = own->label[1] + own->label[3];
    own->others[1].pixels[0] = own->others[0].pixels[0];
    own->fast[1] = own->fixed[0];
    own->planes[1][0] = own->planes[0][0];
    own->tracks[0].hits[0] = *own->on_device;
    *static_cast<word*>(own->raw) = own->tracks[0].charge;
  }
};

TEST_F(DeepLevels, TakesOneStructWithPointersOfEveryForm) {
  for (const bool shares : {false, true}) {
    static word v[10];
    std::iota(v, v + 10, 100);
    static constexpr track read_only{5, 1, v + 8};
    const on_device<word> seven(std::vector<word>{7});
    scene one{{"abc"},
              {1, v},
              {{1, v + 1}, {1, v + 2}},
              v + 3,
              shares ? v + 1 : v + 5,
              {v + 6, v + 7},
              &read_only,
              v + 9,
              seven.data()};
    const member pixels{&image::pixels, &image::size};
    layouts::deep_copy copy(one, layouts::c_string(&scene::label), within{&scene::left, pixels},
                            within{&scene::others, pixels}, member{&scene::fast, two},
                            member{&scene::fixed, 1}, member{&scene::planes, 1},
                            member{&scene::tracks, 1}.with(member{&track::hits, &track::size}),
                            member{&scene::raw, sizeof(word)}, leave{&scene::on_device});
    layouts::for_each_index<device>(1, paint{copy.data()});
    copy.download(one);
    EXPECT_EQ(std::vector(v, v + 10),
              (std::vector<word>{'b', 101, 101, 103, shares ? 101U : 105U, 105, 106, 106, 7, 5}));
    EXPECT_EQ(device_sums(copy.view(&scene::left, &image::pixels)), std::vector<word>{'b'});
    EXPECT_THROW(copy.view(&image::pixels), layouts::error);
  }
}

TEST_F(DeepLevels, APointerThatIsLeftCrossesLikeANumber) {
  word hit = 0;
  track part{1, 1, &hit};
  const event one{&part, 1, 0};
  const auto hits_in = [](const auto& copy) {
    return device::read(device::read(copy.data(), nullptr).tracks, nullptr).hits;
  };
  const member tracks{&event::tracks, &event::size};
  EXPECT_EQ(hits_in(layouts::deep_copy(one, tracks.with(leave{&track::hits}))), &hit);
  EXPECT_EQ(hits_in(layouts::deep_copy(one, tracks.as_is())), &hit);
}

struct list_node {
  word value;
  list_node* next;
};

/// Turns a ring round, and numbers its nodes on the way.
struct reverse_ring {
  list_node* first;

  __device__ void operator()(std::size_t /*thread*/) const {
    list_node* before = first;
    word number = 0;
    for (list_node* own = first->next; before != first || number == 0;) {
      list_node* after = own->next;
      *own = {++number, before};
      before = own;
      own = after;
    }
  }
};

TEST_F(DeepLevels, APointerToTheSameTypeIsFollowedToItsEnd) {
  constexpr std::size_t count = 1000;
  std::vector<list_node> heap(2 * count);
  for (std::size_t i = 0; i < count; ++i) heap[2 * i].next = &heap[2 * ((i + 1) % count)];
  layouts::deep_copy copy(heap[0], member{&list_node::next, 1});
  for (const bool backwards : {true, false}) {
    layouts::for_each_index<device>(1, reverse_ring{copy.data()});
    copy.download(heap[0]);
    for (std::size_t i = 1; i < count; ++i) {
      ASSERT_EQ(heap[2 * i].value, backwards ? i : count - i);
      ASSERT_EQ(heap[2 * i].next, &heap[2 * ((backwards ? i - 1 : i + 1) % count)]);
    }
  }
}

struct grid {
  track** lines;
};

TEST_F(DeepLevels, TheLinesOfATableMayHoldPointers) {
  word hits[] = {1, 2, 4};
  track tracks[] = {{0, 1, hits}, {0, 1, hits + 1}, {0, 1, hits + 2}};
  track* lines[] = {tracks + 2, tracks};
  const auto width = [](const grid& /*owner*/, std::size_t line) { return line + 1; };
  layouts::deep_copy copy(grid{lines}, layouts::nested_member{&grid::lines, 2, width}.with(
                                           member{&track::hits, &track::size}));
  EXPECT_EQ(device_sums(copy.view(&track::hits)), (std::vector<word>{4, 1, 2}));
}

}  // namespace
}  // namespace tests
