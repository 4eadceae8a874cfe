# Builds against an installed layoutbench: cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.22)
project(my_cases LANGUAGES CXX CUDA)
find_package(layoutbench REQUIRED COMPONENTS harness)

foreach(name own_workload own_type own_layout)
  add_executable(${name} ${name}.cu)
  target_link_libraries(${name} PRIVATE layoutbench::harness)
endforeach()
