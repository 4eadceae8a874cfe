// The layouts, element types and workloads that a program can measure, with their types erased.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <typeindex>
#include <vector>

#include "benchmarks/cases/workload.hpp"
#include "layouts/transfer/options.hpp"

namespace layoutbench {

/// Rows that are already on the device, back to back.
struct device_rows {
  void* values;
  const std::uint32_t* offsets;
  const std::uint32_t* lengths;
  std::size_t count;
  const layouts::matrix_sizes* sizes;  // on the host; null unless the rows are matrices
};

/// A layouts::array of any kind.
class any_array {
 public:
  virtual ~any_array() = default;
  virtual void upload(host_rows& rows, const layouts::transfer& how) = 0;
  virtual void download(host_rows& rows, const layouts::transfer& how) = 0;
  /// Copies from or, as a download, to the view that a layout_entry's `borrow` gave.
  virtual void convert(layouts::direction /*way*/, const void* /*borrowed*/) {}
  [[nodiscard]] virtual std::vector<std::span<std::byte>> allocations() const = 0;
  /// The layouts::planned view, after an upload.
  virtual const void* view() = 0;
  [[nodiscard]] virtual std::optional<std::size_t> pitch_bytes() const = 0;
};

struct type_entry {
  std::string name;
  std::type_index type;
  std::size_t bytes;
  std::function<std::unique_ptr<host_rows>(const host_form&, layouts::thread_pool&)> make_rows;
  std::function<void(std::span<std::byte> row, std::uint64_t seed)> fill;
  bool has_fields = false;  // then its layouts have those in their names
  result_check same;        // whether elements came through a transfer as they were
};

struct layout_entry {
  std::string name;
  std::type_index type;
  std::type_index view;
  bool on_device;
  bool for_rows;
  bool for_matrices;
  std::optional<std::size_t> capacity;
  std::function<layouts::footprint(const layouts::shape&, const layouts::options&)> footprint;
  std::function<std::unique_ptr<any_array>(const layouts::shape&, const layouts::options&)>
      allocate;

  // For --source device. `borrowed` has only the second, which gives its planned view.
  std::unique_ptr<any_array> (*from_lengths)(const device_rows&, const layouts::options&) = nullptr;
  std::shared_ptr<const void> (*borrow)(const device_rows&, const layouts::options&) = nullptr;
};

struct workload_entry {
  workload_traits traits;
  std::type_index type;
  problem (*prepare)(host_rows&, const shape_summary&,
                     std::uint64_t seed);  // null for a kernel file
  bool has_peers = false;  // it is built in, and has not merely taken a built-in name
};

struct kernel_entry {
  std::string workload;
  std::type_index view;
  void (*run)(const void* view, const kernel_call&);
  layouts::detail::work_profile (*work)(const void* view);
  ready_kernel (*set_up)(const void* view, const kernel_call&) = nullptr;  // in place of `run`
  void (*keep)(const void* view, kernel_call&) = nullptr;
};

/// One of workloads::optional, for a type that it suits. It may not have been compiled yet.
struct offer {
  std::string type;
  workload_traits traits;
};

struct registry {
  names layout_names;  // from the simplest to program against, and measured in that order
  names type_names;    // the built-in ones; those that `types` lacks are compiled on first use
  std::vector<offer> offers;
  std::vector<type_entry> types;
  std::vector<layout_entry> layouts;
  std::vector<workload_entry> workloads;
  std::vector<kernel_entry> kernels;
  std::vector<std::vector<int>> extensions_built_for;  // the architectures of each
};

/// The names of layouts::all_views, in its order.
names built_in_layouts();

/// The layouts that were asked for or, for records, each under those of --fields that it is built
/// for.
names candidates_for(const options& asked, const registry& cases, const type_entry& type);

/// Everything that layoutbench itself measures.
registry built_in();

}  // namespace layoutbench
