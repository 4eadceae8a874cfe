// Where the measuring happens: a CUDA device, or the CPU.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "benchmarks/backends/architecture.hpp"
#include "benchmarks/backends/context.hpp"
#include "benchmarks/cases/check.hpp"
#include "benchmarks/common/action.hpp"
#include "benchmarks/common/words.hpp"
#include "layouts/transfer/staging.hpp"

namespace layoutbench {

using buffer = std::shared_ptr<std::byte>;

struct kernel_sample {
  double seconds = 0;
  bool throttled = false;
};

class backend {
 public:
  virtual ~backend() = default;

  [[nodiscard]] virtual bool is_gpu() const = 0;
  /// Fills in the backend, the device, its cache and its versions.
  virtual void describe(run_context& context) const = 0;
  [[nodiscard]] virtual std::size_t free_bytes() const = 0;
  /// How far apart its allocator puts small allocations.
  virtual std::size_t granule() = 0;

  virtual buffer allocate(std::size_t bytes) = 0;
  virtual buffer allocate_pinned(std::size_t bytes) = 0;
  /// A stream-ordered pool that keeps what is freed to it. The CPU has none.
  virtual std::shared_ptr<CUmemPoolHandle_st> make_pool() { return nullptr; }
  virtual void poison_bytes(std::span<std::byte> memory) = 0;
  virtual void clear_bytes(std::span<std::byte> memory) = 0;
  virtual void copy_within(std::byte* to, const std::byte* from, std::size_t bytes) = 0;
  /// Returns when it is done.
  virtual void move(layouts::direction way, void* on_host, void* placed, std::size_t bytes) = 0;
  virtual void wait() = 0;

  /// It may launch more than once, and calls `prepare` before each launch, off the clock.
  virtual kernel_sample time_prepared(const action& launch, bool cold, const action& prepare) = 0;
  kernel_sample time_kernel(const action& launch, bool cold) {
    return time_prepared(launch, cold, [] {});
  }
  /// Gives a device that has idled a moment to raise its clock.
  virtual void wake() {}
  /// Waits until memory that was just freed no longer slows kernels.
  virtual void settle_after_free(std::size_t /*bytes*/) {}
  /// Watches the device for a moment.
  virtual bool sees_other_work() = 0;
  /// Runs `work` in a range that profilers show by this name.
  virtual void in_range(const std::string& name, const action& work) = 0;
  /// Each rate is verified; a wrong result throws.
  virtual ceiling_rates measure_ceilings(bool quick) = 0;
};

std::unique_ptr<backend> make_cpu_backend(layouts::thread_pool& threads);

/// Throws layouts::error, saying why, if there is no such device, and usage_error if our kernels or
/// those of an extension, which `others` lists, were not built for it.
std::unique_ptr<backend> make_cuda_backend(int number, bool profile,
                                           const std::vector<architectures>& others);

/// 90 for sm_90. Throws as make_cuda_backend does.
int cuda_architecture(int number);

/// A line of text for each. Throws as make_cuda_backend does.
names cuda_devices();

/// The host memory that this process can still take, within every limit on it. It reads /proc and
/// /sys under `root`.
std::size_t available_host_bytes(const std::string& root = "/");

std::string cpu_name();

}  // namespace layoutbench
