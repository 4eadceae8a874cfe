// Host rows and device arrays of elements whose size is known only when the program runs.
#pragma once

#include "benchmarks/cases/registry.hpp"
#include "layouts/structure/any_layout.hpp"
#include "layouts/transfer/kernels.cuh"

namespace layoutbench {

std::unique_ptr<host_rows> make_opaque_rows(std::size_t element_bytes, const host_form& form,
                                            layouts::thread_pool& threads);

layouts::footprint opaque_footprint(const layouts::detail::any_layout& layout,
                                    const layouts::shape& rows, const layouts::options& how);

/// It takes only rows from make_opaque_rows.
std::unique_ptr<any_array> make_opaque_array(const layouts::detail::any_layout& layout,
                                             const layouts::detail::layout_kernels& kernels,
                                             const layouts::shape& rows,
                                             const layouts::options& how);

/// Runs a kernel on one thread. Its one argument points to a copy of `bytes`, which then come back.
void run_once(const void* kernel, std::span<std::byte> bytes);

}  // namespace layoutbench
