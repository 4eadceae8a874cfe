#include "benchmarks/measure/dataset.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

namespace layoutbench {

dataset::dataset(const bench& run, shape lengths) : run_(run), shape_(std::move(lengths)) {
  for_each_row([&](std::size_t row, std::size_t /*before*/) {
    run_.type.fill(rows_->bytes_of(row), (run_.asked.seed << 32) + row);
  });
}

std::unique_ptr<host_rows> dataset::make_rows() const {
  const std::string& source = run_.asked.source;
  host_form form{shape_.lengths, {}, {}};
  std::vector<std::uint32_t> order;
  if (source == "shuffled") {
    order.resize(shape_.rows);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, std::mt19937_64(run_.asked.seed));
    form.order = order;
  } else if (source == "flat") {
    form.allocate = [](std::size_t bytes) { return layouts::allocate_in<layouts::host>(bytes); };
  } else if (source == "pinned" || source == "device") {
    form.allocate = [&](std::size_t bytes) { return run_.device.allocate_pinned(bytes); };
  }
  return run_.type.make_rows(form, run_.staging.threads());
}

device_source& dataset::on_device() {
  return on_device_ ? *on_device_ : on_device_.emplace(run_.device, shape_);
}

layouts::shape dataset::scan(layouts::staging& with) {
  const layouts::shape found = rows_->scan(with);
  return shape_.sizes ? found.as_matrices(*shape_.sizes) : found;
}

void dataset::for_each_row(const std::function<void(std::size_t, std::size_t)>& visit) {
  const std::size_t work = scanned_.work(1);
  run_.staging.threads().for_each_range(
      work, work * run_.type.bytes, [&](std::size_t from, std::size_t to) {
        const layouts::detail::position first = scanned_.locate(from, 1);
        const std::size_t last_row = scanned_.locate(to, 1).row;
        std::size_t before = first.element - first.skip;
        for (std::size_t row = first.row; row < last_row; before += shape_.lengths[row++]) {
          if (shape_.lengths[row] > 0) visit(row, before * run_.type.bytes);
        }
      });
}

host_rows& dataset::poisoned_copy() {
  if (!copy_) copy_ = make_rows();
  for_each_row([&](std::size_t row, std::size_t /*before*/) {
    const std::span<std::byte> bytes = copy_->bytes_of(row);
    std::memset(bytes.data(), poison, bytes.size());
  });
  return *copy_;
}

void dataset::check_copy(const result_check& check) {
  for_each_row([&](std::size_t row, std::size_t /*before*/) {
    check_row(check, row, copy_->bytes_of(row), rows_->bytes_of(row));
  });
}

void dataset::check_copy(const result_check& check, const blob& expected) {
  for_each_row([&](std::size_t row, std::size_t before) {
    check_row(check, row, copy_->bytes_of(row),
              expected.bytes().subspan(before, shape_.lengths[row] * run_.type.bytes));
  });
}

void dataset::assign(const blob& elements) {
  for_each_row([&](std::size_t row, std::size_t before) {
    const std::span<std::byte> bytes = rows_->bytes_of(row);
    std::memcpy(bytes.data(), elements.data() + before, bytes.size());
  });
}

blob dataset::elements_of_copy() {
  blob elements;
  elements.hold<std::byte>(shape_.payload_bytes);
  for_each_row([&](std::size_t row, std::size_t before) {
    std::ranges::copy(copy_->bytes_of(row), elements.data() + before);
  });
  return elements;
}

void dataset::settle(bool first_call) {
  run_.staging.threads().park();
  // A first call's buffers are new pages, and not what an earlier sample has freed.
  if (first_call) malloc_trim(0);
  // Rows of about a core's cache size may be in this core's, or in another's. Reading them and then
  // other memory leaves them in the shared cache.
  constexpr std::size_t sweep_bytes = 2 * layouts::detail::core_cache_bytes;
  if (shape_.payload_bytes < sweep_bytes / 16 || shape_.payload_bytes > 4 * sweep_bytes) return;
  sweep_.resize(sweep_bytes / sizeof(std::size_t));
  read_between({}, scanned_.locate(scanned_.work(1), 1));
  for (std::size_t& word : sweep_) ++word;
}

void dataset::read_between(const layouts::detail::position& first,
                           const layouts::detail::position& last) {
  const std::size_t element_bytes = run_.type.bytes;
  std::size_t sum = 0;
  for (std::size_t row = first.row; row <= last.row && row < shape_.rows; ++row) {
    std::span<const std::byte> bytes = rows_->bytes_of(row);
    if (row == last.row) bytes = bytes.first(last.skip * element_bytes);
    if (row == first.row) bytes = bytes.subspan(first.skip * element_bytes);
    if (bytes.empty()) continue;
    for (std::size_t at = 0; at < bytes.size(); at += layouts::detail::cache_line_bytes)
      sum += static_cast<std::size_t>(bytes[at]);
    sum += static_cast<std::size_t>(bytes.back());
  }
  checksum_ += sum;
}

double dataset::time_read() {
  poisoned_copy();  // which leaves as little of the rows in the caches as it does before a transfer
  settle(/*first_call=*/false);
  const std::size_t work = scanned_.work(1);
  return seconds_of([&] {
    run_.staging.threads().for_each_range(
        work, work * run_.type.bytes, [&](std::size_t from, std::size_t to) {
          read_between(scanned_.locate(from, 1), scanned_.locate(to, 1));
        });
  });
}

shape dataset::only(const std::vector<std::size_t>& rows) const {
  shape part{static_cast<const shape_summary&>(shape_), {}};
  for (const std::size_t row : rows) part.lengths.push_back(shape_.lengths[row]);
  if (shape_.sizes)
    part.set_sizes({rows.size(), [&](std::size_t n) { return (*shape_.sizes)[rows[n]]; }});
  part.rows = part.lengths.size();
  part.elements = std::accumulate(part.lengths.begin(), part.lengths.end(), std::size_t{0});
  part.payload_bytes = part.elements * run_.type.bytes;
  return part;
}

shape dataset::sample_rows(std::size_t count, std::size_t cut_off, bool with_longest) const {
  std::vector<std::size_t> drawn;
  std::mt19937_64 random(run_.asked.seed);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t row = random() % shape_.rows;
    if (shape_.lengths[row] <= cut_off) drawn.push_back(row);
  }
  if (with_longest || drawn.empty())
    drawn.push_back(static_cast<std::size_t>(std::ranges::max_element(shape_.lengths) -
                                             shape_.lengths.begin()));
  return only(drawn);
}

shape dataset::rows_longer_than(std::size_t cut_off) const {
  std::vector<std::size_t> longer;
  for (std::size_t row = 0; row < shape_.rows; ++row) {
    if (shape_.lengths[row] > cut_off) longer.push_back(row);
  }
  return only(longer);
}

}  // namespace layoutbench
