// The main() of every example: it runs example(), which says whether its result was right.
#pragma once

#include <cstdio>
#include <exception>

bool example();

int main() try {  // NOLINT(misc-definitions-in-headers): each example is one file
  if (int count = 0; cudaGetDeviceCount(&count) != cudaSuccess || count == 0) {
    std::puts("skipped: there is no GPU");
    return 77;
  }
  const bool right = example();
  std::puts(right ? "right" : "wrong");
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
