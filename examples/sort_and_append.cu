// A kernel files hits under their tracks, and each track's hits are then put in order of time.
#include <layouts/all.cuh>
#include <layouts/sort.cuh>
#include <vector>

#include "example.cuh"

struct Hit {
  float time;
  unsigned sensor;
  bool operator==(const Hit&) const = default;
};

template <class Tracks>
__global__ void find_hits(Tracks tracks) {
  const unsigned sensor = threadIdx.x;
  if (sensor % 4 != 3) tracks.push_back(sensor % 2, {10.0F - static_cast<float>(sensor), sensor});
}

bool example() {
  // Three empty rows with room for two hits each, which is too little for the first.
  layouts::growable<layouts::padded<Hit>> tracks(3, 2);
  tracks.append([](auto appender) { find_hits<<<1, 8>>>(appender); });

  layouts::sort_rows(tracks.view(), layouts::by_key(&Hit::time));

  std::vector<std::vector<Hit>> found;
  tracks.download(found);
  return found ==
         std::vector<std::vector<Hit>>{{{4, 6}, {6, 4}, {8, 2}, {10, 0}}, {{5, 5}, {9, 1}}, {}};
}
