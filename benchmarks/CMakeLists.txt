find_package(benchmark REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

set(generated ${PROJECT_BINARY_DIR}/generated)
set(capacities 5 16 64 1024 ${LAYOUTBENCH_CAPACITIES})
list(REMOVE_DUPLICATES capacities)
list(JOIN capacities ", " capacities)

# Layouts times element types make hundreds of kernels. Each file costs a few seconds of headers,
# so there are only as many as the cores can use.
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
if(cores GREATER 4)
  set(host_layouts_shards 3)
  set(host_workloads_shards 1)
  set(device_layouts_shards 7)
  set(device_workloads_shards 6)
else()
  set(host_layouts_shards 1)
  set(host_workloads_shards 1)
  set(device_layouts_shards 2)
  set(device_workloads_shards 1)
endif()
if(NOT LAYOUTBENCH_COMMON_TYPES)
  math(EXPR host_layouts_shards "(${host_layouts_shards} + 1) / 2")
  math(EXPR device_layouts_shards "(${device_layouts_shards} + 1) / 2")
endif()
set(LAYOUTBENCH_WITH_CUDA ${with_cuda})
if(NOT with_cuda)
  set(device_layouts_shards 0)
  set(device_workloads_shards 0)
endif()
list(JOIN offered_architectures ", " offered_list)
configure_file(config.hpp.in ${generated}/benchmarks/config.hpp)

function(add_shards space extension)
  foreach(part layouts workloads)
    set(shards ${${space}_${part}_shards})
    math(EXPR last "${shards} - 1")
    foreach(shard RANGE ${last})
      set(source ${generated}/${space}_${part}_${shard}.${extension})
      configure_file(cases/${part}_shard.in ${source})
      target_sources(layoutbench_harness PRIVATE ${source})
    endforeach()
  endforeach()
endfunction()

# Ninja starts jobs in the order of their targets. With both generated files here, the longest come next.
add_custom_target(layoutbench_commit DEPENDS ${generated}/embedded_files.cpp
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${generated}/benchmarks/git_commit.hpp
          -P ${PROJECT_SOURCE_DIR}/cmake/git_commit.cmake
  BYPRODUCTS ${generated}/benchmarks/git_commit.hpp)

add_library(layoutbench_harness STATIC)
add_library(layoutbench::harness ALIAS layoutbench_harness)
set_target_properties(layoutbench_harness PROPERTIES EXPORT_NAME harness)
add_dependencies(layoutbench_harness layoutbench_commit)
target_include_directories(layoutbench_harness PUBLIC
  $<BUILD_INTERFACE:${generated}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/layoutbench>)
target_link_libraries(layoutbench_harness
  PUBLIC layoutbench::layouts
  PRIVATE benchmark::benchmark fmt::fmt ${CMAKE_DL_LIBS}
          $<BUILD_INTERFACE:CLI11::CLI11> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# A project with no build type would otherwise time unoptimised host code.
target_compile_options(layoutbench_harness INTERFACE $<$<CONFIG:>:-O2>)

# Modules, which are compiled on first use, call into the program.
target_link_options(layoutbench_harness INTERFACE LINKER:--export-dynamic)

if(with_cuda)
  add_shards(device cu)
  file(GLOB peers CONFIGURE_DEPENDS peers/*.cu)
  target_sources(layoutbench_harness PRIVATE ${peers} peers/all_peers.cpp backends/cuda.cu
                 backends/cuda_module.cu kernel_files/nvrtc.cpp kernel_files/opaque_array.cu
                 kernel_files/opaque_layouts.cpp kernel_files/opaque_split.cpp kernel_files/opaque_type.cpp)
  set_property(SOURCE kernel_files/opaque_layouts.cpp PROPERTY COMPILE_OPTIONS -O1)
  # The runtime is the shared one, so that modules can use it too.
  target_link_libraries(layoutbench_harness PRIVATE CUDA::cublas CUDA::cusparse CUDA::cudart CUDA::nvrtc)
  list(GET CUDAToolkit_INCLUDE_DIRS 0 toolkit_headers)
else()
  target_sources(layoutbench_harness PRIVATE backends/no_cuda.cpp peers/no_peers.cpp kernel_files/no_nvrtc.cpp)
endif()
add_shards(host cpp)

file(GLOB sources CONFIGURE_DEPENDS
     common/*.cpp input/*.cpp cases/*.cpp kernel_files/*.cpp modules/*.cpp measure/*.cpp advice/*.cpp output/*.cpp)
list(FILTER sources EXCLUDE REGEX "kernel_files/(nvrtc|no_nvrtc|opaque_[a-z]+)[.]cpp$")
list(APPEND sources backends/architecture.cpp backends/machine.cpp run.cpp suite.cpp)
target_sources(layoutbench_harness PRIVATE backends/cpu.cpp)
# These take longer to optimise than to run.
file(GLOB untimed common/google_benchmark.cpp common/printable.cpp common/safe_file.cpp
     input/options.cpp input/questions.cpp input/benchmark_flags.cpp advice/*.cpp output/*.cpp modules/*.cpp
     kernel_files/headers.cpp kernel_files/kernel_file.cpp kernel_files/registration.cpp
     measure/recorder.cpp measure/shape_run.cpp measure/test_case.cpp suite.cpp)
list(FILTER untimed EXCLUDE REGEX describe.cpp)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ REGEX "^[^/]")
list(REMOVE_ITEM sources ${untimed})

# A small file spends half of its time on these headers, which are precompiled for each level.
function(add_optimised level)
  set(part layoutbench_O${level})
  add_library(${part} OBJECT ${ARGN})
  add_dependencies(${part} layoutbench_commit)
  target_compile_options(${part} PRIVATE -O${level})
  target_include_directories(${part} PRIVATE ${generated})
  get_target_property(libraries layoutbench_harness LINK_LIBRARIES)
  target_link_libraries(${part} PRIVATE ${libraries})
  if(NOT CMAKE_CXX_COMPILER_LAUNCHER) # ccache would cache none of the files
    target_precompile_headers(${part} PRIVATE <filesystem> <fmt/core.h> <fstream> <future> <iostream>
      <map> <numeric> <random> <typeindex> <layouts/transfer/source.hpp>)
  endif()
  target_sources(layoutbench_harness PRIVATE $<TARGET_OBJECTS:${part}>)
endfunction()
add_optimised(2 ${sources})

# Kernel files and modules are compiled against the headers as the program knows them, wherever it
# is installed.
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/layouts/*.cuh ${PROJECT_SOURCE_DIR}/layouts/*.hpp kernel_files/rtc/*.cuh
     cases/*.cuh cases/*.hpp common/*.hpp input/*.hpp)
list(APPEND embedded benchmarks/kernel_files/facts.hpp examples/kernels/starter.cu)
list(TRANSFORM embedded PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE embedded_paths)
add_custom_command(OUTPUT ${generated}/embedded_files.cpp VERBATIM
  DEPENDS ${embedded_paths} ${generated}/benchmarks/config.hpp
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} "-DFILES=${embedded}" -DGENERATED=${generated}
          -DOUTPUT=${generated}/embedded_files.cpp -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
add_optimised(0 ${untimed} ${generated}/embedded_files.cpp)
configure_file(folders.hpp.in ${generated}/benchmarks/folders.hpp)

add_executable(layoutbench main.cpp)
target_link_libraries(layoutbench PRIVATE layoutbench::harness)
set_target_properties(layoutbench PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON)

if(with_cuda)
  add_executable(time_candidates EXCLUDE_FROM_ALL tuning/time_candidates.cu)
  target_link_libraries(time_candidates PRIVATE layoutbench::layouts)
endif()
