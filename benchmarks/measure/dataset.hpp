// One shape's rows on the host, and a second set for downloads to land in.
#pragma once

#include <atomic>
#include <span>

#include "benchmarks/measure/device_source.hpp"

namespace layoutbench {

class dataset {
 public:
  dataset(const bench& run, shape lengths);

  [[nodiscard]] const shape& about() const { return shape_; }
  host_rows& rows() { return *rows_; }

  /// For --source device. Whoever uses it fills it first.
  device_source& on_device();

  /// Scans the rows as a user's call would.
  layouts::shape scan(layouts::staging& with);
  [[nodiscard]] const layouts::shape& scanned() const { return scanned_; }

  /// The second set, with every byte poisoned.
  host_rows& poisoned_copy();
  /// Throw wrong_result unless the second set matches the rows, or these elements, back to back.
  void check_copy() { check_copy(run_.type.same); }
  void check_copy(const result_check& check);
  void check_copy(const result_check& check, const blob& expected);

  /// These two hold all elements back to back.
  void assign(const blob& elements);
  blob elements_of_copy();

  /// Comes before each timed transfer, so that what prepared it has no part in its time.
  void settle(bool first_call);

  /// How long all threads take to touch each cache line of the rows, from where a later transfer
  /// starts.
  double time_read();

  /// About `count` rows from all over the shape, none drawn longer than `cut_off`.
  [[nodiscard]] shape sample_rows(std::size_t count, std::size_t cut_off, bool with_longest) const;
  [[nodiscard]] shape rows_longer_than(std::size_t cut_off) const;

 private:
  [[nodiscard]] shape only(const std::vector<std::size_t>& rows) const;
  [[nodiscard]] std::unique_ptr<host_rows> make_rows() const;
  void read_between(const layouts::detail::position& first, const layouts::detail::position& last);
  /// Calls visit(row, bytes_before) on all threads.
  void for_each_row(const std::function<void(std::size_t, std::size_t)>& visit);

  const bench& run_;
  shape shape_;
  std::unique_ptr<host_rows> rows_ = make_rows();
  layouts::shape scanned_ = scan(run_.staging);
  std::unique_ptr<host_rows> copy_;
  std::optional<device_source> on_device_;
  std::vector<std::size_t> sweep_;
  std::atomic<std::size_t> checksum_ = 0;  // so that the compiler keeps the reads
};

}  // namespace layoutbench
