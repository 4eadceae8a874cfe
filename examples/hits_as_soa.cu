// From vector<vector<hit>> to a kernel on a structure of arrays, and back.
#include <layouts/all.cuh>
#include <vector>

#include "example.cuh"

struct hit {
  float x, y, energy;
  short layer;
};

bool example() {
  std::vector<std::vector<hit>> events{{{0, 1, 5, 1}, {2, 3, 6, 2}}, {}, {{4, 5, 7, 3}}};

  layouts::flattened<layouts::soa<hit>> hits(events);
  // This loads two members and stores one.
  layouts::transform_elements(hits.view(), [] __device__(hit h) {
    h.energy *= static_cast<float>(h.layer);
    return h;
  });
  hits.download(events, layouts::fields<&hit::energy>);

  return events[0][1].energy == 12 && events[2][0].energy == 21 && events[2][0].x == 4;
}
