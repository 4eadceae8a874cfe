// The textbook recipe for pointer layouts: one allocation and one copy for each record, and then
// the table of pointers.
#pragma once

#include <vector>

#include "layouts/transfer/direct.hpp"

namespace layouts::detail {

template <class Space>
class separate_records final : record_allocator {
 public:
  struct piece {
    unique_memory<Space> memory;
    std::size_t bytes;
  };

  void allocate(const blueprint& design, const arrangement& placed, const options& how) {
    how_ = &how;
    main_table_ = placed.memory.base();
    main_bytes_ = placed.memory.bytes();
    main_image_ = allocate_in<host>(main_bytes_);
    records_.reserve(design.extent().rows);
    design.link(placed, {.separate = this});
  }

  void transfer(const transfer_job& job) {
    job.before_writing();
    auto next = records_.begin();
    const auto move_rows = [&](std::size_t /*row*/, std::span<const segment> rows) {
      for (const segment& row : rows) {
        // A matrix may be a record for each line.
        for (std::size_t done = 0; done < row.count * job.side.element_bytes;
             done += next++->bytes) {
          move_bytes<Space>(job.way, row.host + done, next->memory.get(), next->bytes, job.stream);
        }
      }
    };
    job.side.for_each_block(host_side::begin(), job.side.end(), move_rows);
    if (job.builds_tables) upload_tables(job.stream);
    Space::wait(job.stream);
  }

  void upload_tables(stream_t stream) {
    const std::byte* image = table_images_.data();
    for (const piece& table : tables_) {
      Space::copy(table.memory.get(), image, table.bytes, direction::upload, stream);
      image += table.bytes;
    }
    Space::copy(main_table_, main_image_.get(), main_bytes_, direction::upload, stream);
  }

  std::vector<std::span<std::byte>> allocations() const {
    std::vector<std::span<std::byte>> all;
    for (const auto* pieces : {&records_, &tables_}) {
      for (const piece& each : *pieces) all.emplace_back(each.memory.get(), each.bytes);
    }
    return all;
  }

 private:
  void* record(std::size_t bytes, std::size_t alignment) override {
    return bytes == 0 ? nullptr : add(records_, bytes, greater(alignment, sizeof(void*)));
  }

  void* record_table(std::size_t bytes) override {
    if (bytes == 0) return nullptr;
    table_images_.resize(table_images_.size() + bytes);
    return add(tables_, bytes, sizeof(void*));
  }

  void* image_of(const void* entry) override {
    const auto distance = [&](const std::byte* table) {
      return address_of(entry) - address_of(table);
    };
    if (distance(main_table_) < main_bytes_) return main_image_.get() + distance(main_table_);
    const piece& latest = tables_.back();
    return &table_images_[table_images_.size() - latest.bytes + distance(latest.memory.get())];
  }

  void* add(std::vector<piece>& pieces, std::size_t bytes, std::size_t alignment) const {
    pieces.push_back({Space::allocate(bytes, alignment, how_->memory, how_->stream), bytes});
    return pieces.back().memory.get();
  }

  const options* how_ = nullptr;  // while allocating
  std::vector<piece> records_;
  std::vector<piece> tables_;
  std::vector<std::byte> table_images_;
  std::byte* main_table_ = nullptr;
  std::size_t main_bytes_ = 0;
  unique_memory<host> main_image_;
};

}  // namespace layouts::detail
