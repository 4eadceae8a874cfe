// Host data of three levels or more, with its outermost level taken off.
#pragma once

#include "layouts/structure/nesting_table.hpp"
#include "layouts/transfer/source.hpp"

namespace layouts::detail {

template <class Parents>
concept has_children = !keyed<Parents> && requires(Parents& parents, std::size_t i) {
  std::size(parents);
  std::size(parents[i]);
  std::size(parents[i][i]);
  requires !keyed<std::remove_cvref_t<decltype(parents[i])>>;
  // Children that are taken from a copy would end with it.
  requires std::is_reference_v<decltype(parents[i])> ||
               std::ranges::borrowed_range<decltype(parents[i])>;
};

[[noreturn]] inline void refuse_children(std::size_t parent, std::size_t found,
                                         const nesting& level) {
  throw shape_error("parent " + std::to_string(parent) + " has " + std::to_string(found) +
                    " children on the host, and " + std::to_string(level.size(parent)) +
                    " in the array");
}

/// The children of all parents, as one list of rows.
template <class Parents>
struct children_of {
  Parents& parents;
  nesting level;

  std::size_t size() const { return level.total; }

  decltype(auto) operator[](std::size_t child) const {
    const std::size_t parent = parent_of(child);
    return parents[parent][child - level.first(parent)];
  }

  /// Throws shape_error for a parent of another size than `level` has. Calls that cover all
  /// children meet the childless parents too.
  template <class Use>
  void for_each(std::size_t first, std::size_t count, const Use& use) const {
    if (count == 0) return;
    std::size_t parent = parent_of(first);
    std::size_t to = first + count == size() ? std::size(parents) : parent + 1;
    while (level.first(to) < first + count) ++to;
    while (parent > 0 && level.first(parent - 1) == first) --parent;
    std::size_t skip = first - level.first(parent);
    for_each_host_row(parents, parent, to - parent, [&, this, known = level](auto&& children) {
      if (std::size(children) != known.size(parent))
        refuse_children(parent, std::size(children), known);
      prefetch_children(parent++ + parents_ahead);
      const auto taken = lesser<std::size_t>(std::size(children) - skip, count);
      for (std::size_t i = skip; i < skip + taken; ++i) use(children[i]);
      count -= taken;
      skip = 0;
    });
  }

 private:
  static constexpr std::size_t parents_ahead = 32;

  std::size_t parent_of(std::size_t child) const {
    return level.parent_of<std::size_t>(child, 0, std::size(parents));
  }

  /// Each parent's containers lie somewhere else on the heap.
  void prefetch_children([[maybe_unused]] std::size_t parent) const {
    if constexpr (!walks_itself<Parents> && requires { std::data(parents[parent]); }) {
      if (parent >= std::size(parents)) return;
      auto&& children = parents[parent];
      const std::size_t bytes = std::size(children) * sizeof(*std::data(children));
      // A fixed number of hints, as a loop over a random number would be mispredicted.
      for (std::size_t line = 0; line < 4; ++line)
        prefetch(std::data(children), lesser(line * cache_line_bytes, bytes));
    }
  }
};

/// Calls use(children, parent) for each parent, on several threads.
template <class Parents, class Use>
void for_each_parent(Parents& parents, thread_pool& threads, const Use& use) {
  const std::size_t count = std::size(parents);
  threads.for_each_range(count, count * row_header_bytes, [&](std::size_t first, std::size_t last) {
    for_each_host_row(parents, first, last - first,
                      [&](auto&& children) { use(children, first++); });
  });
}

template <class Parents>
nesting_table table_of(const Parents& parents, thread_pool& threads) {
  require_row_count(std::size(parents));
  const auto read = [&](std::size_t first, std::size_t count, std::uint32_t* out) {
    for_each_host_row(parents, first, count,
                      [&](auto&& children) { *out++ = saturated(std::size(children)); });
  };
  return {std::size(parents), read, "rows", &threads};
}

}  // namespace layouts::detail
