// The user's data as the benchmark holds it on the host.
#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "benchmarks/cases/element_types.hpp"
#include "layouts/transfer/source.hpp"

namespace layoutbench {

/// How to hold rows: on the heap, allocated in `order`, or else back to back in `allocate`'s
/// memory.
struct host_form {
  std::span<const std::uint32_t> lengths;
  std::span<const std::uint32_t> order;  // empty for the rows' own order
  std::function<std::shared_ptr<std::byte>(std::size_t)> allocate;
};

class host_rows {
 public:
  virtual ~host_rows() = default;
  [[nodiscard]] virtual std::size_t size() const = 0;
  virtual std::span<std::byte> bytes_of(std::size_t row) = 0;
  virtual layouts::shape scan(layouts::staging& with) = 0;
};

inline constexpr int largest_sample = 31;

/// Values are never 0. Numbers are small integers of both signs, so that any sum of them is exact
/// in any order, and results can be compared bit for bit.
template <class T>
T sample_value(std::uint64_t seed, std::uint64_t index) {
  const auto mix = [](std::uint64_t bits) {
    bits = (bits ^ (bits >> 31)) * 0xbf58476d1ce4e5b9;
    return bits ^ (bits >> 29);
  };
  std::uint64_t bits = mix(mix((index + 1) * 0x9e3779b97f4a7c15 + seed));
  if constexpr (std::is_arithmetic_v<T> || half_precision<T>) {
    const int size = static_cast<int>((bits >> 32) * largest_sample >> 32) + 1;
    return static_cast<T>(size * (1 - static_cast<int>(bits & 2)));
  } else if constexpr (is_record<T>) {
    T made;
    for (float& field : made.v) field = sample_value<float>(seed, bits++);
    return made;
  } else {
    std::array<unsigned char, sizeof(T)> bytes{};
    for (unsigned char& byte : bytes) byte = static_cast<unsigned char>((bits = mix(bits + 1)) | 1);
    return std::bit_cast<T>(bytes);
  }
}

template <class T>
class typed_rows final : public host_rows {
 public:
  typed_rows(const host_form& form, layouts::thread_pool& threads) : count_(form.lengths.size()) {
    std::size_t elements = 0;
    if (form.allocate) offsets_.reserve(count_ + 1);
    for (const std::uint32_t length : form.lengths) {
      if (form.allocate) offsets_.push_back(elements);
      elements += length;
    }
    if (form.allocate) {
      offsets_.push_back(elements);
      values_ = form.allocate(elements * sizeof(T));
      return;
    }
    nested_.resize(count_);
    const T filler = sample_value<T>(0, 0);
    threads.for_each_range(count_, elements * sizeof(T), [&](std::size_t first, std::size_t last) {
      for (std::size_t i = first; i < last; ++i) {
        const std::size_t row = form.order.empty() ? i : form.order[i];
        nested_[row].assign(form.lengths[row], filler);
      }
    });
  }

  /// Calls use(rows) with what the user would hand to the library.
  template <class Use>
  auto visit(const Use& use) {
    if (offsets_.empty()) return use(nested_);
    auto flat = layouts::flat_rows(values(), offsets_.data(), count_);
    return use(flat);
  }

  std::span<T> operator[](std::size_t row) {
    if (offsets_.empty()) return nested_[row];
    return {values() + offsets_[row], values() + offsets_[row + 1]};
  }

  [[nodiscard]] std::size_t size() const override { return count_; }
  std::span<std::byte> bytes_of(std::size_t row) override {
    return std::as_writable_bytes((*this)[row]);
  }
  layouts::shape scan(layouts::staging& with) override {
    return visit([&](const auto& rows) { return layouts::shape_of(rows, with); });
  }

 private:
  T* values() { return reinterpret_cast<T*>(values_.get()); }

  std::size_t count_;
  std::vector<std::vector<T>> nested_;
  std::shared_ptr<std::byte> values_;
  std::vector<std::size_t> offsets_;
};

}  // namespace layoutbench
