// Telling host memory from device memory without starting CUDA, and without a segmentation fault.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <string>

#include "layouts/core/portable.cuh"
#include "layouts/host/error.hpp"

namespace layouts::detail {

inline void require_readable(const void* address, const char* what) {
  // Linux reads the signal mask before it rejects the request, and reports which of the two failed.
  constexpr std::size_t mask_bytes = 8;
  const std::uintptr_t mask = address_of(address) / mask_bytes * mask_bytes;
  if (mask != 0 && (syscall(SYS_rt_sigprocmask, -1, mask, nullptr, mask_bytes), errno != EFAULT))
    return;
  throw error(std::string("the host cannot read ") + what +
              (mask == 0 ? ": the pointer is null"
                         : "; for memory that is on the device, use layouts::borrow"));
}

}  // namespace layouts::detail
