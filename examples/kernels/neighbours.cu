// A neighbour list, as in molecular dynamics: row r names the particles that pull on particle r,
// and the kernel gathers their positions from a table.
struct element {
  unsigned particle;
  float stiffness;
};

constexpr unsigned particles = 1 << 20;  // further rows start over
__device__ float4 positions[particles];

__global__ void setup() {
  for (unsigned p = blockIdx.x * blockDim.x + threadIdx.x; p < particles;
       p += gridDim.x * blockDim.x) {
    positions[p] = make_float4(p % 128, p / 128 % 128, p / (128 * 128), 0);
  }
}

// Neighbours in space are usually close in the table too.
__device__ element make_element(size_t row, unsigned /*i*/, unsigned long long random) {
  return {static_cast<unsigned>((row + random % 512) % particles), 1.0F + (random >> 61)};
}

template <class Rows>
__global__ void kernel(Rows rows, float3* out) {
  const size_t n = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
  if (n >= rows.rows()) return;
  const size_t r = layouts::row_for(rows, n);
  auto row = rows[r];
  const float4 own = positions[r % particles];
  float3 force{};
  for (unsigned i = 0; i < row.size(); ++i) {
    const element neighbour = row[i];
    const float4 other = positions[neighbour.particle];
    force.x += neighbour.stiffness * (other.x - own.x);
    force.y += neighbour.stiffness * (other.y - own.y);
    force.z += neighbour.stiffness * (other.z - own.z);
  }
  out[r] = force;
}
