cmake_minimum_required(VERSION 3.22)
project(layoutbench VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Layouts for nested data on the GPU, and a benchmark that compares them")

option(LAYOUTBENCH_BENCHMARK "Build the layoutbench program" ${PROJECT_IS_TOP_LEVEL})
option(LAYOUTBENCH_TESTS "Build the tests and the examples" ${LAYOUTBENCH_BENCHMARK})
option(LAYOUTBENCH_CUDA "Use the CUDA toolkit if there is one" ON)
option(LAYOUTBENCH_COMMON_TYPES "Build u8, i32 and f64 ahead of time, and not on first use" ON)
set(LAYOUTBENCH_CAPACITIES "" CACHE STRING "More capacities for `embedded`, such as 32;256")
set(LAYOUTBENCH_SANITIZE "" CACHE STRING "For a host-only build: address,undefined or thread")

include(GNUInstallDirs)
include(cmake/cuda_20.cmake)
find_package(Threads REQUIRED)

add_library(layoutbench_layouts INTERFACE)
add_library(layoutbench::layouts ALIAS layoutbench_layouts)
set_target_properties(layoutbench_layouts PROPERTIES EXPORT_NAME layouts)
target_include_directories(layoutbench_layouts INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(layoutbench_layouts INTERFACE cxx_std_20)
layoutbench_pass_on_cuda_20(layoutbench_layouts)
target_compile_options(layoutbench_layouts INTERFACE
  $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--extended-lambda>)
target_link_libraries(layoutbench_layouts INTERFACE Threads::Threads)

if(LAYOUTBENCH_BENCHMARK)
  include(cmake/toolchain.cmake)
  add_subdirectory(benchmarks)
  if(LAYOUTBENCH_TESTS)
    enable_testing()
    add_subdirectory(tests)
    add_subdirectory(examples)
  endif()
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()
