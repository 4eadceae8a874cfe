# A project that wants only the headers: from an installed package, or with GIT_URL, by FetchContent.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
endif()

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(layoutbench GIT_REPOSITORY ${GIT_URL} GIT_TAG ${GIT_TAG})
  FetchContent_MakeAvailable(layoutbench)
  if(TARGET layoutbench)
    message(FATAL_ERROR "FetchContent must not build the benchmark")
  endif()
else()
  find_package(layoutbench 0.1 REQUIRED)  # as a user of the first release asks
endif()

add_executable(on_host on_host.cpp)
target_link_libraries(on_host PRIVATE layoutbench::layouts)

if(CMAKE_CUDA_COMPILER)
  add_executable(three_lines three_lines.cu)
  target_link_libraries(three_lines PRIVATE layoutbench::layouts)
endif()
