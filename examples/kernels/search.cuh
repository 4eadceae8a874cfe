// What search_thread.cu and search_warp.cu share: rows of DNA, and a word to count in them.
#pragma once

using element = unsigned char;

constexpr unsigned word_length = 4;

__device__ inline element make_element(size_t /*row*/, unsigned /*i*/, unsigned long long random) {
  return "ACGT"[random % 4];
}

template <class Row>
__device__ bool word_starts_at(const Row& row, unsigned i) {
  return row[i] == 'G' && row[i + 1] == 'A' && row[i + 2] == 'T' && row[i + 3] == 'C';
}
