// One level of nesting: how many children each parent has, and which. The children of all parents
// are numbered in one list, as are the lines of all matrices, or the tracks of all events.
//
//   parents   0     1 2        starts  [0][3][4][6]
//   children  0 1 2 3 4 5
#pragma once

#include "layouts/core/portable.cuh"

namespace layouts {

struct nesting {
  std::uint32_t* starts = nullptr;  // one more than there are parents; equal ones need none
  std::uint32_t most = 0;           // children of one parent
  std::size_t total = 0;
  std::uint64_t fingerprint = 0;  // a hash of the table

  LAYOUTS_HD static nesting of_equal(std::size_t parents, std::uint32_t each) {
    return {nullptr, each, parents * each};
  }

  LAYOUTS_HD bool equal() const { return starts == nullptr; }
  LAYOUTS_HD bool same_as(const nesting& other) const {
    return most == other.most && total == other.total && fingerprint == other.fingerprint;
  }

  LAYOUTS_HD std::size_t first(std::size_t parent) const {
    return equal() ? parent * most : starts[parent];
  }
  LAYOUTS_HD std::uint32_t size(std::size_t parent) const {
    return equal() ? most : starts[parent + 1] - starts[parent];
  }

  /// The parent of `child`, which is one of [from, to).
  template <class Index>
  LAYOUTS_HD Index parent_of(Index child, Index from, Index to) const {
    if (equal()) return child / most;
    while (to - from > 1) {
      const Index middle = from + (to - from) / 2;
      (starts[middle] <= child ? from : to) = middle;
    }
    return from;
  }
};

struct matrix_size {
  std::uint32_t height;
  std::uint32_t width;
};

}  // namespace layouts
