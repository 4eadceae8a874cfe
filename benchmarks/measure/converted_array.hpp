// A layout for rows that start on the device: its steps from borrowing to freeing, one by one.
#pragma once

#include "benchmarks/measure/dataset.hpp"

namespace layoutbench {

/// `borrowed` is the source itself, so it allocates and converts nothing. As an any_array, its
/// transfers go by way of the source, so that every check of the rows covers the conversions.
class converted_array final : public any_array {
 public:
  /// Takes a pool of its own, and nothing from it yet. Throws `skipped` if it is not built.
  converted_array(const bench& run, dataset& data, const layout_entry& layout);

  void borrow();
  void allocate();
  void copy(layouts::direction way);  // in, or as a download, back
  void free();

  [[nodiscard]] bool is_borrowed() const { return layout_.borrow != nullptr; }
  /// Poisons what converting back is about to write.
  void poison_source();
  /// The array that was converted to, unless this is `borrowed`.
  [[nodiscard]] any_array& own() const { return *own_; }
  [[nodiscard]] std::size_t device_bytes() const;

  void upload(host_rows& rows, const layouts::transfer& how) override;
  void download(host_rows& rows, const layouts::transfer& how) override;
  [[nodiscard]] std::vector<std::span<std::byte>> allocations() const override;
  const void* view() override { return is_borrowed() ? borrowed_.get() : own_->view(); }
  [[nodiscard]] std::optional<std::size_t> pitch_bytes() const override;

 private:
  [[nodiscard]] layouts::options with_pool() const;

  const bench& run_;
  device_source& source_;
  const layout_entry& layout_;
  const layout_entry& borrowed_layout_;
  std::shared_ptr<CUmemPoolHandle_st> pool_;
  std::shared_ptr<const void> borrowed_;
  std::unique_ptr<any_array> own_;
};

}  // namespace layoutbench
