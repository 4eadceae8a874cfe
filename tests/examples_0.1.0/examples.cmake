# The examples of release 0.1.0 must build and run unchanged. SHA256SUMS lists them. This folder keeps
# those that examples/ has changed since, and the others are tested there.
set(kept ${CMAKE_CURRENT_LIST_DIR})
set(released ${PROJECT_BINARY_DIR}/examples_0.1.0)  # all of them; tests/package/run builds extend/

file(GLOB_RECURSE changed CONFIGURE_DEPENDS RELATIVE ${kept} ${kept}/*)
file(STRINGS ${kept}/SHA256SUMS files)
list(TRANSFORM files REPLACE "^[0-9a-f]+ +" "")
foreach(file ${files})
  if(file IN_LIST changed)
    configure_file(${kept}/${file} ${released}/${file} COPYONLY)
  else()
    configure_file(${PROJECT_SOURCE_DIR}/examples/${file} ${released}/${file} COPYONLY)
  endif()
  if((file IN_LIST changed OR "example.cuh" IN_LIST changed) AND file MATCHES "^([a-z_]+)[.]cu$")
    add_example(released_${CMAKE_MATCH_1} ${released}/${file})
  endif()
endforeach()

add_test(NAME released_examples_are_unchanged WORKING_DIRECTORY ${released} COMMAND sh -c
  "sha256sum --check --quiet '${kept}/SHA256SUMS' || ! echo 'Put the text that 0.1.0 had in ${kept}.'")
