# Makes the users of a target compile their CUDA as C++20, with whichever CMake they have.
function(layoutbench_pass_on_cuda_20 target)
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.25.2)
    target_compile_features(${target} INTERFACE $<BUILD_INTERFACE:cuda_std_20>)
    return()
  endif()
  # Earlier ones do not know nvcc's flag. The cache carries it up to a project that fetched this one.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
  target_compile_options(${target} INTERFACE $<BUILD_INTERFACE:$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>>)
endfunction()
