// Code that was compiled while the program runs, loaded on the device.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>

namespace layoutbench {

struct kernel_limits {
  unsigned registers = 0;
  unsigned most_threads = 0;           // in a block
  std::size_t shared_bytes = 0;        // that it declares
  std::size_t most_dynamic_bytes = 0;  // of shared memory, on top of those
  std::size_t device_threads = 0;      // that the device can hold at once, of any kernel
};

struct grid {
  std::size_t blocks;
  unsigned threads;
  std::size_t shared_bytes = 0;
};

/// Kernels and variables are named by their symbols. Every call may throw layouts::error.
class device_module {
 public:
  virtual ~device_module() = default;

  /// What cudaLaunchKernel takes.
  virtual const void* kernel(const std::string& symbol) = 0;
  virtual kernel_limits limits(const void* kernel) = 0;
  /// Takes each argument's address. Any that the kernel has no parameter for are ignored.
  virtual void launch(const void* kernel, const grid& size,
                      std::initializer_list<const void*> arguments) = 0;
  /// Empty if the assembler has left it out.
  virtual std::span<std::byte> variable(const std::string& symbol) = 0;
};

/// Loads it on the current CUDA device.
std::unique_ptr<device_module> load_cuda_module(const std::string& cubin);

}  // namespace layoutbench
