if(NOT with_cuda)
  return()
endif()
set(CMAKE_CUDA_FLAGS_RELEASE -O0)

# They are built when they are first tested, to keep the ordinary build short.
add_custom_target(all_examples)
add_build_test(all_examples)
set_tests_properties(all_examples PROPERTIES FIXTURES_SETUP examples)

function(add_example name source)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  add_dependencies(all_examples ${name})
  target_link_libraries(${name} PRIVATE layoutbench::layouts)
  if(name MATCHES hand_to_libraries)
    target_link_libraries(${name} PRIVATE CUDA::cublas)
  endif()
  add_test(NAME example_${name} COMMAND ${name})
  set_tests_properties(example_${name} PROPERTIES LABELS gpu SKIP_RETURN_CODE 77 FIXTURES_REQUIRED examples)
endfunction()

file(GLOB examples CONFIGURE_DEPENDS *.cu)
foreach(source ${examples})
  cmake_path(GET source STEM name)
  add_example(${name} ${source})
endforeach()

include(${PROJECT_SOURCE_DIR}/tests/examples_0.1.0/examples.cmake)
