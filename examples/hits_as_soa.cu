// From vector<vector<hit>> to kernels on a structure of arrays, and back.
#include <layouts/all.cuh>

#include "support.cuh"

struct hit {
  float position[2];
  float energy;
  int layer;
};

jagged<hit> two_events() { return {{{{0, 1}, 5, 1}, {{2, 3}, 6, 2}}, {{{4, 5}, 7, 3}}}; }

void works_on_some_members() {
  jagged<hit> events = two_events();

  layouts::flattened<layouts::soa<hit>> hits(events);
  // This loads two members and stores one.
  layouts::transform_elements(hits.view(), [] __device__(hit h) {
    h.energy *= static_cast<float>(h.layer);
    return h;
  });
  hits.download(events);
  EXPECT(events[0][1].energy == 12 && events[1][0].energy == 21 && events[1][0].position[0] == 4);

  const device_vector<float> totals(2);
  layouts::reduce_rows(layouts::field<&hit::energy>(hits.view()), totals.data());
  EXPECT(totals.holds({17, 21}));

  const jagged<float> energies{{1, 2}, {3}};
  hits.upload(energies, layouts::fields<&hit::energy>);
  hits.download(events, layouts::fields<&hit::energy, &hit::layer>);
  EXPECT(events[0][1].energy == 2 && events[1][0].energy == 3 && events[1][0].layer == 3);
}

template <class Events>
__global__ void calibrate(Events events) {
  auto row = events[blockIdx.x];
  for (unsigned i = threadIdx.x; i < row.size(); i += blockDim.x) {
    const hit h = row[i];  // only the members that are used get loaded
    layouts::field<&hit::energy>(row[i]) = h.energy / 2;
    layouts::field<&hit::position>(row[i], 1) += 10;  // position[1]
  }
}

template <class Fields>
void runs_one_kernel() {
  const layouts::flattened<Fields> hits(two_events());
  calibrate<<<2, 32>>>(hits.view());
  const hit found = downloaded(hits)[0][1];
  EXPECT(found.energy == 3 && found.position[0] == 2 && found.position[1] == 13);
}

struct pixel {
  float charge;
  unsigned column : 12;
};
template <>
inline constexpr auto layouts::fields_of<pixel> = layouts::fields<&pixel::charge>;

void splits_a_struct_with_bit_fields() {
  layouts::flattened<layouts::soa<pixel>> pixels(jagged<pixel>{{{1, 100}, {2, 200}}});
  pixels.upload(jagged<float>{{3, 4}}, layouts::fields<&pixel::charge>);
  const pixel found = downloaded(pixels)[0][1];
  EXPECT(found.charge == 4 && found.column == 200);
}

bool example() {
  works_on_some_members();
  runs_one_kernel<layouts::aos<hit>>();
  runs_one_kernel<layouts::soa<hit>>();
  runs_one_kernel<layouts::tiled<hit>>();
  splits_a_struct_with_bit_fields();
  return all_right;
}
