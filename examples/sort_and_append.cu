// Items are added to rows, from two arrays or by a kernel, and each row is then sorted.
#include <layouts/all.cuh>
#include <layouts/sort.cuh>

#include "support.cuh"

void groups_numbers_by_row() {
  const device_vector<int> row_numbers{2, 0, 2, 2};
  const device_vector<float> items{1, 2, 4, 3};

  auto data = layouts::empty_rows<layouts::flattened<float>>(3);
  layouts::append(data, row_numbers.data(), items.data(), items.size());

  layouts::sort_rows(data.view(), layouts::descending{});
  EXPECT(downloaded(data) == jagged<float>{{2}, {}, {4, 3, 1}});
}

struct Hit {
  float time;
  unsigned sensor;
  bool operator==(const Hit&) const = default;
};

template <class Appender>
__global__ void find_hits(Appender tracks) {
  const unsigned sensor = threadIdx.x;
  if (sensor % 4 != 3) tracks.push_back(sensor % 2, {10.0F - static_cast<float>(sensor), sensor});
}

void files_hits_under_tracks() {
  layouts::growable<layouts::padded<Hit>> tracks(3, 2);  // 3 empty rows, each with room for 2
  tracks.append([](auto appender) { find_hits<<<1, 8>>>(appender); });

  const device_vector<int> track_numbers{1};
  const device_vector<Hit> late_hits{{5, 3}};
  tracks.append(track_numbers.data(), late_hits.data(), 1);

  // Of the two hits at time 5, the one that came first stays first.
  layouts::stable_sort_rows(tracks.view(), layouts::by_key(&Hit::time));
  EXPECT(downloaded(tracks) ==
         jagged<Hit>{{{4, 6}, {6, 4}, {8, 2}, {10, 0}}, {{5, 5}, {5, 3}, {9, 1}}, {}});
}

/// Each thread adds one hit to track 0, unless an earlier launch has.
template <class Appender>
__global__ void add_once(Appender tracks, bool* added) {
  const unsigned sensor = threadIdx.x;
  if (!added[sensor]) added[sensor] = tracks.push_back(0, {1, sensor});
}

void grows_by_hand() {
  layouts::growable<layouts::padded<Hit>> tracks(jagged<Hit>{{{0, 9}}, {}}, 1);
  const device_vector<bool> flags{false, false, false};
  bool* added = flags.data();

  add_once<<<1, 3>>>(tracks.appender(), added);  // push_back returns false for a full row
  if (tracks.refused() > 0) {
    tracks.grow();  // keeps the items, and makes room for those that were refused
    add_once<<<1, 3>>>(tracks.appender(), added);
  }
  EXPECT(downloaded(tracks)[0].size() == 4);

  tracks.clear();
  tracks.reserve(8);
  EXPECT(tracks.rows() == 2 && tracks.capacity() == 16);

  find_hits<<<1, 20>>>(tracks.appender());  // 10 hits for track 0, and 5 for track 1
  jagged<Hit> found;
  bool overflowed = false;
  try {
    tracks.download(found);
  } catch (const layouts::capacity_error&) {
    overflowed = true;
    tracks.discard_refused();
  }
  tracks.download(found);
  EXPECT(overflowed && found[0].size() == 8 && found[1].size() == 5);
}

bool example() {
  groups_numbers_by_row();
  files_hits_under_tracks();
  grows_by_hand();
  return all_right;
}
