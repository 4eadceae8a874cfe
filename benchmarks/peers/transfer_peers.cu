// The best transfer that an expert writes by hand, and the library's deep copy of plain structs.
#include <numeric>

#include "benchmarks/common/sampler.hpp"
#include "benchmarks/peers/peers.hpp"
#include "layouts/array/nested.cuh"
#include "layouts/deep_copy.cuh"
#include "layouts/flattened.cuh"

namespace layoutbench {
namespace {

using layouts::direction;

/// All threads flatten the rows and their offsets into one pinned buffer, then one copy moves it.
template <class T>
class flatten_by_hand {
 public:
  flatten_by_hand(backend& device, layouts::staging& staging, const shape_summary& shape)
      : device_(device),
        threads_(staging.threads()),
        shape_(shape),
        bytes_(shape.payload_bytes + (shape.rows + 1) * sizeof(std::uint32_t)),
        pinned_(device.allocate_pinned(bytes_)),
        placed_(device.allocate(bytes_)) {
    if (shape.elements > UINT32_MAX) throw skipped("it is written with 32-bit offsets");
  }

  transfer_sample operator()(host_rows& rows, host_rows& copy) {
    transfer_sample took;
    device_.poison_bytes({placed_.get(), bytes_});
    device_.wait();
    took.pack_s = seconds_of([&] {
      static_cast<typed_rows<T>&>(rows).visit([&](auto& source) {
        write_offsets(source);
        copy_rows(direction::upload, source);
      });
    });
    took.upload_s = took.pack_s + cross(direction::upload, bytes_);
    std::memset(pinned_.get(), poison, shape_.payload_bytes);
    took.download_s = cross(direction::download, shape_.payload_bytes);
    took.unpack_s = seconds_of([&] {
      static_cast<typed_rows<T>&>(copy).visit(
          [&](auto& target) { copy_rows(direction::download, target); });
    });
    took.download_s += took.unpack_s;
    return took;
  }

 private:
  [[nodiscard]] T* values() const { return reinterpret_cast<T*>(pinned_.get()); }
  [[nodiscard]] std::uint32_t* offsets() const {
    return reinterpret_cast<std::uint32_t*>(values() + shape_.elements);
  }

  double cross(direction way, std::size_t bytes) {
    return seconds_of([&] { device_.move(way, pinned_.get(), placed_.get(), bytes); });
  }

  template <class Rows>
  void write_offsets(const Rows& rows) {
    constexpr std::size_t share = 8192;
    std::vector<std::uint32_t> before(layouts::divide_up(shape_.rows, share));
    const auto for_each_share = [&](const auto& work) {
      threads_.for_each(before.size(), shape_.rows * sizeof(std::vector<T>), [&](std::size_t i) {
        work(before[i], i * share, std::min(shape_.rows, (i + 1) * share));
      });
    };
    for_each_share([&](std::uint32_t& total, std::size_t first, std::size_t last) {
      std::uint32_t sum = 0;
      for (std::size_t row = first; row < last; ++row)
        offsets()[row + 1] = sum += static_cast<std::uint32_t>(rows[row].size());
      total = sum;
    });
    std::exclusive_scan(before.begin(), before.end(), before.begin(), 0U);
    for_each_share([&](std::uint32_t start, std::size_t first, std::size_t last) {
      for (std::size_t row = first; row < last; ++row) offsets()[row + 1] += start;
    });
    offsets()[0] = 0;
  }

  /// Split by elements, so that a giant row is shared too.
  template <class Rows>
  void copy_rows(direction way, Rows& rows) {
    const std::uint32_t* starts = offsets();
    threads_.for_each_range(
        shape_.elements, shape_.payload_bytes, [&](std::size_t at, std::size_t last) {
          auto row = static_cast<std::size_t>(std::upper_bound(starts, starts + shape_.rows, at) -
                                              starts) -
                     1;
          for (; at < last; ++row) {
            const std::size_t end = std::min<std::size_t>(starts[row + 1], last);
            layouts::move_bytes<layouts::host>(way, rows[row].data() + (at - starts[row]),
                                               values() + at, (end - at) * sizeof(T), nullptr);
            at = end;
          }
        });
  }

  backend& device_;
  layouts::thread_pool& threads_;
  const shape_summary& shape_;
  std::size_t bytes_;
  buffer pinned_;
  buffer placed_;
};

template <class T>
round_trip by_hand(backend& device, layouts::staging& staging, const shape_summary& shape) {
  return flatten_by_hand<T>(device, staging, shape);
}

template <class T>
struct record {
  std::uint32_t size;
  std::uint32_t tag;
  T* elements;
};

template <class T>
std::vector<record<T>> records_of(host_rows& rows) {
  std::vector<record<T>> records(rows.size());
  for (std::size_t i = 0; i < records.size(); ++i) {
    const std::span<T> row = static_cast<typed_rows<T>&>(rows)[i];
    records[i] = {static_cast<std::uint32_t>(row.size()), static_cast<std::uint32_t>(i),
                  row.data()};
  }
  return records;
}

/// The upload includes its allocations, since it is one call.
template <class Struct, class Member>
transfer_sample time_deep_copy(backend& device, layouts::staging& staging,
                               const std::vector<Struct>& from, std::vector<Struct>& to,
                               const Member& pointers) {
  const layouts::transfer how{.staging = &staging};
  transfer_sample took;
  const stopwatch watch;
  layouts::deep_copy placed(how, from, pointers);
  device.wait();
  took.upload_s = watch.seconds();
  took.download_s = seconds_of([&] { placed.download(to, how); });
  return took;
}

template <class T>
auto elements_of_record() {
  return layouts::member{&record<T>::elements, &record<T>::size};
}

template <class T>
round_trip deep_copy_of_structs(backend& device, layouts::staging& staging,
                                const shape_summary& /*shape*/) {
  return [&device, &staging, from = std::vector<record<T>>(), to = std::vector<record<T>>()](
             host_rows& rows, host_rows& copy) mutable {
    if (from.empty()) {
      from = records_of<T>(rows);
      to = records_of<T>(copy);
    }
    return time_deep_copy(device, staging, from, to, elements_of_record<T>());
  };
}

/// From 1 to 15, as far as the rows go.
std::size_t group_size(std::size_t group, std::size_t rows_left) {
  return std::min<std::size_t>(1 + (layouts::detail::mix(group) % 15), rows_left);
}

/// The rows' records in groups, each in an allocation of its own.
template <class T>
struct grouped_records {
  std::vector<std::vector<record<T>>> owners;
  std::vector<record<record<T>>> groups;

  void fill(host_rows& rows) {
    const std::vector<record<T>> all = records_of<T>(rows);
    for (auto next = all.begin(); next != all.end();) {
      const auto size = static_cast<std::ptrdiff_t>(group_size(groups.size(), all.end() - next));
      groups.push_back(
          {static_cast<std::uint32_t>(size), 0, owners.emplace_back(next, next + size).data()});
      next += size;
    }
  }
};

template <class T>
round_trip deep_copy_of_groups(backend& device, layouts::staging& staging,
                               const shape_summary& /*shape*/) {
  return [&device, &staging, from = grouped_records<T>(), to = grouped_records<T>()](
             host_rows& rows, host_rows& copy) mutable {
    if (from.groups.empty()) {
      from.fill(rows);
      to.fill(copy);
    }
    return time_deep_copy(device, staging, from.groups, to.groups,
                          elements_of_record<record<T>>().with(elements_of_record<T>()));
  };
}

/// The rows as vector<vector<vector<T>>>, in an array that is made once.
template <class T>
class nested_vectors {
 public:
  nested_vectors(backend& device, layouts::staging& staging) : device_(device), staging_(staging) {}

  transfer_sample operator()(host_rows& rows, host_rows& copy) {
    const layouts::transfer how{.staging = &staging_};
    if (!placed_) {
      for (std::size_t first = 0; first < rows.size(); first += from_.back().size()) {
        starts_.push_back(first);
        from_.emplace_back(group_size(from_.size(), rows.size() - first));
      }
      to_ = from_;
      for_each_row(from_, rows, take);
      placed_ = std::make_shared<array>(from_, layouts::options{.staging = &staging_});
    }
    for_each_row(to_, copy, take);  // which is poison
    staging_.threads().park();
    transfer_sample took;
    took.upload_s = seconds_of([&] {
      placed_->upload(from_, how);
      device_.wait();
    });
    staging_.threads().park();
    took.download_s = seconds_of([&] { placed_->download(to_, how); });
    for_each_row(to_, copy, [](std::vector<T>& own, std::span<T> row) {
      std::ranges::copy(own, row.begin());
    });
    return took;
  }

 private:
  using array = layouts::nested<layouts::flattened<T>>;
  using groups = std::vector<std::vector<std::vector<T>>>;

  static void take(std::vector<T>& own, std::span<T> row) { own.assign(row.begin(), row.end()); }

  void for_each_row(groups& all, host_rows& rows, void (*use)(std::vector<T>&, std::span<T>)) {
    layouts::detail::for_each_parent(all, staging_.threads(), [&](auto& group, std::size_t number) {
      for (std::size_t i = 0; i < group.size(); ++i)
        use(group[i], static_cast<typed_rows<T>&>(rows)[starts_[number] + i]);
    });
  }

  backend& device_;
  layouts::staging& staging_;
  std::vector<std::size_t> starts_;
  groups from_;
  groups to_;
  std::shared_ptr<array> placed_;
};

round_trip three_levels(backend& device, layouts::staging& staging,
                        const shape_summary& /*shape*/) {
  return nested_vectors<float>(device, staging);
}

}  // namespace

std::vector<transfer_peer> transfer_peers() {
  return {{"all_threads_flatten", by_hand<float>, typeid(float)},
          {"all_threads_flatten", by_hand<double>, typeid(double)},
          {"layouts_nested", three_levels, typeid(float)},
          {"layouts_deep_copy", deep_copy_of_structs<float>, typeid(float)},
          {"layouts_deep_copy", deep_copy_of_structs<double>, typeid(double)},
          {"layouts_deep_copy_3_levels", deep_copy_of_groups<float>, typeid(float)}};
}

}  // namespace layoutbench
