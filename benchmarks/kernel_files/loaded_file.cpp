#include "benchmarks/kernel_files/loaded_file.hpp"

#include <algorithm>
#include <numeric>

namespace layoutbench {

loaded_file::loaded_file(kernel_file compiled, std::unique_ptr<device_module> loaded,
                         backend& device)
    : kernel_file(std::move(compiled)), module(std::move(loaded)) {
  if (!setup_symbol.empty()) {
    blaming_faults(path + " faults in `setup`", [&] {
      module->launch(module->kernel(setup_symbol), setup_grid, {nullptr});
      device.wait();
    });
  }
  for (const std::string& symbol : variables)
    variables_at_start.emplace_back(device, module->variable(symbol));
}

std::vector<loaded_file> load_files(const std::vector<kernel_file>& compiled, backend& gpu) {
  std::vector<loaded_file> files;
  files.reserve(compiled.size());
  for (const kernel_file& file : compiled)
    files.emplace_back(file, load_cuda_module(file.cubin), gpu);
  return files;
}

const loaded_file* file_named(std::span<const loaded_file> files, std::string_view workload) {
  const auto found = std::ranges::find(files, workload, &loaded_file::name);
  return found != files.end() ? &*found : nullptr;
}

blob loaded_file::make_elements(backend& device, const shape& rows, std::uint64_t seed) const {
  std::vector<std::size_t> starts(rows.rows + 1);
  std::inclusive_scan(rows.lengths.begin(), rows.lengths.end(), starts.begin() + 1, std::plus{},
                      std::size_t{0});
  const std::size_t table_bytes = starts.size() * sizeof(std::size_t);
  const buffer table = device.allocate(table_bytes);
  const buffer values = device.allocate(rows.payload_bytes);
  device.move(layouts::direction::upload, starts.data(), table.get(), table_bytes);

  const void* kernel = module->kernel(make_elements_symbol);
  const unsigned threads = std::min(256U, module->limits(kernel).most_threads);
  const std::byte* table_address = table.get();
  const std::byte* values_address = values.get();
  blaming_faults(path + " faults in `make_element`", [&] {
    module->launch(kernel, {layouts::divide_up(rows.elements, threads), threads},
                   {&table_address, &rows.rows, &seed, &values_address});
    device.wait();
  });

  blob made;
  made.hold<std::byte>(rows.payload_bytes);
  device.move(layouts::direction::download, made.data(), values.get(), made.size());
  return made;
}

}  // namespace layoutbench
