// The workloads that run only when --workloads names them. Each has a header of its name. They are
// built ahead of time for f32, and on first use for any other type that they suit.
#pragma once

#include "benchmarks/cases/append.cuh"
#include "benchmarks/cases/argmin.cuh"
#include "benchmarks/cases/filter.cuh"
#include "benchmarks/cases/matmul.cuh"
#include "benchmarks/cases/scan.cuh"
#include "benchmarks/cases/softmax.cuh"
#include "benchmarks/cases/sort.cuh"
#include "benchmarks/cases/spmv.cuh"
#include "benchmarks/cases/workloads.cuh"

namespace layoutbench::workloads {

using optional = layouts::type_list<  //
    matmul,                           //
    argmin,                           //
    sort,                             //
    append,                           //
    filter,                           //
    scan,                             //
    softmax,                          //
    spmv>;

}  // namespace layoutbench::workloads
