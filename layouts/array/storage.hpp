// What an array owns and does, apart from its types.
#pragma once

#include <bit>

#include "layouts/transfer/options.hpp"
#include "layouts/transfer/textbook.hpp"

namespace layouts::detail {

template <class Space>
class storage {
 public:
  storage(const any_layout& layout, tuned_transfer tuned, const layouts::shape& rows,
          const options& how)
      : staging_(staging::or_default(how.staging)),
        design_(draw(layout, rows, how)),
        placed_(allocate_for<Space>(design_, memory_)),
        move_(how.recipe == recipe::tuned ? tuned : transfer_directly<Space>) {
    if (placed_.memory.per_record()) separate_.allocate(design_, placed_);
  }

  static footprint measure(const any_layout& layout, const layouts::shape& rows,
                           const options& how) {
    const arena wanted = draw(layout, rows, how).arrange(nullptr, Space::usual_pitch).memory;
    return {wanted.bytes(), wanted.table_bytes(), wanted.has_records()};
  }

  void upload(const source& rows, const transfer& how) {
    run(direction::upload, rows, how);
    has_tables_ = true;
  }

  void download(const source& rows, const transfer& how) {
    require_tables();
    try {
      run(direction::download, rows, how);
    } catch (const shape_error&) {
      // Checking the lengths beforehand would cost every download a pass over the rows.
      if (rows.rows() == design_.extent().rows) resize(rows);
      run(direction::download, rows, how);
    }
  }

  const layouts::shape& shape() const { return design_.shape(); }
  const any_view& view() const { return placed_.view; }

  layouts::plan plan() {
    require_tables();
    constexpr std::size_t far_apart = 192;
    const arena& memory = placed_.memory;
    const bool sparse =
        memory.per_record() ||
        (!memory.packed() && memory.value_bytes() >= far_apart * design_.extent().rows);
    return {design_.extent(), memory.packed(), sparse, placed_.tiles, &turn_};
  }

  std::vector<std::span<std::byte>> allocations() const {
    std::vector<std::span<std::byte>> all = separate_.allocations();
    if (memory_) all.emplace_back(memory_.get(), placed_.memory.bytes());
    return all;
  }

 private:
  static blueprint draw(const any_layout& layout, const layouts::shape& rows, const options& how) {
    if (how.record_alignment > largest_alignment || std::popcount(how.record_alignment) > 1) {
      throw error("record_alignment must be a power of two, up to " +
                  std::to_string(largest_alignment));
    }
    const bool textbook = how.recipe == recipe::textbook;
    return {layout,
            rows,
            {textbook, textbook ? 0 : how.record_alignment, std::is_same_v<Space, device>},
            staging::or_default(how.staging)->threads()};
  }

  void require_tables() const {
    if (!has_tables_) throw error("the array has had no upload yet");
  }

  void run(direction way, const source& rows, const transfer& how) {
    staging_ = staging::or_default(how.staging);
    if (rows.rows() != design_.extent().rows) {
      throw shape_error("the host has " + std::to_string(rows.rows()) +
                        " rows where the array has " + std::to_string(design_.extent().rows));
    }
    if (rows.rows() == 0) return;
    if (rows.flat() != nullptr) require_flat_size(rows);
    const auto turn = staging_->take_turn();
    const transfer_job job{way,          {shape(), rows, design_.layout().element_bytes},
                           design_,      placed_,
                           !has_tables_, *staging_,
                           how.stream};
    placed_.memory.per_record() ? separate_.transfer(job) : move_(job);
    staging_->trim_image();
  }

  /// Threads check only their own rows, and find them in flat memory by the array's offsets.
  void require_flat_size(const source& rows) const {
    segment last{};
    rows.segments(rows.rows() - 1, 1, &last);
    const std::size_t bytes = design_.layout().element_bytes;
    if (last.host + last.count * bytes != rows.flat() + design_.extent().elements * bytes) {
      throw shape_error("the host's offsets do not span the array's " +
                        std::to_string(design_.extent().elements) + " elements");
    }
  }

  void resize(const source& rows) {
    const extent& size = design_.extent();
    const std::size_t bytes =
        size.rows * row_header_bytes + size.elements * design_.layout().element_bytes;
    staging_->threads().for_each(shape().blocks(), bytes, [&](std::size_t block) {
      const block_lengths lengths = shape().lengths_in(block);
      for (std::size_t i = 0; i < shape().rows_in(block); ++i) {
        rows.resize_row(block * block_rows + i, lengths[i]);
      }
    });
  }

  std::shared_ptr<staging> staging_;  // keeps the default staging alive between transfers
  blueprint design_;
  unique_memory<Space> memory_;
  arrangement placed_;
  tuned_transfer move_;
  separate_records<Space> separate_;
  partials_turn turn_;
  bool has_tables_ = false;
};

}  // namespace layouts::detail
