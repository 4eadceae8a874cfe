# Which GPUs the kernels are built for. Each is written as CMake does: 90 is compute capability 9.0.

# Volta gave each thread its own program counter, which the kernels rely on.
set(oldest_architecture 70)
# With no GPU in sight: every supported toolkit offers this one.
set(fallback_architecture 75)

# Machine code for these Jetson chips runs on no other GPU.
set(jetson_architectures 72 87 101 110)

# Sets `result` to those that `nvcc` can build our kernels for, oldest first.
function(list_offered_architectures result nvcc)
  execute_process(COMMAND ${nvcc} --list-gpu-arch OUTPUT_VARIABLE text)
  string(REGEX MATCHALL "[0-9]+" listed "${text}")
  list(SORT listed COMPARE NATURAL)
  set(offered "")
  foreach(each IN LISTS listed)
    if(each GREATER_EQUAL oldest_architecture)
      list(APPEND offered ${each})
    endif()
  endforeach()
  set(${result} ${offered} PARENT_SCOPE)
endfunction()

# Sets `result` to the latest of `offered` for each GPU that one of them can run on. CMake's own
# `native` is an error without a GPU, and with one that the toolkit does not know.
function(find_architectures result offered)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE text ERROR_QUIET TIMEOUT 30)
  string(REPLACE "\n" ";" lines "${text}")
  list(FILTER lines INCLUDE REGEX "^[0-9]+\\.[0-9]$")
  string(REPLACE "." "" gpus "${lines}")
  set(found "")
  foreach(gpu IN LISTS gpus)
    set(latest "")
    foreach(each IN LISTS offered)
      if(each EQUAL gpu OR (each LESS gpu AND NOT each IN_LIST jetson_architectures))
        set(latest ${each})
      endif()
    endforeach()
    if(NOT latest)
      message(STATUS "layoutbench: leaving out a GPU of sm_${gpu}, which is too old")
    endif()
    list(APPEND found ${latest})
  endforeach()
  list(SORT found COMPARE NATURAL)
  list(REMOVE_DUPLICATES found)
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

# Only the user's choice goes into the cache as CMAKE_CUDA_ARCHITECTURES, so ours is made anew each
# time. A build that has seen a GPU stays as it is on a machine with none, such as a login node.
function(choose_architectures offered)
  if(NOT "$ENV{CUDAARCHS}" STREQUAL "")
    set(CMAKE_CUDA_ARCHITECTURES "$ENV{CUDAARCHS}" CACHE STRING "CUDA architectures")
  endif()
  if(CMAKE_CUDA_ARCHITECTURES)
    return()
  endif()
  find_architectures(found "${offered}")
  if(found)
    set(LAYOUTBENCH_SEEN_ARCHITECTURES "${found}" CACHE INTERNAL "")
  elseif(LAYOUTBENCH_SEEN_ARCHITECTURES)
    set(found "${LAYOUTBENCH_SEEN_ARCHITECTURES}")
  else()
    set(found ${fallback_architecture})
    set(no_gpu_in_sight ON PARENT_SCOPE)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${found}" PARENT_SCOPE)
endfunction()
