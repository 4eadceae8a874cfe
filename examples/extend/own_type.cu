// An element type of your own, of 32 bytes. It gets the transfers, gather and chase.
//
//   own_type --type particle
#include <benchmarks/extend.cuh>

struct alignas(16) particle {
  float position[3];
  float mass;
  float velocity[3];
  int id;
};

int main(int argc, char** argv) {
  layoutbench::registry cases = layoutbench::built_in();
  layoutbench::add_type<particle>(cases, "particle");
  return layoutbench::run(argc, argv, cases);
}
