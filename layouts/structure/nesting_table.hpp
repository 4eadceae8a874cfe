// The table of one level of nesting: made on the host, and copied to where the kernels run.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "layouts/core/extent.cuh"
#include "layouts/core/limits.cuh"
#include "layouts/host/thread_pool.hpp"
#include "layouts/memory/spaces.hpp"

namespace layouts::detail {

inline std::uint32_t saturated(std::uint64_t length) {
  return static_cast<std::uint32_t>(lesser<std::uint64_t>(length, UINT32_MAX));
}

/// Writes `count` lengths from row `first` on; one past 32 bits as the largest 32-bit number.
using length_reader = function_ref<void(std::size_t first, std::size_t count, std::uint32_t* out)>;

/// In host memory. Cheap to copy, and never changes.
class nesting_table {
 public:
  nesting_table() = default;

  /// read(first, count, out) writes the sizes of some parents, and `children` says what those
  /// count. Without `threads`, the caller works alone.
  nesting_table(std::size_t parents, length_reader read, const char* children,
                thread_pool* threads = nullptr)
      : parents_(parents), starts_(allocate_in<host>((parents + 1) * sizeof(std::uint32_t))) {
    auto* starts = reinterpret_cast<std::uint32_t*>(starts_.get());
    std::vector<part> parts(divide_up(parents, part_parents));
    const auto for_each_part = [&](const auto& work) {
      const auto on_part = [&](std::size_t n) {
        work(parts[n], n * part_parents, lesser((n + 1) * part_parents, parents));
      };
      if (threads != nullptr) return threads->for_each(parts.size(), parents * 32, on_part);
      for (std::size_t n = 0; n < parts.size(); ++n) on_part(n);
    };

    for_each_part([&](part& own, std::size_t first, std::size_t last) {
      part found;
      read(first, last - first, starts + first + 1);
      for (; first < last; ++first) {
        const std::uint32_t size = starts[first + 1];
        found.total += size;
        found.most = greater(found.most, size);
        found.fingerprint += mix(first << 32 | size);
        starts[first + 1] = static_cast<std::uint32_t>(found.total);
      }
      own = found;
    });
    for (part& each : parts) {
      each.before = level_.total;
      level_.total += each.total;
      level_.most = greater(level_.most, each.most);
      level_.fingerprint += each.fingerprint;
    }
    if (level_.total > max_row_length) {
      throw shape_error(std::string("a size is negative, or there are more than ") +
                        std::to_string(max_row_length) + " " + children + " in all");
    }
    if (level_.most > 0 && level_.total == parents * level_.most) {
      level_ = nesting::of_equal(parents, level_.most);
      starts_.reset();
      return;
    }
    starts[0] = 0;
    for_each_part([&](const part& own, std::size_t first, std::size_t last) {
      const auto before = static_cast<std::uint32_t>(own.before);
      for (; first < last; ++first) starts[first + 1] += before;
    });
    level_.starts = starts;
  }

  const nesting& level() const { return level_; }
  std::size_t parents() const { return parents_; }
  std::size_t bytes() const { return starts_ ? (parents_ + 1) * sizeof(std::uint32_t) : 0; }

 private:
  static constexpr std::size_t part_parents = 4096;

  struct part {
    std::size_t before = 0;
    std::size_t total = 0;
    std::uint64_t fingerprint = 0;
    std::uint32_t most = 0;
  };

  std::size_t parents_ = 0;
  std::shared_ptr<std::byte> starts_;
  nesting level_;
};

/// A table together with room for it in Space.
template <class Space>
class placed_nesting {
 public:
  placed_nesting() = default;
  placed_nesting(nesting_table table, const allocator& from, stream_t stream)
      : table_(std::move(table)) {
    if (table_.bytes() > 0)
      memory_ = Space::allocate(table_.bytes(), alignof(std::uint32_t), from, stream);
  }

  void upload(stream_t stream) const {
    Space::copy(memory_.get(), table_.level().starts, table_.bytes(), direction::upload, stream);
  }

  const nesting_table& on_host() const { return table_; }
  std::span<std::byte> memory() const { return {memory_.get(), table_.bytes()}; }
  nesting level() const {
    nesting placed = table_.level();
    placed.starts = reinterpret_cast<std::uint32_t*>(memory_.get());
    return placed;
  }

 private:
  nesting_table table_;
  unique_memory<Space> memory_;
};

}  // namespace layouts::detail
