find_package(GTest REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
set(CMAKE_CXX_FLAGS_RELEASE -O0)
set(CMAKE_CUDA_FLAGS_RELEASE -O0)

function(add_test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE layoutbench::layouts GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

add_test_program(host_test library/host_test.cpp library/host_records_test.cpp library/host_nesting_test.cpp
                 library/host_scan_test.cpp library/host_sort_append_test.cpp library/schedule_test.cpp)
find_package(Eigen3 QUIET NO_MODULE)
if(Eigen3_FOUND)
  target_sources(host_test PRIVATE library/eigen_test.cpp)
  target_link_libraries(host_test PRIVATE Eigen3::Eigen)
endif()
add_test_program(threads_test library/threads_test.cpp)  # apart, for TSan

file(GLOB program_tests CONFIGURE_DEPENDS program/*_test.cpp)
add_test_program(program_test ${program_tests})
target_link_libraries(program_test PRIVATE layoutbench::harness fmt::fmt nlohmann_json::nlohmann_json)

# Their files share most of their headers and templates, so each program is compiled as one file.
set_target_properties(host_test program_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_executable(twins program/twins.cpp)  # for results/repeat
target_link_libraries(twins PRIVATE layoutbench::harness)

# The code that ends the advice must compile, for each layout and workload.
add_executable(write_usage program/write_usage.cpp)
target_link_libraries(write_usage PRIVATE layoutbench::harness)
function(add_usage_test space extension)
  add_custom_command(OUTPUT usage_${space}.${extension} DEPENDS write_usage
                     COMMAND write_usage ${space} usage_${space}.${extension})
  add_library(usage_${space} OBJECT EXCLUDE_FROM_ALL usage_${space}.${extension})
  target_link_libraries(usage_${space} PRIVATE layoutbench::layouts)
  add_build_test(usage_${space})
endfunction()

# A test that builds a target, which keeps slow checks out of the ordinary build.
function(add_build_test target)
  add_test(NAME ${target} COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target ${target})
  set_tests_properties(${target} PROPERTIES LABELS compile RESOURCE_LOCK build_tree)
endfunction()

add_usage_test(host cpp)

if(with_cuda)
  add_usage_test(device cu)
  file(GLOB device_tests CONFIGURE_DEPENDS library/*_test.cu)
  if(draft)
    # PTX takes a third of the time of a program. clang-tidy compiles the host's side.
    add_library(device_test OBJECT ${device_tests})
    target_link_libraries(device_test PRIVATE layoutbench::layouts GTest::gtest)
    set_target_properties(device_test usage_device PROPERTIES CUDA_PTX_COMPILATION ON)
    add_test(NAME device_test COMMAND ${CMAKE_COMMAND} -E echo "skipped: there is no GPU")
  else()
    add_test_program(device_test ${device_tests})
    # The tests make these calls fail, and count them.
    target_link_options(device_test PRIVATE
      LINKER:--wrap=cudaMalloc,--wrap=cudaMallocPitch,--wrap=cudaHostRegister,--wrap=cudaFree,--wrap=cudaHostUnregister)
  endif()
  add_test(NAME program_on_device COMMAND program_test --gtest_filter=OnDevice.*)
  add_test_program(kernel_file_test kernel_files/compile_test.cpp kernel_files/device_test.cpp)
  target_link_libraries(kernel_file_test PRIVATE layoutbench::harness fmt::fmt nlohmann_json::nlohmann_json)
  add_dependencies(kernel_file_test layoutbench)
  target_compile_definitions(kernel_file_test PRIVATE PROGRAM="$<TARGET_FILE:layoutbench>"
    SHIPPED_KERNELS="${PROJECT_SOURCE_DIR}/examples/kernels" NVCC_FOLDER="${CUDAToolkit_BIN_DIR}")
  set_tests_properties(kernel_file_test PROPERTIES LABELS compile ENVIRONMENT GTEST_FILTER=-OnDevice.*)
  add_test(NAME kernel_files_on_device COMMAND kernel_file_test --gtest_filter=OnDevice.*)
  set_tests_properties(device_test program_on_device kernel_files_on_device PROPERTIES
    LABELS gpu SKIP_REGULAR_EXPRESSION "there is no GPU" RESOURCE_LOCK gpu)
endif()
set_tests_properties(program_test PROPERTIES ENVIRONMENT GTEST_FILTER=-OnDevice.*)
