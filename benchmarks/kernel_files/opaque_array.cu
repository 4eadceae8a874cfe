#include <numeric>

#include "benchmarks/kernel_files/opaque_array.hpp"
#include "layouts/array/storage.hpp"

namespace layoutbench {
namespace {

using layouts::detail::any_layout;
using device_storage = layouts::detail::storage<layouts::device>;

/// The size of a std::vector, so that transfers cost what they would with one. The library takes
/// its first byte and its length, and gets the elements' size from the layout.
struct opaque_row {
  std::byte* first = nullptr;
  std::size_t length = 0;
  std::unique_ptr<std::byte[]> owned;

  [[nodiscard]] std::byte* data() const { return first; }
  [[nodiscard]] std::size_t size() const { return length; }
};

/// Rows back to back.
struct flat_opaque_rows {
  struct row {
    std::byte* first;
    std::size_t length;

    [[nodiscard]] std::byte* data() const { return first; }
    [[nodiscard]] std::size_t size() const { return length; }
  };

  std::size_t element_bytes;
  std::vector<std::size_t> offsets;
  std::shared_ptr<std::byte> values;

  [[nodiscard]] std::size_t size() const { return offsets.size() - 1; }
  [[nodiscard]] std::byte* first_value() const { return values.get(); }
  row operator[](std::size_t i) const {
    return {values.get() + offsets[i] * element_bytes, offsets[i + 1] - offsets[i]};
  }
};

class opaque_rows final : public host_rows {
 public:
  opaque_rows(std::size_t element_bytes, const host_form& form, layouts::thread_pool& threads)
      : count_(form.lengths.size()), flat_{element_bytes} {
    const std::size_t bytes =
        element_bytes * std::accumulate(form.lengths.begin(), form.lengths.end(), std::size_t{0});
    if (form.allocate) {
      flat_.offsets.resize(count_ + 1);
      std::inclusive_scan(form.lengths.begin(), form.lengths.end(), flat_.offsets.begin() + 1,
                          std::plus{}, std::size_t{0});
      flat_.values = form.allocate(bytes);
      return;
    }
    nested_.resize(count_);
    threads.for_each_range(count_, bytes, [&](std::size_t first, std::size_t last) {
      for (std::size_t i = first; i < last; ++i) {
        const std::size_t index = form.order.empty() ? i : form.order[i];
        opaque_row& row = nested_[index];
        row.length = form.lengths[index];
        if (row.length > 0) row.owned = std::make_unique<std::byte[]>(row.length * element_bytes);
        row.first = row.owned.get();
      }
    });
  }

  template <class Use>
  auto visit(const Use& use) {
    return flat_.offsets.empty() ? use(nested_) : use(flat_);
  }

  [[nodiscard]] std::size_t size() const override { return count_; }
  std::span<std::byte> bytes_of(std::size_t row) override {
    return visit([&](auto& rows) {
      return std::span(rows[row].data(), rows[row].size() * flat_.element_bytes);
    });
  }
  layouts::shape scan(layouts::staging& with) override {
    return visit([&](const auto& rows) { return layouts::shape_of(rows, with); });
  }

 private:
  std::size_t count_;
  std::vector<opaque_row> nested_;
  flat_opaque_rows flat_;
};

class opaque_array final : public any_array {
 public:
  opaque_array(const any_layout& layout, const layouts::detail::layout_kernels& kernels,
               const layouts::shape& rows, const layouts::options& how)
      : storage_(layout, kernels, rows, how) {}

  void upload(host_rows& rows, const layouts::transfer& how) override {
    static_cast<opaque_rows&>(rows).visit([&]<class Rows>(Rows& from) {
      storage_.upload(layouts::detail::source_of<Rows>(from), how);
    });
  }
  void download(host_rows& rows, const layouts::transfer& how) override {
    static_cast<opaque_rows&>(rows).visit([&]<class Rows>(Rows& to) {
      storage_.download(layouts::detail::source_of<Rows>(to), how);
    });
  }
  [[nodiscard]] std::vector<std::span<std::byte>> allocations() const override {
    return storage_.allocations();
  }
  const void* view() override { return storage_.view().bytes(); }

  [[nodiscard]] std::optional<std::size_t> pitch_bytes() const override {
    const layouts::arena& memory = storage_.placed().memory;
    return memory.is_pitched() ? std::optional(memory.pitch()) : std::nullopt;
  }

 private:
  device_storage storage_;
};

}  // namespace

std::unique_ptr<host_rows> make_opaque_rows(std::size_t element_bytes, const host_form& form,
                                            layouts::thread_pool& threads) {
  return std::make_unique<opaque_rows>(element_bytes, form, threads);
}

layouts::footprint opaque_footprint(const any_layout& layout, const layouts::shape& rows,
                                    const layouts::options& how) {
  return device_storage::measure(layout, rows, how);
}

std::unique_ptr<any_array> make_opaque_array(const any_layout& layout,
                                             const layouts::detail::layout_kernels& kernels,
                                             const layouts::shape& rows,
                                             const layouts::options& how) {
  return std::make_unique<opaque_array>(layout, kernels, rows, how);
}

void run_once(const void* kernel, std::span<std::byte> bytes) {
  using layouts::device;
  const auto memory = layouts::allocate_in<device>(bytes.size());
  std::byte* copy = memory.get();
  device::copy(copy, bytes.data(), bytes.size(), layouts::direction::upload, nullptr);
  layouts::detail::launch_untyped("a kernel of one thread", kernel, 1, 1, nullptr, {&copy});
  device::copy(bytes.data(), copy, bytes.size(), layouts::direction::download, nullptr);
  device::wait(nullptr);
}

}  // namespace layoutbench
