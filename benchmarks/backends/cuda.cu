#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <thread>

#include "benchmarks/backends/backend.hpp"
#include "benchmarks/backends/cuda_kernels.cuh"
#include "benchmarks/cases/this_build.hpp"
#include "benchmarks/common/sampler.hpp"
#include "benchmarks/config.hpp"

namespace layoutbench {
namespace {

using layouts::allocate_in;
using layouts::check;
using layouts::device;
using layouts::direction;
using layouts::detail::launch_kernel;

std::string version_text(cudaError_t (*ask)(int*), const char* call) {
  int version = 0;
  check(ask(&version), call);
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

cudaDeviceProp properties_of(int number) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, number), "cudaGetDeviceProperties");
  return properties;
}

void set_bytes(std::span<std::byte> memory, int value) {
  if (memory.empty()) return;
  check(cudaMemsetAsync(memory.data(), value, memory.size()), "cudaMemsetAsync", {memory.size()});
}

/// Device memory that holds numbered words.
struct numbered_buffer {
  std::size_t blocks;
  buffer memory = allocate_in<device>(bytes());

  explicit numbered_buffer(std::size_t least_bytes)
      : blocks(layouts::divide_up(least_bytes, probe_block_bytes)) {
    launch_kernel("number_words", number_words, blocks, probe_threads, nullptr, words());
  }

  [[nodiscard]] std::size_t bytes() const { return blocks * probe_block_bytes; }
  [[nodiscard]] uint4* words() const { return reinterpret_cast<uint4*>(memory.get()); }
};

/// NVTX's own C++ wrapper comes only with CUDA 12.9.
struct profiler_range {
  explicit profiler_range(const std::string& name) { nvtxRangePushA(name.c_str()); }
  profiler_range(const profiler_range&) = delete;
  profiler_range& operator=(const profiler_range&) = delete;
  ~profiler_range() { nvtxRangePop(); }
};

class cuda_backend final : public backend {
 public:
  cuda_backend(bool profile, int architecture) : profile_(profile), architecture_(architecture) {
    *notes_ = {};
    // Two events with nothing between them are not at the same time.
    if (!profile)
      event_gap_s_ =
          sample({0, 1, 21, 21}, [&] { return time_behind_hold([] {}, false); }).median_s;
  }

  [[nodiscard]] bool is_gpu() const override { return true; }

  void describe(run_context& context) const override {
    context.backend = "cuda";
    context.device = properties_.name;
    context.cache_bytes = cache_bytes();
    context.versions["cuda_driver"] = version_text(cudaDriverGetVersion, "cudaDriverGetVersion");
    context.versions["cuda_runtime"] = version_text(cudaRuntimeGetVersion, "cudaRuntimeGetVersion");
    context.versions["architecture"] = "sm_" + std::to_string(architecture_);
    context.versions["compute_capability"] =
        std::to_string(properties_.major) + "." + std::to_string(properties_.minor);
  }

  [[nodiscard]] std::size_t free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
    return free;
  }

  std::size_t granule() override {
    if (granule_ != 0) return granule_;
    std::vector<buffer> probes(16);
    for (buffer& probe : probes) probe = allocate(1);
    std::ranges::sort(probes, {}, [](const buffer& probe) { return probe.get(); });
    granule_ = SIZE_MAX;
    for (std::size_t i = 1; i < probes.size(); ++i) {
      granule_ =
          std::min(granule_, static_cast<std::size_t>(probes[i].get() - probes[i - 1].get()));
    }
    return granule_;
  }

  buffer allocate(std::size_t bytes) override { return allocate_in<device>(bytes); }
  buffer allocate_pinned(std::size_t bytes) override { return layouts::pinned::from_driver(bytes); }

  std::shared_ptr<CUmemPoolHandle_st> make_pool() override {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, device::current()};
    cudaMemPool_t made = nullptr;
    check(cudaMemPoolCreate(&made, &properties), "cudaMemPoolCreate");
    std::shared_ptr<CUmemPoolHandle_st> pool(made, [](cudaMemPool_t old) {
      cudaDeviceSynchronize();  // or its memory would be released only later
      cudaMemPoolDestroy(old);
    });
    std::uint64_t kept_bytes = UINT64_MAX;
    check(cudaMemPoolSetAttribute(made, cudaMemPoolAttrReleaseThreshold, &kept_bytes),
          "cudaMemPoolSetAttribute");
    return pool;
  }

  void poison_bytes(std::span<std::byte> memory) override { set_bytes(memory, poison); }
  void clear_bytes(std::span<std::byte> memory) override { set_bytes(memory, 0); }
  void copy_within(std::byte* to, const std::byte* from, std::size_t bytes) override {
    if (bytes == 0) return;
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice), "cudaMemcpyAsync", {bytes});
  }

  void move(direction way, void* on_host, void* placed, std::size_t bytes) override {
    layouts::move_bytes<device>(way, on_host, placed, bytes, nullptr);
    wait();
  }
  void wait() override { device::wait(nullptr); }

  kernel_sample time_prepared(const action& launch, bool cold, const action& prepare) override {
    if (profile_) {
      prepare();
      return {time_for_profiler(launch, cold)};
    }
    const double seconds = time_behind_hold(launch, cold, prepare) - event_gap_s_;
    constexpr double event_resolution_s = 0.5e-6;
    constexpr double throttled_below = 0.75;
    return {std::max(seconds, event_resolution_s),
            notes_->clocks.cycles_per_ns < throttled_below * top_cycles_per_ns_};
  }

  void wake() override {
    if (profile_) return;
    const stopwatch watch;
    do {
      start_hold(200'000);
      wait();
    } while (notes_->clocks.cycles_per_ns < 0.97 * usual_cycles_per_ns_ && watch.seconds() < 0.3);
    usual_cycles_per_ns_ = notes_->clocks.cycles_per_ns;  // so a slow clock is waited for only once
  }

  // The driver clears freed memory in the background, after cudaFree has returned.
  void settle_after_free(std::size_t bytes) override {
    constexpr double bytes_per_s = 200e9;  // an H100 clears over 300 GB/s
    std::this_thread::sleep_for(
        std::chrono::duration<double>(static_cast<double>(bytes) / bytes_per_s));
  }

  // The driver gives another process its turns in slices of a millisecond or so.
  bool sees_other_work() override {
    if (profile_) return false;
    start_hold(3'000'000);
    wait();
    return notes_->clocks.longest_gap_ns > 200'000;
  }

  void in_range(const std::string& name, const action& work) override {
    const profiler_range range(name);
    work();
  }

  ceiling_rates measure_ceilings(bool quick) override {
    // Large enough that starting and ending a kernel is under 1% of it.
    const numbered_buffer from(std::min(std::size_t{quick ? 1U : 2U} << 30, free_bytes() / 4));
    const numbered_buffer to(from.bytes());
    const auto verified_rate = [&](std::size_t bytes, const action& launch) {
      const timing time = sample({0.005, 0.05, 5, 30},
                                 [&] { return time_behind_hold(launch, false) - event_gap_s_; });
      verify(to, to.blocks);
      return static_cast<double>(bytes) / time.median_s / 1e9;
    };
    const auto copy_rate = [&](const action& launch) {
      poison_bytes({to.memory.get(), to.bytes()});
      return verified_rate(2 * to.bytes(), launch);
    };
    ceiling_rates rates;
    rates.device_read_gbps = verified_rate(to.bytes(), [&] { read(to, to.blocks); });
    const double by_kernel = copy_rate([&] {
      launch_kernel("copy_words", copy_words, to.blocks, probe_threads, nullptr, from.words(),
                    to.words());
    });
    const double by_driver = copy_rate([&] {
      check(cudaMemcpyAsync(to.words(), from.words(), to.bytes(), cudaMemcpyDeviceToDevice),
            "cudaMemcpyAsync", {to.bytes()});
    });
    rates.device_copy_gbps = std::max(by_kernel, by_driver);
    measure_link(from, to, quick, rates);
    return rates;
  }

 private:
  struct device_notes {
    clock_reading clocks;
    int wrong;
  };

  [[nodiscard]] std::size_t cache_bytes() const {
    return static_cast<std::size_t>(properties_.l2CacheSize);
  }

  void read(const numbered_buffer& words, std::size_t blocks) {
    launch_kernel("check_words", check_words, blocks, probe_threads, nullptr, words.words(),
                  &notes_->wrong);
  }

  void verify(const numbered_buffer& words, std::size_t blocks) {
    read(words, blocks);
    wait();
    if (notes_->wrong != 0)
      throw layouts::error("measuring the device's limits gave a wrong result");
  }

  void measure_link(const numbered_buffer& from, const numbered_buffer& to, bool quick,
                    ceiling_rates& rates) {
    const std::size_t blocks =
        std::min(to.blocks, (quick ? 64U << 20 : 256U << 20) / probe_block_bytes);
    const std::size_t bytes = blocks * probe_block_bytes;
    const buffer on_host = allocate_pinned(bytes);
    const auto rate = [&](direction way, const numbered_buffer& placed) {
      const timing time = sample({0.005, 0.1, 5, 30}, [&] {
        return seconds_of([&] { move(way, on_host.get(), placed.words(), bytes); });
      });
      // The fastest, since a busy host is late to see a copy end.
      return static_cast<double>(bytes) / std::ranges::min(time.samples_s) / 1e9;
    };
    poison_bytes({to.memory.get(), bytes});
    rates.download_gbps = rate(direction::download, from);
    rates.upload_gbps = rate(direction::upload, to);
    verify(to, blocks);
  }

  void start_hold(std::uint64_t duration_ns) {
    launch_kernel("hold", hold, 1, 1, nullptr, duration_ns, &notes_->clocks);
  }

  /// Reading, not writing, so that the timed kernel has no dirty lines to write back.
  void flush_cache() { read(flush_, flush_.blocks); }

  double time_between_events(const action& launch, bool& queued_in_time) {
    layouts::detail::record(start_.get(), nullptr);
    launch();
    layouts::detail::record(stop_.get(), nullptr);
    queued_in_time = !layouts::detail::has_passed(start_.get());
    wait();
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "cudaEventElapsedTime");
    return milliseconds / 1e3;
  }

  /// The events and the kernel are queued while the stream is held, so that the host's launch gaps
  /// stay out of the time. A sample that was queued too late is taken again behind a longer hold.
  double time_behind_hold(const action& launch, bool cold, const action& prepare = [] {}) {
    constexpr std::uint64_t longest_hold_ns = 1'000'000;
    for (std::uint64_t hold_ns = 60'000;; hold_ns *= 4) {
      prepare();
      if (cold) flush_cache();
      start_hold(hold_ns);
      bool queued_in_time = false;
      const double seconds = time_between_events(launch, queued_in_time);
      if (queued_in_time || hold_ns > longest_hold_ns) return seconds;
    }
  }

  double time_for_profiler(const action& launch, bool cold) {
    if (cold) flush_cache();
    wait();
    check(cudaProfilerStart(), "cudaProfilerStart");
    bool ignored = false;
    const double seconds = time_between_events(launch, ignored);
    check(cudaProfilerStop(), "cudaProfilerStop");
    return seconds;
  }

  bool profile_;
  int architecture_;
  cudaDeviceProp properties_ = properties_of(device::current());
  double top_cycles_per_ns_ = device::attribute(cudaDevAttrClockRate) / 1e6;
  double usual_cycles_per_ns_ = top_cycles_per_ns_;
  numbered_buffer flush_{4 * cache_bytes()};
  buffer notes_memory_ = layouts::pinned::from_driver(sizeof(device_notes));
  device_notes* notes_ = reinterpret_cast<device_notes*>(notes_memory_.get());
  layouts::detail::unique_event start_ = layouts::detail::make_event(cudaEventDefault);
  layouts::detail::unique_event stop_ = layouts::detail::make_event(cudaEventDefault);
  double event_gap_s_ = 0;
  std::size_t granule_ = 0;
  // The driver takes small allocations from a block that it keeps while any of them lives. Without
  // this one, whichever layout came first would pay for that block in every sample.
  buffer resident_byte_ = allocate_in<device>(1);
};

int device_count() {
  // Without a driver, the runtime's own message is that the driver is too old.
  if (int driver = 0; cudaDriverGetVersion(&driver) == cudaSuccess && driver == 0)
    throw layouts::error("no NVIDIA driver was found");
  int count = 0;
  check(cudaGetDeviceCount(&count), "cudaGetDeviceCount");
  return count;
}

}  // namespace

int cuda_architecture(int number) {
  const cudaDeviceProp properties = properties_of(number);
  return 10 * properties.major + properties.minor;
}

names cuda_devices() {
  names found;
  for (int number = 0; number < device_count(); ++number) {
    found.push_back(std::to_string(number) + ": " + properties_of(number).name);
  }
  return found;
}

std::unique_ptr<backend> make_cuda_backend(int number, bool profile,
                                           const std::vector<architectures>& others) {
  if (number >= device_count()) {
    throw layouts::error("this machine has " + std::to_string(device_count()) +
                         " CUDA devices, numbered from 0");
  }
  const int gpu = cuda_architecture(number);
  const auto require = [&](const architectures& built) {
    return require_architecture(gpu, built, {LAYOUTBENCH_OFFERED_ARCHITECTURES});
  };
  const int architecture = require(architectures_of_this_file());
  std::ranges::for_each(others, require);
  check(cudaSetDevice(number), "cudaSetDevice");
  return std::make_unique<cuda_backend>(profile, architecture);
}

}  // namespace layoutbench
