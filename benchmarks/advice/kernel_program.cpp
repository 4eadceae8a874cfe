#include "benchmarks/advice/kernel_program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <numeric>

#include "benchmarks/input/shape_spec.hpp"
#include "benchmarks/kernel_files/headers.hpp"
#include "benchmarks/kernel_files/loaded_file.hpp"

namespace layoutbench {
namespace {

namespace fs = std::filesystem;

std::string whole_path(const std::string& path) { return fs::absolute(path).lexically_normal(); }

std::string build_command(const kernel_file& file, const std::string& program) {
  std::string command = fmt::format(
      "nvcc -std=c++20 -O3 -arch=sm_{} --extended-lambda --expt-relaxed-constexpr -I {}",
      file.settings.architecture, shell_quote(library_folder()));
  for (const std::string& folder : file.settings.include_folders)
    command += " -I " + shell_quote(whole_path(folder));
  return fmt::format("{0} {1}.cu -o {1} && ./{1}", command, program);
}

/// Whether the shape is the file's numbers, as `>>` reads them, over and over.
bool repeats_file(const shape& data, const std::string& path) {
  if (path == "-" || !fs::is_regular_file(path) || !fits_in_quotes(whole_path(path))) return false;
  std::ifstream in(path);
  const std::vector<unsigned> lengths{std::istream_iterator<unsigned>(in), {}};
  for (std::size_t row = 0; row < data.rows; ++row) {
    if (lengths.empty() || data.lengths[row] != lengths[row % lengths.size()]) return false;
  }
  return true;
}

/// The mean length of each of a few equal shares of the rows, by length, leaving out the longest.
names typical_lengths(const shape& data) {
  std::vector<std::uint32_t> lengths = data.lengths;
  std::ranges::nth_element(lengths, lengths.end() - 1);
  lengths.pop_back();
  const auto shares = std::min<std::ptrdiff_t>(20, std::ssize(lengths));
  names means;
  for (std::ptrdiff_t share = 0; share < shares; ++share) {
    const auto first = lengths.begin() + std::ssize(lengths) * share / shares;
    const auto last = lengths.begin() + std::ssize(lengths) * (share + 1) / shares;
    std::nth_element(first, last, lengths.end());
    means.push_back(fmt::format(
        "{:.0f}", std::accumulate(first, last, 0.0) / static_cast<double>(last - first)));
  }
  return means;
}

/// A few of the sizes, from all over the shape.
std::string size_matrices(const shape& data) {
  const std::size_t count = std::min<std::size_t>(20, data.rows);
  names typical;
  for (std::size_t n = 0; n < count; ++n) {
    const layouts::matrix_size size = (*data.sizes)[n * data.rows / count];
    typical.push_back(fmt::format("{{{}, {}}}", size.height, size.width));
  }
  return fmt::format(R"(  const layouts::matrix_size typical[] = {{{}}};
  std::vector<layouts::matrix_size> sizes;
  for (auto& row : rows) {{
    sizes.push_back(typical[random() % std::size(typical)]);
    row.resize(sizes.back().height * sizes.back().width);
  }}
)",
                     join(typical));
}

std::string size_rows(const shape& data) {
  if (!data.equal_matrices()) return size_matrices(data);
  if (data.min_length == data.max_length)
    return fmt::format("  for (auto& row : rows) row.resize({});\n", data.max_length);
  const shape_spec spec = parse_shape_spec(data.spec);
  if (const auto* range = std::get_if<uniform_spec>(&spec)) {
    return fmt::format("  for (auto& row : rows) row.resize({} + random() % {});\n",
                       range->shortest, std::size_t{range->longest} - range->shortest + 1);
  }
  if (const auto* file = std::get_if<file_spec>(&spec);
      file != nullptr && repeats_file(data, file->path)) {
    return fmt::format(R"(  std::ifstream file("{}");
  const std::vector<unsigned> lengths{{std::istream_iterator<unsigned>(file), {{}}}};
  if (lengths.empty()) return std::fputs("cannot read the lengths\n", stderr), 1;
  for (size_t r = 0; r < rows.size(); ++r) rows[r].resize(lengths[r % lengths.size()]);
)",
                       whole_path(file->path));
  }
  return fmt::format(R"(  const unsigned typical[] = {{{}}};
  for (auto& row : rows) row.resize(typical[random() % std::size(typical)]);
  rows[rows.size() / 2].resize({});  // the longest
)",
                     join(typical_lengths(data)), data.max_length);
}

std::string fill_on_host(const kernel_file& file) {
  const std::vector<member>& members = file.element.members;
  if (!file.make_elements_symbol.empty() || !file.element.lists_numbers) return "";
  names numbers;
  for (const member& each : members) {
    const std::string_view type = each.type_name();
    numbers.push_back(fmt::format("({}){}", type,
                                  type.starts_with("unsigned") ? "std::abs(small())" : "small()"));
  }
  return fmt::format(
      R"(  const auto small = [&] {{ return int(1 + random() % 31) * (random() % 2 ? 1 : -1); }};
  for (auto& row : rows)
    for (auto& value : row) value = {{{}}};
)",
      join(numbers));
}

/// What array_declaration() expects of rows that start on the device.
std::string put_on_device(const std::string& type) {
  return fmt::format(R"(  std::vector<{0}> flat;
  std::vector<unsigned> ends{{0}};
  for (auto& row : rows) {{
    flat.insert(flat.end(), row.begin(), row.end());
    ends.push_back(flat.size());
  }}
  const auto put = []<class T>(const std::vector<T>& from) {{
    T* to = nullptr;
    layouts::check(cudaMalloc(&to, from.size() * sizeof(T)), "cudaMalloc");
    cudaMemcpy(to, from.data(), from.size() * sizeof(T), cudaMemcpyHostToDevice);
    return to;
  }};
  {0}* values = put(flat);
  const unsigned* offsets = put(ends);
  const size_t count = rows.size();
  cudaMemPool_t pool;
  cudaDeviceGetDefaultMemPool(&pool, 0);
)",
                     type);
}

std::string fill_on_device(const kernel_file& file) {
  if (file.make_elements_symbol.empty()) return "";
  const bool takes_random = file.facts.make_element_arguments == 3;
  return fmt::format(
      R"(  layouts::for_each_element(data.view(), [] __device__({}& value, size_t row, unsigned i) {{
{}    value = make_element(row, i{});
  }});
)",
      file.element_name,
      takes_random ? R"(    unsigned long long bits = (row << 32) + i + 1;
    for (int round = 0; round < 3; ++round) bits *= 0xBF58476D1CE4E5B9, bits ^= bits >> 31;
)"
                   : "",
      takes_random ? ", bits" : "");
}

constexpr const char* out_allocator = R"(
template <class View, class Result>
Result* allocate_out(void (*)(View, Result*), size_t rows) {
  Result* out = nullptr;
  layouts::check(cudaMalloc(&out, rows * sizeof(Result)), "cudaMalloc");
  return out;
}
)";

/// The backend's way of timing a kernel, so that the two times can be compared.
constexpr const char* timer = R"(
__global__ void read_zeros(int4* zeros) {
  int4& own = zeros[blockIdx.x * size_t(blockDim.x) + threadIdx.x];
  if (own.x != 0) own.y = 0;
}

// The median time of `launch` in milliseconds, each time after `reset` and from a cold cache.
template <class Reset, class Launch>
float median_milliseconds(Reset reset, Launch launch) {
  const size_t bytes = 1 << 29;
  int4* zeros = nullptr;
  layouts::check(cudaMalloc(&zeros, bytes), "cudaMalloc");
  cudaMemset(zeros, 0, bytes);
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  std::vector<float> times(15);
  for (float& time : times) {
    reset();
    read_zeros<<<bytes / sizeof(int4) / 256, 256>>>(zeros);
    cudaEventRecord(start);
    launch();
    cudaEventRecord(stop);
    layouts::check(cudaGetLastError(), "launching the kernel");
    layouts::check(cudaDeviceSynchronize(), "running the kernel");
    cudaEventElapsedTime(&time, start, stop);
  }
  cudaFree(zeros);
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}
)";

std::string time_kernel(const kernel_file& file, const launch_facts& launch, bool uploads_again) {
  const std::size_t dynamic_bytes =
      std::size_t{launch.threads_per_block} * file.facts.shared_bytes_per_thread;
  return fmt::format(
      R"({0}  const unsigned threads = {1};
  const unsigned blocks = (rows.size(){2} + threads - 1) / threads;
  const auto reset = [&] {{{3}{4} }};
  const auto launch = [&] {{ kernel<View><<<blocks, threads{5}>>>(view{6}); }};
  const float of_events = median_milliseconds([] {{}}, [] {{}});
  std::printf("%.4f ms a pass\n", median_milliseconds(reset, launch) - of_events);
)",
      file.result ? "  auto* out = allocate_out(kernel<View>, rows.size());\n" : "",
      launch.threads_per_block, launch.threads_per_row > 1 ? " * threads_per_row" : "",
      uploads_again ? " data.upload(rows);" : "",
      file.result ? " cudaMemset(out, 0, rows.size() * sizeof(*out));" : "",
      dynamic_bytes > 0 ? fmt::format(", {}", dynamic_bytes) : "", file.result ? ", out" : "");
}

}  // namespace

std::string kernel_program(const kernel_file& file, usage winner, const launch_facts& launch,
                           bool in_place, const shape& data) {
  winner.type = file.element_name;
  const std::string program = shell_quote("run_" + file.name);
  std::string text = fmt::format(
      R"(// Save this as {}.cu, then:
// {}
#include <algorithm>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <layouts/all.cuh>
#include <random>
#include <vector>

{}#include "{}"
{}{}
int main() {{
  // Stand-ins for your own rows.
  std::mt19937 random;
  std::vector<std::vector<{}>> rows({});
)",
      program, build_command(file, program), file.declarations, whole_path(file.path),
      file.result ? out_allocator : "", timer, winner.type, data.rows);
  text += size_rows(data) + fill_on_host(file);
  if (winner.from_device) text += put_on_device(winner.type);
  text += "\n" + indented(array_declaration(winner), 2);
  if (!file.setup_symbol.empty())
    text += fmt::format("  setup<<<{}, {}>>>();\n", setup_grid.blocks, setup_grid.threads);
  const std::string view = winner.layout == borrowed_layout
                               ? "layouts::csr_view<" + winner.type + ", unsigned>"
                               : "decltype(data)::view_type";
  const bool uploads_again = in_place && !winner.from_device;
  text += fill_on_device(file);
  if (uploads_again && !file.make_elements_symbol.empty()) text += "  data.download(rows);\n";
  text += "  using View = " + view + ";\n  const View view = data.view();\n" +
          time_kernel(file, launch, uploads_again);
  if (in_place) text += indented(hand_back(winner), 2);
  if (file.result) text += "  cudaFree(out);\n";
  return text + "}\n";
}

}  // namespace layoutbench
