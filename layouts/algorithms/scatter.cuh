// Handing each of many items to its row, in whatever order the rows come.
#pragma once

#include <optional>

#include "layouts/algorithms/all.cuh"
#include "layouts/core/appender.cuh"

#ifdef __CUDACC__
#include "layouts/algorithms/scatter_by_band.cuh"
#endif

namespace layouts::detail {

template <class T>
class banded_items;

/// items[i] is for row rows[i].
template <class Index, class T>
struct addressed_items {
  const Index* rows;
  const T* items;
  std::size_t count;
};

template <class Out, class Index, class T>
struct push_item {
  Out out;
  addressed_items<Index, T> added;

  LAYOUTS_HD void operator()(std::size_t i) const {
    out.push_back(static_cast<std::size_t>(added.rows[i]), added.items[i]);
  }
};

/// Items for an array of `rows` rows, made ready to be pushed any number of times.
template <class Space, class Index, class T>
class scatter {
 public:
  scatter(const addressed_items<Index, T>& added, [[maybe_unused]] std::size_t rows,
          const launch& how)
      : added_(added), how_(how) {
#ifdef __CUDACC__
    if constexpr (!std::is_same_v<Space, host>) {
      if (added.count == 0) return;
      device::holding(added.rows, "the rows' numbers");
      device::holding(added.items, "the items");
      if constexpr (banded_items<T>::suits_type) {
        if (banded_items<T>::pays_for(added.count))
          banded_.emplace(added.rows, added.items, added.count, rows, how.stream);
      }
    }
#endif
  }

  /// Does what out.push_back(row, item) would for each item.
  template <class Out>
  void operator()(const Out& out) const {
#ifdef __CUDACC__
    if constexpr (!std::is_same_v<Space, host> && banded_items<T>::suits_type) {
      if (banded_) return banded_->push_to(out);
    }
#endif
    for_each_index<Space>(added_.count, push_item<Out, Index, T>{out, added_}, how_);
  }

 private:
  addressed_items<Index, T> added_;
  launch how_;
  std::optional<std::conditional_t<std::is_same_v<Space, host>, bool, banded_items<T>>> banded_;
};

}  // namespace layouts::detail
